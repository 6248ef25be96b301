import { throwIfAborted, untilAborted } from "../abort.js";
import { logicalCores } from "../environment.js";
import { FirecrestError } from "../errors.js";
import type { LoadOptions, Source } from "../public_types.js";
import { ModelFiles } from "../sources/model_files.js";
import { compiledModule } from "../wasm/binary.js";
import { Instance } from "../wasm/instance.js";
import type { Engine } from "./engine.js";
import { InlineEngine } from "./inline_engine.js";

/** A model with fewer weights than this seldom repays the time and memory that starting threads takes. */
const SMALL_MODEL_BYTES = 1 << 20;
const MAX_DEFAULT_THREADS = 8;

/** Loads a model into a WebAssembly instance of its own, on the calling thread. */
export async function loadInline(source: Source, options: LoadOptions): Promise<Engine> {
  const { signal, simd = "auto" } = options;
  throwIfAborted(signal);
  const files = new ModelFiles(source, options.externalData);
  const backend = options.backend === "reference" ? "reference" : "cpu";
  const isTuned = backend === "cpu";
  let instance: Instance | undefined;
  try {
    const [module, model] = await untilAborted(
      Promise.all([compiledModule(simd), files.openModel()]),
      signal,
    );
    instance = await Instance.create(module);
    const { operatorCount, externalLocations } = instance.call("open", model);
    const externalData = await untilAborted(files.openExternalData(externalLocations), signal);

    const bytes = externalData.reduce((sum, { size }) => sum + size, model.size);
    const wanted = isTuned ? (options.threads ?? defaultThreads(bytes)) : 1;
    const threads = await untilAborted(instance.startThreads(wanted), signal);
    const { inputs, outputs } = instance.call(
      "compile",
      externalData,
      isTuned,
      threads,
      options.optimize ?? isTuned,
    );
    return new InlineEngine(instance, inputs, outputs, backend, threads, operatorCount);
  } catch (error) {
    await instance?.dispose();
    throw withFileName(files.readFailure ?? error, files.name);
  } finally {
    files.close();
  }
}

function defaultThreads(modelBytes: number): number {
  if (modelBytes < SMALL_MODEL_BYTES) return 1;
  // On larger machines half of the logical cores are hyperthreads or efficiency cores, which add little.
  const cores = logicalCores();
  return Math.min(cores, Math.max(2, Math.floor(cores / 2)), MAX_DEFAULT_THREADS);
}

function withFileName(error: unknown, name: string): unknown {
  if (!(error instanceof FirecrestError)) return error;
  const options = "cause" in error ? { cause: error.cause } : undefined;
  return new FirecrestError(error.code, `Cannot load ${name}: ${error.message}`, options);
}
