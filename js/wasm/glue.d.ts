/** Emscripten's glue, and what wasm/bindings.cpp exports through it. The build supplies the module. */
declare module "firecrest:glue" {
  type Signature = import("../public_types.js").Signature;

  export interface CoreSource {
    readonly size: number;
    /** Returns whether it filled `into`. It must not throw, since WebAssembly frames lie below it. */
    read(offset: number, into: Uint8Array): boolean;
  }

  /** The elements of a string tensor are 32-bit handles. */
  export interface CoreTensor {
    dtype: import("../dtypes.js").DType;
    shape: readonly number[];
    bytes: Uint8Array;
  }

  /** What a method returns, in place of its result, when it fails. */
  export interface CoreError extends Error {
    /** In UTF-8. */
    code: Uint8Array;
  }

  /** Arrays of bytes in the results are views of the heap. */
  export interface CoreMethods {
    open(model: CoreSource): { operatorCount: number; externalLocations: string[] };
    compile(
      externalData: CoreSource[],
      tuned: boolean,
      threads: number,
      optimize: boolean,
    ): { inputs: Signature[]; outputs: Signature[] };
    begin(outputs: number[], profile: boolean): undefined;
    feed(input: number, tensor: CoreTensor): undefined;
    feedContainer(input: number, items: CoreTensor[] | null): undefined;
    advance(milliseconds: number): boolean;
    output(index: number): CoreTensor;
    outputContainer(index: number): CoreTensor[] | null;
    intern(utf8: Uint8Array): number;
    text(handle: number): Uint8Array;
    timings(): import("../public_types.js").StepProfile[];
    stats(): {
      optimizedOperators: number;
      tunedSteps: number;
      referenceSteps: number;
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
