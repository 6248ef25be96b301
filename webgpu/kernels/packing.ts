// Lays constant weights out for `right`: row-major matrices whose sides are multiples of four.
import type { DType } from "../../js/dtypes.js";
import { type Fragment, inFours, type Tensor } from "../dispatch.js";
import { roundUp } from "../store.js";
import { bitsOf, four } from "../wgsl/accessors.js";
import type { Arrangement } from "./kernel.js";

export interface MatrixLayout {
  matrices: number;
  depth: number;
  columns: number;
  columnStride: number;
  /** Where a row starts among the model's weights. Nothing for a row of zeros. */
  rowStart(matrix: number, k: number): number | undefined;
}

/** So that a transposing copy reads each line of the cache only once. */
const BAND_COLUMNS = 64;

/** `key` must tell the layout from any other that the same constant may get. */
export function packed(key: string, dtype: DType, layout: MatrixLayout): Arrangement {
  return {
    key,
    arrange(bytes) {
      if (bitsOf(dtype) === 8) return { dtype, data: rearrange(bytes, Uint8Array, layout) };
      const words = rearrange(new Uint32Array(bytes.buffer), Uint32Array, layout);
      return (dtype === "float32" && narrowed(words)) || { dtype, data: words };
    },
  };
}

function rearrange<Elements extends Uint8Array | Uint32Array>(
  from: Elements,
  make: new (length: number) => Elements,
  { matrices, depth, columns, columnStride, rowStart }: MatrixLayout,
): Elements {
  const height = roundUp(depth, 4);
  const width = roundUp(columns, 4);
  const into = new make(matrices * height * width);
  for (let matrix = 0; matrix < matrices; matrix++) {
    const starts = Array.from({ length: depth }, (_, k) => rowStart(matrix, k) ?? -1);
    for (let band = 0; band < columns; band += BAND_COLUMNS) {
      const end = Math.min(columns, band + BAND_COLUMNS);
      for (let k = 0; k < depth; k++) {
        const start = starts[k];
        const row = (matrix * height + k) * width;
        for (let column = band; column < end && start >= 0; column++)
          into[row + column] = from[start + column * columnStride];
      }
    }
  }
  return into;
}

/** The bits of the float16 that equals this float32, or -1. */
function asFloat16(bits: number): number {
  const sign = (bits >>> 16) & 0x8000;
  const exponent = ((bits >>> 23) & 0xff) - 112;
  if ((bits & 0x7fffffff) === 0) return sign;
  if (exponent < -9 || exponent > 30) return -1;
  const dropped = exponent > 0 ? 13 : 14 - exponent;
  const significand = (bits & 0x7fffff) | 0x800000;
  if (significand & ((1 << dropped) - 1)) return -1;
  return sign | ((Math.max(exponent - 1, 0) << 10) + (significand >>> dropped));
}

const asBfloat16 = (bits: number) => (bits & 0xffff ? -1 : bits >>> 16);

/** The core widens 16-bit weights, and exporters often have. Where that can be undone exactly, it is. */
function narrowed(words: Uint32Array): { dtype: DType; data: Uint16Array } | undefined {
  for (const [dtype, narrow] of [
    ["bfloat16", asBfloat16],
    ["float16", asFloat16],
  ] as const) {
    const data = new Uint16Array(words.length);
    let done = 0;
    for (; done < words.length; done++) {
      const bits = narrow(words[done]);
      if (bits < 0) break;
      data[done] = bits;
    }
    if (done === words.length) return { dtype, data };
  }
  return undefined;
}

/** `fn packed_row(matrix, k, column)`, which gives four columns of `w`. */
export function packedRows(w: Tensor, { depth, columns }: Pick<MatrixLayout, "depth" | "columns">): Fragment {
  return {
    code: `fn packed_row(matrix: u32, k: u32, column: u32) -> vec4<Sum> {
  return vec4<Sum>(w_4((matrix * u.packed_height + k) * u.packed_width + column));
}`,
    reads: { w: inFours(w) },
    numbers: { packed_height: roundUp(depth, 4), packed_width: roundUp(columns, 4) },
  };
}

/** `fn right` from `packed_row`. `offset` is an expression that is subtracted from each row. */
export const packedRight = (matrix: string, offset: string) => `
fn right(matrix: u32, k: u32, column: u32) -> Block {
  let offset = ${offset};
  return Block(${four((n) => `packed_row(${matrix}, k + ${n}, column) - offset`)});
}`;
