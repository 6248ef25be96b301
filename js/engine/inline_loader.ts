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
/** Enough to tell a .crest file, and how long its index is. */
const HEADER_BYTES = 64;

/** Loads a model into a WebAssembly instance of its own, on the calling thread. */
export async function loadInline(source: Source, options: LoadOptions): Promise<Engine> {
  const { signal, simd = "auto", allowNewerOpset = false } = options;
  throwIfAborted(signal);
  const files = new ModelFiles(source, options.externalData);
  const backend = options.backend === "reference" ? "reference" : "cpu";
  const isTuned = backend === "cpu";
  let instance: Instance | undefined;
  try {
    const until = (condition?: () => boolean) => untilAborted(files.until(condition), signal);
    const model = files.openModel();
    const [module] = await untilAborted(
      Promise.all([compiledModule(simd, "lean"), files.until(() => model.hasArrived(HEADER_BYTES))]),
      signal,
    );
    instance = await Instance.create(module);
    const crestSizes = instance.call("measure", model);
    await until(() => model.hasArrived(crestSizes?.index ?? Infinity));
    let summary = instance.call("open", model, allowNewerOpset);
    if (!summary) {
      await instance.dispose();
      instance = await Instance.create(await untilAborted(compiledModule(simd, "full"), signal));
      summary = instance.call("open", model, allowNewerOpset);
    }
    if (!summary) throw new FirecrestError("UNAVAILABLE", "The full runtime's file holds the lean one.");
    const core = instance;
    const { operatorCount, externalLocations, isOptimized } = summary;
    const externalData = files.openExternalData(externalLocations);
    const optimize = (options.optimize ?? isTuned) && !isOptimized;
    // The passes read weights, and ONNX keeps them in no useful order.
    if (!crestSizes || optimize) await until();

    const bytes = crestSizes?.total ?? externalData.reduce((sum, { size }) => sum + size, model.size);
    const wanted = isTuned ? (options.threads ?? defaultThreads(bytes)) : 1;
    const threads = await untilAborted(core.startThreads(wanted), signal);
    const rewrite = () => core.call("rewrite", externalData, isTuned, threads, optimize);
    if (!canRewriteYet(rewrite, files)) {
      await until();
      rewrite();
    }
    files.mayDiscard = true;
    await until(() => core.call("prepare"));
    const { inputs, outputs } = core.call("finish");
    // The core keeps an error in a body until that runs.
    if (files.readFailure) throw files.readFailure;
    return new InlineEngine(instance, inputs, outputs, backend, threads, operatorCount);
  } catch (error) {
    await instance?.dispose();
    throw withFileName(files.readFailure ?? error, files.name);
  } finally {
    files.close();
  }
}

/** Tries it. Now and then import or the backend's layout has to look into a weight that is still on its way. */
function canRewriteYet(rewrite: () => void, files: ModelFiles): boolean {
  try {
    rewrite();
  } catch (error) {
    if (!files.wasReadEarly) throw error;
  }
  return !files.wasReadEarly;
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
