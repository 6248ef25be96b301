// Checks the options of `load` and `run`, which plain JavaScript can fill with anything.
import { classOf, describeValue } from "./describe.js";
import { FirecrestError } from "./errors.js";
import type { LoadOptions, RunOptions } from "./public_types.js";
import { hasMethod } from "./tensor_checks.js";

const MAX_THREADS = 64;

interface Rule {
  expected: string;
  accepts(value: unknown): boolean;
}

function oneOf(...choices: unknown[]): Rule {
  return {
    expected: `one of ${choices.map(describeValue).join(", ")}`,
    accepts: (value) => choices.includes(value),
  };
}

const boolean: Rule = { expected: "true or false", accepts: (value) => typeof value === "boolean" };
const signal: Rule = { expected: "an AbortSignal", accepts: (value) => classOf(value) === "AbortSignal" };

const LOAD_RULES: Record<keyof LoadOptions, Rule> = {
  backend: oneOf("auto", "cpu", "webgpu", "reference"),
  device: { expected: "a GPUDevice", accepts: (value) => hasMethod(value, "createComputePipelineAsync") },
  threads: {
    expected: `a whole number from 1 to ${MAX_THREADS}`,
    accepts: (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_THREADS,
  },
  optimize: boolean,
  allowNewerOpset: boolean,
  externalData: {
    expected: "an object or a Map from locations to sources",
    accepts: (value) => ["Object", "Map"].includes(classOf(value)),
  },
  state: {
    expected: "true, false or an object from names of outputs to names of inputs",
    accepts: (value) =>
      typeof value === "boolean" ||
      (classOf(value) === "Object" &&
        Object.values(value as object).every((name) => typeof name === "string")),
  },
  simd: oneOf("auto", "baseline", "relaxed"),
  signal,
  onProgress: { expected: "a function", accepts: (value) => typeof value === "function" },
  cache: {
    expected: "true, false or the name of a cache",
    accepts: (value) => typeof value === "boolean" || (typeof value === "string" && value !== ""),
  },
  fetch: {
    expected: "an object of options for fetch, with no signal: that is an option of load",
    accepts: (value) => classOf(value) === "Object" && !Object(value).signal,
  },
  runtimeFolder: {
    expected: "a URL or a path",
    accepts: (value) => typeof value === "string" || classOf(value) === "URL",
  },
  worker: boolean,
};

const RUN_RULES: Record<keyof RunOptions, Rule> = {
  outputs: {
    expected: "an array of names",
    accepts: (value) => Array.isArray(value) && value.every((name) => typeof name === "string"),
  },
  gpuOutputs: {
    expected: "an object from names of outputs to true or a GPUBuffer",
    accepts: (value) =>
      classOf(value) === "Object" &&
      Object.values(value as object).every((place) => place === true || hasMethod(place, "mapAsync")),
  },
  signal,
};

/** Returns a copy, so that later changes to the caller's object have no effect. */
function check<Options>(call: string, options: unknown, rules: Record<keyof Options, Rule>): Options {
  if (classOf(options) !== "Object") {
    refuse(`The options of ${call} are ${describeValue(options)}, not an object.`);
  }
  const copy = { ...(options as object) };
  for (const [name, value] of Object.entries(copy)) {
    if (!Object.hasOwn(rules, name)) {
      refuse(`${call} has no option "${name}"; it has ${Object.keys(rules).join(", ")}.`);
    }
    const { accepts, expected } = rules[name as keyof Options];
    if (value !== undefined && !accepts(value)) {
      refuse(`The option ${name} is ${describeValue(value)}; it must be ${expected}.`);
    }
  }
  return copy as Options;
}

function refuse(message: string): never {
  throw new FirecrestError("INVALID_ARGUMENT", message);
}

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
