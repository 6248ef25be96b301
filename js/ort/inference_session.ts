// `InferenceSession` as users see it.
import type { LoraAdapter } from "./lora_adapter.js";
import type { OnnxModelOptions } from "./model_files.js";
import type { Platform } from "./platform_types.js";
import { OrtSession } from "./session_class.js";
import type { OnnxValue, OnnxValueDataLocation, Tensor } from "./tensor.js";

type Severity = 0 | 1 | 2 | 3 | 4;
type CacheMode = "disabled" | "lazyRelease" | "simple" | "bucket";

interface Provider<Name extends string> {
  readonly name: Name;
}

interface NumberedProvider<Name extends string> extends Provider<Name> {
  deviceId?: number;
}

/** The types that go with a session. An option with no description is accepted and has no effect. */
export declare namespace InferenceSession {
  type OnnxValueMapType = { readonly [name: string]: OnnxValue };
  type NullableOnnxValueMapType = { readonly [name: string]: OnnxValue | null };
  /** A tensor for each input. */
  type FeedsType = OnnxValueMapType;
  /** The outputs to compute: their names, or for each a tensor to fill or `null`. */
  type FetchesType = readonly string[] | NullableOnnxValueMapType;
  type ReturnType = OnnxValueMapType;

  interface SessionOptions extends OnnxModelOptions {
    /** `"webgpu"` is taken if it is listed and available. The CPU runs the model otherwise, and by default. */
    executionProviders?: readonly ExecutionProviderConfig[];
    /** `"gpu-buffer"` leaves outputs of a session on WebGPU there. Dispose of them after use. */
    preferredOutputLocation?:
      | OnnxValueDataLocation
      | { readonly [outputName: string]: OnnxValueDataLocation };
    /** Makes `"gpu-buffer"` the default of `preferredOutputLocation`. */
    enableGraphCapture?: boolean;
    /** The sizes that the metadata shows in the place of these names. */
    freeDimensionOverrides?: { readonly [dimensionName: string]: number };
    /** `"disabled"` runs the graph as it is. All other levels are the same. */
    graphOptimizationLevel?: "disabled" | "basic" | "extended" | "layout" | "all";
    /** Takes the place of `env.wasm.numThreads`. */
    intraOpNumThreads?: number;
    /** As if `startProfiling` were called at once. */
    enableProfiling?: boolean;
    /** Takes the place of `env.logLevel`: 3 and 4 silence warnings. */
    logSeverityLevel?: Severity;
    /** Refused. */
    epContextDataRead?: { callback: (name: string) => Uint8Array; maxDataSize: number };
    interOpNumThreads?: number;
    executionMode?: "sequential" | "parallel";
    enableCpuMemArena?: boolean;
    enableMemPattern?: boolean;
    optimizedModelFilePath?: string;
    profileFilePrefix?: string;
    logId?: string;
    logVerbosityLevel?: number;
    extra?: Record<string, unknown>;
  }

  interface RunOptions {
    /** Rejects the run instead of starting it. */
    terminate?: boolean;
    /** Refused, unless it is empty. */
    activeLoraAdapters?: readonly LoraAdapter[];
    logSeverityLevel?: Severity;
    logVerbosityLevel?: number;
    tag?: string;
    extra?: Record<string, unknown>;
  }

  interface ValueMetadataBase {
    readonly name: string;
  }
  /** A sequence, a map or an optional. */
  interface NonTensorValueMetadata extends ValueMetadataBase {
    readonly isTensor: false;
  }
  interface TensorValueMetadata extends ValueMetadataBase {
    readonly isTensor: true;
    readonly type: Tensor.Type;
    /** A size that varies appears as its name. It is empty where the rank is unknown. */
    readonly shape: ReadonlyArray<number | string>;
  }
  type ValueMetadata = NonTensorValueMetadata | TensorValueMetadata;

  interface ExecutionProviderOptionMap {
    cpu: CpuExecutionProviderOption;
    wasm: WebAssemblyExecutionProviderOption;
    xnnpack: XnnpackExecutionProviderOption;
    webgpu: WebGpuExecutionProviderOption;
    webgl: WebGLExecutionProviderOption;
    webnn: WebNNExecutionProviderOption;
    coreml: CoreMLExecutionProviderOption;
    cuda: CudaExecutionProviderOption;
    dml: DmlExecutionProviderOption;
    nnapi: NnapiExecutionProviderOption;
    qnn: QnnExecutionProviderOption;
    tensorrt: TensorRtExecutionProviderOption;
  }
  type ExecutionProviderName = keyof ExecutionProviderOptionMap;
  type ExecutionProviderConfig =
    | ExecutionProviderOptionMap[ExecutionProviderName]
    | ExecutionProviderOption
    | ExecutionProviderName
    | string;

