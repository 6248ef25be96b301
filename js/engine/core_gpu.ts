// What the core asks of a GPU, through wasm/js_gpu.cpp. Nothing here may throw, since WebAssembly frames lie
// below it. Arrays of bytes are views of the heap, unless they are part of a `CoreNode`.
import type { DType } from "../dtypes.js";

/** An input or output of an operator. */
export interface CoreOperand {
  /** The name of its port. */
  name: string;
  dtype: DType;
  shape: (number | string)[];
  /** For a constant: the same for all of its readers. */
  constantKey?: number;
  /** For a constant of a few elements. */
  bytes?: Uint8Array;
  /** Its contents come with `reshape`, and are never on the GPU. */
  decidesShape?: true;
}

/** One step of an elementwise formula. See core/kernels/formula_terms.h. */
export interface CoreTerm {
  name: string;
  /** Negative for those that it does not have. */
  operands: number[];
  value: number;
}

export type CoreAttributes = Record<string, number | string | number[] | Uint8Array | undefined>;

export interface CoreNode {
  type: string;
  /** For messages. It is the only text here that comes from the model. */
  label: string;
  attributes: CoreAttributes;
  inputs: (CoreOperand | null)[];
  outputs: (CoreOperand | null)[];
  terms: CoreTerm[];
}

export interface CoreStep {
  /** The constant inputs that it needs, whose bytes `takeWeight` then gets in order. */
  readonly missingWeights: number[];
  takeWeight(input: number, piece: Uint8Array): void;
  locate(inputStores: number[], outputStores: number[]): void;
  /** `shapes` has those of the inputs and then of the outputs. core/gpu/geometry.cpp makes `geometry`. */
  reshape(shapes: number[][], deciders: Uint8Array[], geometry: CoreAttributes): void;
  run(): void;
  release(): void;
}

/** core/runtime/device.h explains these. */
export interface CoreGpu {
  readonly generation: number;
  makeStep(node: CoreNode, onlyIfHeavy: boolean): CoreStep | null;
  upload(store: number, bytes: Uint8Array): void;
  download(store: number, into: Uint8Array): void;
  keepsOutput(output: number): boolean;
  deliver(output: number, store: number, shape: number[]): void;
  startTiming(): void;
}
