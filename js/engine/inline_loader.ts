import { throwIfAborted, untilAborted } from "../abort.js";
import { logicalCores } from "../environment.js";
import { type ErrorCode, FirecrestError } from "../errors.js";
import { ModelFiles } from "../sources/model_files.js";
import type { Edition } from "../wasm/binary.js";
import { Instance } from "../wasm/instance.js";
import type { Accelerator } from "./accelerator.js";
import type { Engine, EngineFacts, LoadRequest } from "./engine.js";
import { checkWorthGpu, considerGpu, demandGpu } from "./gpu_choice.js";
import { InlineEngine } from "./inline_engine.js";

/** A model with fewer weights than this seldom repays the time and memory that starting threads takes. */
const SMALL_MODEL_BYTES = 1 << 20;
const MAX_DEFAULT_THREADS = 8;
/** Enough to tell a .crest file, and how long its index is. */
const HEADER_BYTES = 64;
/** After these, `backend: "auto"` starts again on the CPU. */
const GPU_FAILURES: ErrorCode[] = ["OUT_OF_MEMORY", "DEVICE_LOST", "INTERNAL", "UNAVAILABLE"];

/** Loads a model into a WebAssembly instance of its own, on the calling thread. */
export async function loadInline(request: LoadRequest): Promise<Engine> {
  const { settings, signal } = request;
  const files = new ModelFiles(request.files);
  const open: OpenModel = { files };
  const loadWith = async (given: LoadRequest) => {
    const lean = request.extensions?.length ? null : await loadEdition("lean", open, given);
    const engine = lean ?? (await loadEdition("full", open, given));
    if (!engine) throw new FirecrestError("UNAVAILABLE", "The full runtime's file holds the lean one.");
    return engine;
  };
  try {
    if (settings.backend === "webgpu") open.gpu = await demandGpu(settings.webGpuUrl, request.device);
    throwIfAborted(signal);
    return await loadWith(request).catch((error) => {
      const isFaultOfGpu = open.gpu && GPU_FAILURES.includes(error.code);
      if (!isFaultOfGpu || settings.backend === "webgpu") throw error;
      open.gpu?.dispose();
      open.gpu = undefined;
      return loadWith({ ...request, settings: { ...settings, backend: "cpu" } });
    });
  } catch (error) {
    open.gpu?.dispose();
    throw files.readFailure ?? error;
  } finally {
    files.close();
  }
}

/** What stays open from one attempt to the next. */
interface OpenModel {
  files: ModelFiles;
  gpu?: Accelerator;
}

/** Null where the model needs more than this binary has. No byte of the files has been let go by then. */
async function loadEdition(edition: Edition, open: OpenModel, request: LoadRequest): Promise<Engine | null> {
  const { settings, signal } = request;
  const { backend: asked = "auto", allowNewerOpset = false } = settings;
  const { files } = open;
  const { model } = files;
  const isTuned = asked !== "reference";
  const until = (condition?: () => boolean) => untilAborted(files.until(condition), signal);
  const [module] = await untilAborted(
    Promise.all([request.binary(edition), files.until(() => model.hasArrived(HEADER_BYTES))]),
    signal,
  );
  const core = await Instance.create(module);
  let engine: Engine | null = null;
  try {
    const shaders = request.extensions?.map((extension) => extension.install(core))[0];
    const crestSizes = core.call("measure", model);
    await until(() => model.hasArrived(crestSizes?.index ?? Infinity));
    const summary = core.call("open", model, allowNewerOpset);
    if (!summary) return null;
    const { operatorCount, externalLocations, isOptimized } = summary;
    const externalData = files.openExternalData(externalLocations);
    const optimize = (settings.optimize ?? isTuned) && !isOptimized;
    // The passes read weights, and ONNX keeps them in no useful order.
    if (!crestSizes || optimize) await until();

    const bytes = crestSizes?.total ?? externalData.reduce((sum, { size }) => sum + size, model.size);
    if (asked === "auto") open.gpu ??= await considerGpu(settings.webGpuUrl, bytes);
    const { gpu } = open;
    if (shaders) gpu?.addShaders(shaders);
    const wanted = isTuned ? (settings.threads ?? (gpu ? 1 : defaultThreads(bytes))) : 1;
    const threads = await untilAborted(core.startThreads(wanted, settings.workerUrl), signal);
    const state = settings.state === true || Object.entries(settings.state || {}).flat();
    const rewrite = () =>
      core.call("rewrite", externalData, isTuned, threads, optimize, state, gpu?.core ?? null);
    if (optimize) request.onPhase("optimize");
    let isSupported = rewriteEarly(rewrite, files);
    if (isSupported === undefined) {
      await until();
      isSupported = rewrite();
    }
    if (!isSupported) return null;
    request.onPhase("prepare");
    // If the GPU fails, the CPU needs the weights again.
    files.mayDiscard = !(gpu && asked === "auto");
    await until(() => core.call("prepare"));
    const { inputs, outputs, state: links } = core.call("finish");
    // The core keeps an error in a body until that runs.
    if (files.readFailure) throw files.readFailure;
    if (gpu) await untilAborted(gpu.flush(), signal);
    if (gpu && asked === "auto") checkWorthGpu(core.call("stats"));
    const backend = gpu ? "webgpu" : isTuned ? "cpu" : "reference";
    const facts: EngineFacts = { inputs, outputs, state: links, backend, threads };
    engine = new InlineEngine(core, facts, operatorCount, gpu);
    return engine;
  } finally {
    if (!engine) await core.dispose();
  }
}

/** Tries it. Now and then import or the backend's layout has to look into a weight that is still on its way. */
function rewriteEarly(rewrite: () => boolean, files: ModelFiles): boolean | undefined {
  try {
    const isSupported = rewrite();
    if (!files.wasReadEarly) return isSupported;
  } catch (error) {
    if (!files.wasReadEarly) throw error;
  }
  return undefined;
}

function defaultThreads(modelBytes: number): number {
  if (modelBytes < SMALL_MODEL_BYTES) return 1;
  // On larger machines half of the logical cores are hyperthreads or efficiency cores, which add little.
  const cores = logicalCores();
  return Math.min(cores, Math.max(2, Math.floor(cores / 2)), MAX_DEFAULT_THREADS);
}
