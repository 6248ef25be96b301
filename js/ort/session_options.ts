// What a session's options and `env` mean to `load`. Those that only tune ONNX Runtime are not read.
import { describeValue } from "../describe.js";
import { MAX_THREADS } from "../environment.js";
import type { LoadOptions, Source } from "../index.js";
import { env } from "./env.js";
import type { InferenceSession } from "./inference_session.js";

type Options = InferenceSession.SessionOptions;

const OUTPUT_LOCATIONS = ["cpu", "cpu-pinned", "gpu-buffer"];

export function checkSessionOptions(options: Options): void {
  if (options.epContextDataRead)
    throw new Error("firecrest cannot run precompiled EPContext models, so it has no epContextDataRead.");
  for (const location of preferredLocations(options)) {
    if (!OUTPUT_LOCATIONS.includes(location)) {
      const choices = OUTPUT_LOCATIONS.join(", ");
      throw new Error(
        `preferredOutputLocation has ${describeValue(location)}, but firecrest has only ${choices}.`,
      );
    }
  }
  for (const [name, size] of Object.entries(options.freeDimensionOverrides ?? {})) {
    if (!Number.isSafeInteger(size) || size < 0)
      throw new Error(
        `freeDimensionOverrides has ${describeValue(size)} for "${name}", not a whole number from 0 up.`,
      );
  }
}

export function loadOptionsOf(options: Options): LoadOptions {
  const threads = [options.intraOpNumThreads, env.wasm.numThreads].find(
    (count) => Number.isInteger(count) && Number(count) > 0,
  );
  const { simd, runtimeFolder } = env.wasm;
  return {
    threads: threads && Math.min(threads, MAX_THREADS),
    simd: simd === "fixed" ? "baseline" : simd === "relaxed" ? simd : "auto",
    optimize: options.graphOptimizationLevel !== "disabled",
    externalData: externalDataOf(options),
    runtimeFolder,
    cache: false,
  };
}

function externalDataOf(options: Options): Map<string, Source> {
  const externalData = options.externalData ?? [];
  if (!Array.isArray(externalData)) throw new TypeError("The option externalData must be an array.");
  const sources = new Map<string, Source>();
  for (const file of externalData) {
    const { path, data } = typeof file === "string" ? { path: file, data: file } : Object(file);
    if (typeof path !== "string")
      throw new TypeError("Each item of externalData is a string or { path, data }.");
    sources.set(path, data);
  }
  return sources;
}

/** A captured graph leaves its outputs on the GPU unless it is told otherwise. */
function preferenceOf({ preferredOutputLocation, enableGraphCapture }: Options) {
  return preferredOutputLocation ?? (enableGraphCapture ? "gpu-buffer" : "cpu");
}

function preferredLocations(options: Options): string[] {
  const preference = preferenceOf(options);
  return typeof preference === "string" ? [preference] : Object.values(preference);
}

export function wantsGpuOutputs(options: Options): boolean {
  return preferredLocations(options).includes("gpu-buffer");
}

export function prefersGpu(options: Options, output: string): boolean {
  const preference = preferenceOf(options);
  return (typeof preference === "string" ? preference : preference[output]) === "gpu-buffer";
}
