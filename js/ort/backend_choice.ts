// Turns a list of execution providers into what runs a session.
import { describeCause } from "../describe.js";
import type { LoadOptions } from "../index.js";
import { hasMethod } from "../tensor_checks.js";
import type { Backend } from "./backend.js";
import { env } from "./env.js";
import { findAdapter, hasSharedDevice, sharedDevice } from "./gpu_device.js";
import type { InferenceSession } from "./inference_session.js";
import { createModelHandler } from "./model_handler.js";
import { wantsGpuOutputs } from "./session_options.js";

type Options = InferenceSession.SessionOptions;
type Provider = { name: string; device?: GPUDevice };
type HandlerFactory = Pick<Backend, "createInferenceSessionHandler">;

const OWN_PRIORITY = 10;
const CPU_PROVIDERS = ["wasm", "cpu", "xnnpack"];
/** ONNX Runtime's other providers. They compute the same results, so the CPU can stand in for them. */
const ABSENT_PROVIDERS = ["webgl", "webnn", "cuda", "tensorrt", "dml", "coreml", "nnapi", "qnn"];

const registered = new Map<string, { backend: Backend; priority: number; ready?: Promise<void> }>();

export function addBackend(name: string, backend: Backend, priority: number): void {
  if (!hasMethod(backend, "init") || !hasMethod(backend, "createInferenceSessionHandler"))
    throw new TypeError(`The backend "${name}" needs the methods init and createInferenceSessionHandler.`);
  const holder = registered.get(name);
  const isOwn = name === "webgpu" || CPU_PROVIDERS.includes(name);
  const toBeat = holder?.priority ?? (isOwn ? OWN_PRIORITY : -Infinity);
  if (priority > toBeat) registered.set(name, { backend, priority });
  else if (priority === toBeat && holder?.backend !== backend)
    throw new Error(`Another backend has the name "${name}" at priority ${priority}.`);
}

export async function chooseBackend(options: Options): Promise<HandlerFactory> {
  const providers = providersOf(options);
  const skipped: string[] = [];
  let chosen: HandlerFactory | undefined;
  for (const provider of providers) {
    try {
      chosen = await open(provider, options);
      break;
    } catch (error) {
      skipped.push(`[${provider.name}] ${describeCause(error)}`);
    }
  }
  // Apps learn from this rejection that there is no WebGPU, and then pick another model. Some match its words.
  if (!chosen && !providers.every(({ name }) => ABSENT_PROVIDERS.includes(name)))
    throw new Error(`no available backend found. ${skipped.join(" ")}`);
  if (skipped.length > 0 && showsWarnings(options))
    console.warn(
      `firecrest skips execution providers${chosen ? "" : " and uses the CPU"}: ${skipped.join(" ")}`,
    );
  return chosen ?? onCpu();
}

/** In the order in which to try them. */
function providersOf({ executionProviders }: Options): Provider[] {
  const listed = executionProviders ?? [];
  if (!Array.isArray(listed)) throw new TypeError("The option executionProviders must be an array.");
  const providers: Provider[] = listed.map((each) => (typeof each === "string" ? { name: each } : each));
  // To ONNX Runtime the CPU is what takes the rest, wherever it is listed.
  const isOwnCpu = ({ name }: Provider) => CPU_PROVIDERS.includes(name) && !registered.has(name);
  if (providers.length > 0) return providers.sort((a, b) => Number(isOwnCpu(a)) - Number(isOwnCpu(b)));

  const preferred = [...registered].filter(([, { priority }]) => priority > OWN_PRIORITY);
  preferred.sort(([, a], [, b]) => b.priority - a.priority);
  return [...preferred.map(([name]) => ({ name })), { name: "cpu" }];
}

async function open({ name, device }: Provider, options: Options): Promise<HandlerFactory> {
  const entry = registered.get(name);
  if (entry) {
    entry.ready ??= entry.backend.init(name);
    await entry.ready;
    return entry.backend;
  }
  if (CPU_PROVIDERS.includes(name)) return onCpu();
  if (name !== "webgpu") throw new Error("firecrest has no such provider; it has wasm, cpu and webgpu.");

  // Neither a device nor a buffer can cross to a worker.
  if (!env.wasm.proxy || device || hasSharedDevice() || wantsGpuOutputs(options))
    return firecrest({ device: device ?? (await sharedDevice(env.webgpu)), worker: false });
  await findAdapter(env.webgpu);
  return firecrest({ backend: "webgpu", worker: true });
}

const onCpu = () => firecrest({ backend: "cpu", worker: Boolean(env.wasm.proxy) });

function firecrest(placement: LoadOptions): HandlerFactory {
  return {
    createInferenceSessionHandler: (source, options = {}) => createModelHandler(source, options, placement),
  };
}

function showsWarnings({ logSeverityLevel }: Options): boolean {
  return logSeverityLevel === undefined ? !/error|fatal/.test(env.logLevel ?? "") : logSeverityLevel <= 2;
}
