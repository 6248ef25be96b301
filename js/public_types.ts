/// <reference lib="esnext.disposable" preserve="true" />
import type { DType } from "./dtypes.js";
import type { Float16Tensor, Tensor } from "./tensor.js";

/**
 * Where a file comes from: a URL, a path in Node, or its bytes. Bytes are not copied, so leave them
 * unchanged until `load` settles.
 */
export type Source = string | URL | ArrayBufferLike | ArrayBufferView | Blob | Response;

/** A `Graph` of `firecrest/graph`. */
export interface LoadableGraph {
  readonly [Symbol.toStringTag]: "Graph";
}

/** What `defineOperator` of `firecrest/graph` returns. */
export interface CustomOperator {
  readonly [Symbol.toStringTag]: "CustomOperator";
  /** Its name, after its domain and a dot if it has one. */
  readonly type: string;
}

/** Where steps run. `"reference"` is the plain kernels, which are slow and serve to check the others. */
export type Backend = "cpu" | "webgpu" | "reference";

/** The WebAssembly SIMD that a binary uses. */
export type InstructionSet = "baseline" | "relaxed";

/** WebGPU's type of this name, where the project has types for it. */
type WebGpuType<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : object;

/** A `GPUDevice`. */
export type GpuDevice = WebGpuType<"GPUDevice">;

/** A `GPUBuffer`. */
export type GpuBuffer = WebGpuType<"GPUBuffer">;

/** A tensor on the model's device. Its buffer starts with the bytes that `data` would have. */
export interface GpuTensor<D extends DType = DType> {
  readonly dtype: D;
  readonly shape: readonly number[];
  readonly buffer: GpuBuffer;
}

/** The options of `load`. An unknown one is an error. */
export interface LoadOptions {
  /** The default, `"auto"`, picks `"webgpu"` for a large model on a real GPU, and otherwise `"cpu"`. */
  backend?: "auto" | Backend | undefined;
  /** The device to run on, which implies `"webgpu"`. It stays the caller's to destroy. */
  device?: GpuDevice | undefined;
  /** How many threads to ask for, the calling one included. The default suits the hardware and the model. */
  threads?: number | undefined;
  /** Whether to rewrite the graph for speed. True by default, except on the reference backend. */
  optimize?: boolean | undefined;
  /** Tries a model whose opset is newer than any that firecrest knows, as if its operators had not changed. */
  allowNewerOpset?: boolean | undefined;
  /** External data, by the location that the model gives. What is not listed is looked for beside the model. */
  externalData?: Readonly<Record<string, Source>> | ReadonlyMap<string, Source> | undefined;
  /**
   * Keeps outputs inside the model, as inputs of the next run: a decoder's cache, or a recurrent state. It maps
   * each such output to its input. `true` finds the pairs by their names, such as `present.0.key` and
   * `past_key_values.0.key`.
   */
  state?: boolean | Readonly<Record<string, string>> | undefined;
  /** Operators of your own that the model uses. With any, the model runs on the calling thread, not in a worker. */
  operators?: readonly CustomOperator[] | undefined;
  /** The instruction set. The default, `"auto"`, uses relaxed SIMD where the engine has it. */
  simd?: "auto" | InstructionSet | undefined;
  /** Aborts the loading. */
  signal?: AbortSignal | undefined;
  /** Hears of the bytes that arrive, and of each phase. If it throws, the load fails. */
  onProgress?: ((progress: LoadProgress) => void) | undefined;
  /**
   * Keeps downloaded files in Cache Storage, where there is one, under this name or else `"firecrest"`. Later
   * loads only ask the server whether they have changed, and work offline.
   */
  cache?: boolean | string | undefined;
  /** Options of `fetch`, such as `headers` and `credentials`, for the model and its external data. */
  fetch?: FetchOptions | undefined;
  /**
   * Whether to run in a worker, if one can start. The default is true on a page's main thread, unless there is a
   * `device` or a custom operator.
   */
  worker?: boolean | undefined;
  /** Where the files `dist/firecrest-*` are served, for a bundler that does not bring them along. */
  runtimeFolder?: string | URL | undefined;
}

/** `RequestInit`, without what `load` decides. */
export type FetchOptions = Omit<RequestInit, "signal" | "method" | "body">;

/** What a load is busy with. An optimised `.crest` file skips `"optimize"`. */
export type LoadPhase = "download" | "optimize" | "prepare" | "ready";

/** How far a load has come. */
export interface LoadProgress {
  phase: LoadPhase;
  /** The bytes of the model and its external data so far, after decompression. */
  loaded: number;
  /** Null while it is unknown, as with a compressed response. It grows when the model names external data. */
  total: number | null;
}

