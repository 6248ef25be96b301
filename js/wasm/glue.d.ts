/** Emscripten's glue, and what wasm/bindings.cpp exports through it. The build supplies the module. */
declare module "firecrest:glue" {
  type Signature = import("../public_types.js").Signature;

  /** Nothing here may throw, since WebAssembly frames lie below it. */
  export interface CoreSource {
    /** Of a download, so far. */
    readonly size: number;
    /** Returns whether it filled `into`. */
    read(offset: number, into: Uint8Array): boolean;
    /** False while bytes before `end` are still on their way. */
    hasArrived(end: number): boolean;
    /** The range will never be read again. */
    discard(offset: number, size: number): void;
  }

  /** The elements of a string tensor are 32-bit handles. */
  export interface CoreTensor {
    dtype: import("../dtypes.js").DType;
    shape: readonly number[];
    bytes: Uint8Array;
  }

  /** A map is one item, its values, and has one tensor in `keys`. An empty optional is null instead. */
  export interface CoreContainer {
    items: CoreTensor[];
    keys: CoreTensor[];
  }

  /** What a method returns, in place of its result, when it fails. */
  export interface CoreError extends Error {
    /** In UTF-8. */
    code: Uint8Array;
  }

  /** Arrays of bytes in the results are views of the heap. */
  export interface CoreMethods {
    /** Only in the full binary. js/graph/core_calls.ts lists the calls. */
    graph(name: string, fields: object): unknown;
    /** From the header of a .crest file: the bytes that `open` needs, and those of the whole model. */
    measure(model: CoreSource): { index: number; total: number } | null;
    /** The lean binary returns null for a model with an operator that it lacks. */
    open(
      model: CoreSource,
      allowsNewerOpsets: boolean,
    ): { operatorCount: number; externalLocations: string[]; isOptimized: boolean } | null;
    /**
     * Imports the graph and runs the passes. A second call starts again. The lean binary returns false for a
     * form of an operator that it lacks. `state` is the names of outputs and of their inputs, in turn, or true
     * to have them guessed.
     */
    rewrite(
      externalData: CoreSource[],
      tuned: boolean,
      threads: number,
      optimize: boolean,
      state: true | string[],
      gpu: import("../engine/core_gpu.js").CoreGpu | null,
    ): boolean;
    /** Packs the weights that have arrived, and returns whether all have. */
    prepare(): boolean;
    finish(): { inputs: Signature[]; outputs: Signature[]; state: { output: number; input: number }[] };
    begin(outputs: number[], profile: boolean): undefined;
    feed(input: number, tensor: CoreTensor): undefined;
    /** Returns the store into which the elements must go. */
    feedOnGpu(input: number, tensor: Omit<CoreTensor, "bytes">): number;
    feedContainer(input: number, value: CoreContainer | null): undefined;
    advance(milliseconds: number): boolean;
    reset(): undefined;
    output(index: number): CoreTensor;
    outputContainer(index: number): CoreContainer | null;
    intern(utf8: Uint8Array): number;
    text(handle: number): Uint8Array;
    timings(): import("../public_types.js").StepProfile[];
    stats(): {
      optimizedOperators: number;
      tunedSteps: number;
      referenceSteps: number;
      gpuSteps: number;
      weightBytes: number;
      workingBytes: number;
      unplannedBytes: number;
    };
  }

  export interface Core extends CoreMethods {
    delete(): void;
  }

  /** As much of a web worker as the glue uses. */
  export interface GlueWorker {
    postMessage(message: unknown, transfer: never[]): void;
    onmessage: ((event: MessageEvent) => void) | null;
    onerror: ((event: ErrorEvent) => void) | null;
  }

  export interface GlueThreads {
    /** The workers that `pthread_create` may take. */
    unusedWorkers: GlueWorker[];
    loadWasmModuleToWorker(worker: GlueWorker): Promise<unknown>;
  }

  export default function createModule(settings?: {
    wasmMemory: WebAssembly.Memory;
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ): void;
  }): Promise<{ Core: new () => Core; PThread: GlueThreads }>;
}
