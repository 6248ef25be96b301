// The options of `load` and `run`.
import { classOf } from "./describe.js";
import { MAX_THREADS } from "./environment.js";
import { BOOLEAN, check, FUNCTION, isListOf, isRecordOf, oneOf, type Rule, refuse } from "./option_rules.js";
import type { LoadOptions, RunOptions } from "./public_types.js";
import { hasMethod } from "./tensor_checks.js";

const signal: Rule = ["an AbortSignal", (value) => classOf(value) === "AbortSignal"];

export const LOAD_RULES: Record<keyof LoadOptions, Rule> = {
  backend: oneOf("auto", "cpu", "webgpu", "reference"),
  device: ["a GPUDevice", (value) => hasMethod(value, "createComputePipelineAsync")],
  threads: [
    `a whole number from 1 to ${MAX_THREADS}`,
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_THREADS,
  ],
  optimize: BOOLEAN,
  allowNewerOpset: BOOLEAN,
  externalData: [
    "an object or a Map from locations to sources",
    (value) => ["Object", "Map"].includes(classOf(value)),
  ],
  state: [
    "true, false or an object from names of outputs to names of inputs",
    (value) => typeof value === "boolean" || isRecordOf(value, (name) => typeof name === "string"),
  ],
  operators: [
    "an array of what defineOperator of firecrest/graph returns",
    (value) => isListOf(value, (item) => classOf(item) === "CustomOperator"),
  ],
  simd: oneOf("auto", "baseline", "relaxed"),
  signal,
  onProgress: FUNCTION,
  cache: [
    "true, false or the name of a cache",
    (value) => typeof value === "boolean" || (typeof value === "string" && value !== ""),
  ],
  fetch: [
    "an object of options for fetch, with no signal: that is an option of load",
    (value) => classOf(value) === "Object" && !Object(value).signal,
  ],
  runtimeFolder: ["a URL or a path", (value) => typeof value === "string" || classOf(value) === "URL"],
  worker: BOOLEAN,
};

const RUN_RULES: Record<keyof RunOptions, Rule> = {
  outputs: ["an array of names", (value) => isListOf(value, (name) => typeof name === "string")],
  gpuOutputs: [
    "an object from names of outputs to true or a GPUBuffer",
    (value) => isRecordOf(value, (place) => place === true || hasMethod(place, "mapAsync")),
  ],
  signal,
};

export function checkLoadOptions(given: unknown): LoadOptions {
  const options = check<LoadOptions>("load", given, LOAD_RULES);
  if (options.device) {
    if (options.backend === "cpu" || options.backend === "reference")
      refuse(`The option device is for WebGPU, but backend is "${options.backend}".`);
    if (options.worker)
      refuse("The option device cannot go with worker: true, as a device cannot cross to a worker.");
    options.backend = "webgpu";
  }
  if (options.cache && options.fetch?.integrity)
    refuse("The option cache cannot go with fetch.integrity, which a stored file would escape.");
  return options;
}

export function checkRunOptions(given: unknown): RunOptions {
  return check<RunOptions>("run", given, RUN_RULES);
}