  interface ExecutionProviderOption extends Provider<string> {}
  interface WebAssemblyExecutionProviderOption extends Provider<"wasm"> {}
  interface XnnpackExecutionProviderOption extends Provider<"xnnpack"> {}
  interface CpuExecutionProviderOption extends Provider<"cpu"> {
    useArena?: boolean;
  }
  interface WebGpuExecutionProviderOption extends Provider<"webgpu"> {
    /** Takes the place of `env.webgpu.device`. */
    device?: Platform<"GPUDevice">;
    preferredLayout?: "NCHW" | "NHWC";
    forceCpuNodeNames?: readonly string[];
    validationMode?: "disabled" | "wgpuOnly" | "basic" | "full";
    enableRobustness?: boolean;
    enableMatmulFp32Accumulation?: boolean;
    defaultBufferCacheMode?: CacheMode;
    storageBufferCacheMode?: CacheMode;
    uniformBufferCacheMode?: CacheMode;
    queryResolveBufferCacheMode?: CacheMode;
  }

  // firecrest skips the providers below. Their types let existing code compile.
  interface WebGLExecutionProviderOption extends Provider<"webgl"> {}
  interface CudaExecutionProviderOption extends NumberedProvider<"cuda"> {}
  interface DmlExecutionProviderOption extends NumberedProvider<"dml"> {}
  interface TensorRtExecutionProviderOption extends NumberedProvider<"tensorrt"> {}
  interface CoreMLExecutionProviderOption extends Provider<"coreml"> {
    coreMlFlags?: number;
    useCPUOnly?: boolean;
    useCPUAndGPU?: boolean;
    enableOnSubgraph?: boolean;
    onlyEnableDeviceWithANE?: boolean;
  }
  interface NnapiExecutionProviderOption extends Provider<"nnapi"> {
    useFP16?: boolean;
    useNCHW?: boolean;
    cpuDisabled?: boolean;
    cpuOnly?: boolean;
  }
  interface QnnExecutionProviderOption extends Provider<"qnn"> {
    backendType?: string;
    backendPath?: string;
    enableFp16Precision?: boolean;
  }

  interface WebNNExecutionProviderName extends Provider<"webnn"> {}
  interface WebNNContextOptions {
    deviceType?: "cpu" | "gpu" | "npu";
    numThreads?: number;
    powerPreference?: "default" | "low-power" | "high-performance";
  }
  interface WebNNOptionsWithoutMLContext extends WebNNExecutionProviderName, WebNNContextOptions {
    context?: never;
  }
  interface WebNNOptionsWithMLContext extends WebNNExecutionProviderName, WebNNContextOptions {
    context: Platform<"MLContext">;
    deviceType: "cpu" | "gpu" | "npu";
  }
  interface WebNNOptionsWebGpu extends WebNNExecutionProviderName {
    context: Platform<"MLContext">;
    gpuDevice: Platform<"GPUDevice">;
  }
  type WebNNExecutionProviderOption =
    WebNNOptionsWithoutMLContext | WebNNOptionsWithMLContext | WebNNOptionsWebGpu;
}

/** A loaded model. */
export interface InferenceSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly InferenceSession.ValueMetadata[];
  readonly outputMetadata: readonly InferenceSession.ValueMetadata[];

  /** Computes all outputs. Concurrent runs queue, and feeds are never changed or detached. */
  run(
    feeds: InferenceSession.FeedsType,
    options?: InferenceSession.RunOptions,
  ): Promise<InferenceSession.ReturnType>;
  /** Computes the outputs that `fetches` names. */
  run(
    feeds: InferenceSession.FeedsType,
    fetches: InferenceSession.FetchesType,
    options?: InferenceSession.RunOptions,
  ): Promise<InferenceSession.ReturnType>;

  /** From now on, each run is done a second time with its steps timed. */
  startProfiling(): void;
  /** Prints those times to the console, as JSON in Chrome's trace format. */
  endProfiling(): void;
  /** Lets earlier runs finish, then gives up the model's threads and memory. */
  release(): Promise<void>;
}

/** The static functions of `InferenceSession`. */
export interface InferenceSessionFactory {
  /** Loads an ONNX or .crest model from a URL, or a path in Node. */
  create(uri: string, options?: InferenceSession.SessionOptions): Promise<InferenceSession>;
  /** Loads a model from its bytes. Leave them unchanged until this settles. */
  create(buffer: ArrayBufferLike, options?: InferenceSession.SessionOptions): Promise<InferenceSession>;
  /** Loads a model from part of a buffer, by default up to its end. */
  create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: InferenceSession.SessionOptions,
  ): Promise<InferenceSession>;
  /** Loads a model from its bytes. Leave them unchanged until this settles. */
  create(buffer: Uint8Array, options?: InferenceSession.SessionOptions): Promise<InferenceSession>;
}

/**
 * Loads models.
 * @example
 * const session = await InferenceSession.create("/digits.onnx");
 * const { probabilities } = await session.run({ image: new Tensor(pixels, [1, 1, 28, 28]) });
 */
export const InferenceSession: InferenceSessionFactory = OrtSession;
