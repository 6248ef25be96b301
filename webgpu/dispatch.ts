// What kernels give: shaders in parts, with their operands and numbers.
import type { DType } from "../js/dtypes.js";
import type { Store } from "./store.js";

/** Elements on the GPU, with the bytes that they have on the CPU. */
export interface Tensor {
  store: Store;
  dtype: DType;
  shape: readonly number[];
  bytes: number;
  /** The bytes of a constant with one element. It travels with the uniforms, and takes no binding. */
  single?: Uint8Array;
  /** A promise to write it only four at a time, and to read fours only at multiples of four. Not for writing 16 bits. */
  isInFours?: boolean;
  /** For words that a shader writes only by `name_raise(i, value)`, which keeps the largest. */
  isAtomic?: boolean;
}

/** What a shader's `fault(value, bound)` means, as a sentence. */
export type Fault = (value: bigint, bound: number) => string;

/**
 * Part of a shader. Its code must not depend on sizes that vary from run to run, which go in `numbers`.
 * wgsl/accessors.ts lists the functions that each tensor's name gives.
 */
export interface Fragment {
  code?: string;
  reads?: Record<string, Tensor | undefined>;
  writes?: Record<string, Tensor | undefined>;
  /** `u.name` is a u32, to which a negative number wraps. A list is `name(index)`, or vectors in `u.name`. */
  numbers?: Record<string, number | readonly number[]>;
  /** `u.name` is an f32. */
  reals?: Record<string, number>;
  fault?: Fault;
}

/** Its code has `fn work(group: u32, thread: u32)`. With no groups it is only compiled, for a later shape. */
export interface Dispatch extends Fragment {
  threads: number;
  groups: number;
}

export function join(...fragments: (Fragment | undefined | false)[]): Fragment {
  const whole = {
    code: "",
    reads: {},
    writes: {},
    numbers: {},
    reals: {},
    fault: undefined as Fault | undefined,
  };
  for (const fragment of fragments) {
    if (!fragment) continue;
    whole.code += `${fragment.code ?? ""}\n`;
    for (const part of ["reads", "writes", "numbers", "reals"] as const)
      Object.assign(whole[part], fragment[part]);
    whole.fault ??= fragment.fault;
  }
  return whole;
}

export const inFours = (tensor: Tensor, isInFours = true): Tensor => ({ ...tensor, isInFours });

export const partsOf = ({ bytes, store }: Tensor) => Math.max(1, Math.ceil(bytes / store.partBytes));
