import { throwIfAborted } from "./abort.js";
import { classOf } from "./describe.js";
import type { Engine, LoadRequest } from "./engine/engine.js";
import { loadInline } from "./engine/inline_loader.js";
import { isMainThreadOfPage } from "./environment.js";
import { FirecrestError } from "./errors.js";
import type { Extension, SavedGraph } from "./extension.js";
import { QueuedModel } from "./model.js";
import { refuse } from "./option_rules.js";
import { checkLoadOptions } from "./options.js";
import { Progress } from "./progress.js";
import type { LoadableGraph, LoadOptions, Model, Source } from "./public_types.js";
import { runtimeFileUrl } from "./runtime.js";
import { SourceFiles } from "./sources/source_files.js";
import { chooseInstructionSet, compiledModule, type Edition } from "./wasm/binary.js";
import { loadInWorker } from "./worker/worker_loader.js";

/**
 * Loads an ONNX or .crest model and prepares it to run.
 *
 * @param source A URL, a path in Node, the model's bytes, or a `Graph` as it is now.
 * @example
 * const model = await load("/digits.onnx");
 * const { probabilities } = await model.run({ image: tensor(pixels, [1, 1, 28, 28]) });
 * await model.dispose();
 */
export async function load(source: Source | LoadableGraph, options: LoadOptions = {}): Promise<Model> {
  const checked = checkLoadOptions(options);
  throwIfAborted(checked.signal);
  const graph = classOf(source) === "Graph" ? (source as unknown as SavedGraph).saveForLoad() : undefined;
  const extensions = [...(checked.operators ?? []), ...(graph?.operators ?? [])] as Extension[];
  if (checked.worker && extensions.length > 0)
    refuse("Custom operators cannot go with worker: true, as functions cannot cross to a worker.");
  const progress = new Progress(checked.onProgress);
  const files = new SourceFiles(graph?.bytes ?? (source as Source), checked, progress);
  let engine: Engine | undefined;
  try {
    const { backend, threads, optimize, allowNewerOpset, state, device, signal, runtimeFolder } = checked;
    const binaries: Partial<Record<Edition, Promise<WebAssembly.Module>>> = {};
    const request: LoadRequest = {
      settings: {
        backend,
        threads,
        optimize,
        allowNewerOpset,
        state: typeof state === "object" ? { ...state } : state,
        workerUrl: runtimeFileUrl("worker", runtimeFolder),
        webGpuUrl: runtimeFileUrl("webgpu", runtimeFolder),
      },
      files,
      device,
      extensions,
      signal,
      binary: (edition) => (binaries[edition] ??= compiledModule(edition, checked)),
      onPhase: (phase) => progress.enter(phase),
    };
    // This sends the request, which is then under way while a worker starts.
    files.openModel();
    const prefersWorker = checked.worker ?? (!device && extensions.length === 0 && isMainThreadOfPage());
    engine = await (prefersWorker ? loadInWorker : loadInline)(request);
    await files.keepInCache(signal);
    progress.enter("ready");
    return new QueuedModel(engine, chooseInstructionSet(checked.simd));
  } catch (error) {
    await engine?.dispose();
    throw withFileName(error, graph ? "the graph" : files.name);
  } finally {
    progress.end();
    files.close();
  }
}

/** @internal */
export function withFileName(error: unknown, name: string): unknown {
  if (!(error instanceof FirecrestError)) return error;
  const options = "cause" in error ? { cause: error.cause } : undefined;
  return new FirecrestError(error.code, `Cannot load ${name}: ${error.message}`, options);
}