/**
 * An input or output of a model. For a sequence, `dtype` and `shape` are those of its items. For a map, `dtype`
 * is that of its values, and `shape` is null.
 */
export interface Signature {
  readonly name: string;
  readonly dtype: DType;
  /** A size that varies between runs appears as its name. Null where even the rank is unknown. */
  readonly shape: readonly (number | string)[] | null;
  /** Present for a map, or a sequence of maps. */
  readonly keys?: "string" | "int64";
  readonly sequence?: true;
  readonly optional?: true;
}

/** A key or value of a map. An int64 comes back as a number where that is exact, and else as a bigint. */
export type MapEntry = string | number | bigint;

/** A map that a model gives, such as the probability of each class. */
export type ModelMap = Map<MapEntry, MapEntry>;

/** What an input that is a map accepts. */
export type MapFeed = ReadonlyMap<MapEntry, MapEntry> | Readonly<Record<string, MapEntry>>;

/** A tensor, a map, a sequence of either, or an empty optional. */
export type Value = Tensor | GpuTensor | Tensor[] | ModelMap | ModelMap[] | null;

/** What an input accepts. */
export type Feed =
  | Tensor
  | Float16Tensor
  | GpuTensor
  | readonly (Tensor | Float16Tensor)[]
  | MapFeed
  | readonly MapFeed[]
  | null;

/** A value for each input, by name. Optional inputs and state may be left out. */
export type Feeds = Readonly<Record<string, Feed>>;

/** The options of `Model.run`. */
export interface RunOptions {
  /** The outputs to compute; by default, all that are not state. */
  outputs?: readonly string[] | undefined;
  /**
   * The outputs to leave on the GPU, as `GpuTensor`s. Each goes into the given buffer, or for `true` into a new
   * one, which the caller then destroys.
   */
  gpuOutputs?: Readonly<Record<string, GpuBuffer | true>> | undefined;
  /** Aborts the run while it waits in the queue, or between its time slices. */
  signal?: AbortSignal | undefined;
}

/** One step of a profiled run. */
export interface StepProfile {
  /** The type of the operator, after optimisation. */
  operator: string;
  /** The name of the node, which may be empty. */
  name: string;
  backend: Backend;
  /** The shape of the step's first output. */
  shape: number[];
  milliseconds: number;
}

/** What a model has become, and the memory that it uses. */
export interface Stats {
  /** The nodes in the file, and the operators left after optimisation. */
  operators: { imported: number; optimized: number };
  /** How many steps run where. */
  steps: Record<Backend, number>;
  /** The constants that steps read. */
  weightBytes: number;
  /** Intermediate values and scratch, as large as the runs so far have needed. */
  workingBytes: number;
  /** What the latest run would have needed if no two values shared memory. */
  unplannedBytes: number;
}

/** A loaded model. Its calls take effect one at a time, in the order in which they were made. */
export interface Model extends AsyncDisposable {
  readonly inputs: readonly Signature[];
  readonly outputs: readonly Signature[];
  /** The outputs that it keeps, each with the input as which the next run takes it. */
  readonly state: Readonly<Record<string, string>>;
  readonly backend: Backend;
  /** The device of a model on `"webgpu"`, unless that is in a worker. */
  readonly device: GpuDevice | undefined;
  /** The threads that it really has, which may be fewer than were asked for. */
  readonly threads: number;
  readonly simd: InstructionSet;
  /** Whether it really runs in a worker of its own. */
  readonly worker: boolean;

  /**
   * Computes the outputs, which the caller then owns. The feeds are read before this returns and are never
   * changed, so their arrays can be reused at once. A feed's GPU buffer is read at some time before the
   * result comes.
   *
   * @typeParam Outputs Give it for precise dtypes, or where an output is a sequence, a map or an optional.
   */
  run<Outputs extends Record<keyof Outputs, Value> = Record<string, Tensor>>(
    feeds: Feeds,
    options?: RunOptions,
  ): Promise<NoInfer<Outputs>>;

  /** Runs the model once and times each step. */
  profile(feeds: Feeds): Promise<StepProfile[]>;

  /** Makes the next run start from an empty cache, or a state of zeros. */
  reset(): Promise<void>;

  stats(): Promise<Stats>;

  /**
   * Lets earlier calls finish, then ends the model's threads and gives up its memory. Later calls reject with
   * `DISPOSED`, except that disposing again does nothing.
   */
  dispose(): Promise<void>;
}
