import { describeValue } from "../describe.js";
import { sharedDevice, useDevice } from "./gpu_device.js";
import type { Platform } from "./platform_types.js";

/** The types of the settings. Those with no description are accepted and have no effect. */
export declare namespace Env {
  type WasmPathPrefix = string;
  interface WasmFilePaths {
    wasm?: Platform<"URL", never> | string;
    mjs?: Platform<"URL", never> | string;
  }
  type WasmPrefixOrFilePaths = WasmPathPrefix | WasmFilePaths;

  interface WebAssemblyFlags {
    /** The threads of each later session. By default, and for 0, they suit the hardware and the model. */
    numThreads?: number;
    /** Runs each later session in a worker. */
    proxy?: boolean;
    /** `"fixed"` keeps to baseline SIMD, and `"relaxed"` insists on relaxed SIMD. */
    simd?: boolean | "fixed" | "relaxed";
    /** firecrest's own: where its files `dist/firecrest-*` are served, if the bundler does not bring them along. */
    runtimeFolder?: Platform<"URL", never> | string;
    /** Stands in for `env.trace` while that is unset. */
    trace?: boolean;
    initTimeout?: number;
    wasmPaths?: WasmPrefixOrFilePaths;
    wasmBinary?: ArrayBufferLike | Uint8Array;
  }

  interface WebGLFlags {
    readonly context: Platform<"WebGLRenderingContext">;
    contextId?: "webgl" | "webgl2";
    matmulMaxBatchSize?: number;
    textureCacheMode?: "initializerOnly" | "full";
    pack?: boolean;
    async?: boolean;
  }

  interface WebGpuProfilingDataV1TensorMetadata {
    dims: readonly number[];
    dataType: string;
  }
  interface WebGpuProfilingDataV1 {
    version: 1;
    kernelId: number;
    kernelType: string;
    kernelName: string;
    programName: string;
    startTime: number;
    endTime: number;
    inputsMetadata: readonly WebGpuProfilingDataV1TensorMetadata[];
    outputsMetadata: readonly WebGpuProfilingDataV1TensorMetadata[];
  }
  type WebGpuProfilingData = WebGpuProfilingDataV1;

  interface WebGpuFlags {
    /**
     * The device that sessions share. Reading it requests one if there is none, and gives a promise until it
     * has come. Setting it affects later sessions.
     */
    get device(): Promise<Platform<"GPUDevice">>;
    set device(value: Platform<"GPUDevice">);
    /** The adapter to request that device from, and afterwards the one that it came from. */
    adapter: Platform<"GPUAdapter">;
    /** Passed to `requestAdapter`. */
    powerPreference?: "low-power" | "high-performance";
    /** Passed to `requestAdapter`. */
    forceFallbackAdapter?: boolean;
    profiling: { mode?: "off" | "default"; ondata?: (data: WebGpuProfilingData) => void };
    profilingMode?: "off" | "default";
    validateInputContent?: boolean;
  }
}

/** The settings of all sessions. A session reads them when it is created. */
export interface Env {
  /** `"error"` and `"fatal"` silence the warning about an execution provider that is skipped. */
  logLevel?: "verbose" | "info" | "warning" | "error" | "fatal";
  /** Turns the `TRACE` functions on. */
  trace?: boolean;
  debug?: boolean;
  /** `common` is the version of the API that this follows. The others are unset. */
  readonly versions: {
    readonly common: string;
    readonly web?: string;
    readonly node?: string;
    readonly "react-native"?: string;
  };
  readonly wasm: Env.WebAssemblyFlags;
  readonly webgl: Env.WebGLFlags;
  readonly webgpu: Env.WebGpuFlags;
  [name: string]: unknown;
}

const LOG_LEVELS = ["verbose", "info", "warning", "error", "fatal"];
let logLevel: Env["logLevel"] = "warning";

// `device` is not enumerable, so that printing or copying the settings requests none.
const webgpu = Object.defineProperty({ profiling: {} } as Env.WebGpuFlags, "device", {
  get: (): GPUDevice | Promise<GPUDevice> => sharedDevice(webgpu),
  set: useDevice,
  configurable: true,
});

/** The settings of all sessions. */
export const env: Env = {
  // Given a `web` version, transformers.js would download ONNX Runtime's binary of that version.
  versions: { common: "1.31.1" },
  wasm: {},
  webgl: {} as Env.WebGLFlags,
  webgpu,

  get logLevel() {
    return logLevel;
  },
  set logLevel(level) {
    if (level !== undefined && !LOG_LEVELS.includes(level))
      throw new Error(
        `env.logLevel cannot be ${describeValue(level)}; it is one of ${LOG_LEVELS.join(", ")}.`,
      );
    logLevel = level ?? logLevel;
  },
};
