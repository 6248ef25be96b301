import { throwIfAborted } from "./abort.js";
import type { Engine, LoadRequest } from "./engine/engine.js";
import { loadInline } from "./engine/inline_loader.js";
import { isMainThreadOfPage } from "./environment.js";
import { FirecrestError } from "./errors.js";
import { QueuedModel } from "./model.js";
import { checkLoadOptions } from "./options.js";
import { Progress } from "./progress.js";
import type { LoadOptions, Model, Source } from "./public_types.js";
import { runtimeFileUrl } from "./runtime.js";
import { SourceFiles } from "./sources/source_files.js";
import { chooseInstructionSet, compiledModule, type Edition } from "./wasm/binary.js";
import { loadInWorker } from "./worker/worker_loader.js";

/**
 * Loads an ONNX or .crest model and prepares it to run.
 *
 * @param source A URL, a path in Node, or the model's bytes.
 * @example
 * const model = await load("/digits.onnx");
 * const { probabilities } = await model.run({ image: tensor(pixels, [1, 1, 28, 28]) });
 * await model.dispose();
 */
export async function load(source: Source, options: LoadOptions = {}): Promise<Model> {
  const checked = checkLoadOptions(options);
  throwIfAborted(checked.signal);
  const progress = new Progress(checked.onProgress);
  const files = new SourceFiles(source, checked, progress);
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
      signal,
      binary: (edition) => (binaries[edition] ??= compiledModule(edition, checked)),
      onPhase: (phase) => progress.enter(phase),
    };
    // This sends the request, which is then under way while a worker starts.
    files.openModel();
    const prefersWorker = checked.worker ?? (!device && isMainThreadOfPage());
    engine = await (prefersWorker ? loadInWorker : loadInline)(request);
    await files.keepInCache(signal);
    progress.enter("ready");
    return new QueuedModel(engine, chooseInstructionSet(checked.simd));
  } catch (error) {
    await engine?.dispose();
    throw withFileName(error, files.name);
  } finally {
    progress.end();
    files.close();
  }
}

function withFileName(error: unknown, name: string): unknown {
  if (!(error instanceof FirecrestError)) return error;
  const options = "cause" in error ? { cause: error.cause } : undefined;
  return new FirecrestError(error.code, `Cannot load ${name}: ${error.message}`, options);
}
