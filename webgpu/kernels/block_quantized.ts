// Weights of 2, 4 or 8 bits with a scale for each block. They stay packed, and shaders unpack what they read.
import { type Fragment, inFours, join, type Tensor } from "../dispatch.js";
import { countOf, isMultipleOfFour, resolveAxis } from "../shapes.js";
import { roundUp } from "../store.js";
import { bitsOf, four } from "../wgsl/accessors.js";
import { convert } from "../wgsl/conversions.js";
import { hasFixedShape, isConstant, type KernelMaker, numberOf } from "./kernel.js";
import { floatLayer } from "./layer.js";
import { map } from "./map.js";
import { leftRows, STORE_ROWS } from "./matmul.js";
import { packed } from "./packing.js";
import { multiply } from "./product.js";

/** A uint8 that holds several values, as those. */
const unpacked = (tensor: Tensor, bits: number): Tensor =>
  tensor.dtype === "uint8" ? { ...tensor, dtype: `uint${bits}` as Tensor["dtype"] } : tensor;

/** The model has each column's numbers together. On the GPU, neighbouring columns lie together. */
const byColumn = (depth: number, columns: number) => ({
  matrices: 1,
  depth,
  columns,
  columnStride: depth,
  rowStart: (_: number, k: number) => k,
});

const matmul: KernelMaker = (node) => {
  const [a, weights, scales, , groups] = node.inputs;
  if (a.dtype !== "float32" || !isConstant(weights) || !isConstant(scales) || groups) return undefined;
  const [depth, columns, bits, blockSize] = ["K", "N", "bits", "block_size"].map((name) =>
    numberOf(node.attributes, name),
  );
  const blocks = Math.ceil(depth / blockSize);
  const wordsPerColumn = (blocks * blockSize * bits) / 32;

  const right = (w: Tensor, scale: Tensor, zero: Tensor | undefined): Fragment => {
    const zeros = zero
      ? four((lane) => `f32(zero(min(column + ${lane}, u.columns - 1) * u.zero_stride + block))`)
      : 2 ** (bits - 1);
    const row = (n: number) =>
      `(vec4f((words >> vec4u(${n * bits})) & vec4u(${2 ** bits - 1})) - zeros) * scales`;
    return {
      code: `${STORE_ROWS}
fn right(matrix: u32, k: u32, column: u32) -> Block {
  let words = w_4(k / ${32 / bits} * u.width + column) >> vec4u(k * ${bits} % 32);
  let block = k / u.block_size;
  let scales = scale_4(block * u.width + column);
  let zeros = vec4f(${zeros});
  return Block(${four(row)});
}`,
      reads: { w: inFours(w), scale: inFours(scale), zero: zero && unpacked(zero, bits) },
      numbers: {
        width: roundUp(columns, 4),
        block_size: blockSize,
        zero_stride: zero?.dtype === "uint8" ? roundUp(blocks, 8 / bits) : blocks,
      },
    };
  };
  return {
    isHeavy: true,
    arrangements: {
      1: packed(`words ${columns}`, "uint32", byColumn(wordsPerColumn, columns)),
      2: packed(`scales ${columns}`, "float32", byColumn(blocks, columns)),
    },
    dispatches({ inputs: [x, w, scale, zero, , bias], outputs: [y] }) {
      const layer = floatLayer(node, y, bias, undefined, isMultipleOfFour(columns));
      const size = { matrices: 1, rows: countOf(y.shape) / columns, columns, depth };
      return multiply(
        size,
        hasFixedShape(node.outputs[0]),
        join(layer.parts, leftRows(x, isMultipleOfFour(depth)), right(w, scale, zero)),
      );
    },
  };
};

/** Picks along the first axis from a table that is quantised along its last. An index out of range gives zeros. */
const gatherRows: KernelMaker = ({ inputs: [table, indices], attributes }) => {
  const rank = table.shape.length;
  const [gathered, quantized] = ["gather_axis", "quantize_axis"].map((name) =>
    resolveAxis(numberOf(attributes, name), rank),
  );
  if (rank < 2 || gathered !== 0 || quantized !== rank - 1) return undefined;
  const bits = table.dtype === "uint8" ? numberOf(attributes, "bits") : bitsOf(table.dtype);
  return {
    dispatches({ inputs: [x, picks, scale, zero], outputs: [y] }) {
      const body = `var index = ${convert("picks(i / u.slice)", indices.dtype, "int64")};
  index = select(index, int_add(index, vec2u(u.slices, 0)), int_is_negative(index));
  if (index.y != 0 || index.x >= u.slices) { return 0; }
  let at = index.x * u.slice + i % u.slice;
  let row = at / u.length;
  let block = at % u.length / u.block_size;
  let zero_point = ${zero ? "zero(row * u.zero_stride + block)" : table.dtype === "uint8" ? 2 ** (bits - 1) : 0};
  return (f32(x(at)) - f32(zero_point)) * scale(row * u.blocks + block);`;
      const perElement = bitsOf(table.dtype) / bits;
      const numbers = {
        slices: x.shape[0],
        slice: countOf(x.shape.slice(1)) * perElement,
        length: x.shape[rank - 1] * perElement,
        block_size: numberOf(attributes, "block_size"),
        blocks: scale.shape[rank - 1],
        zero_stride: (zero?.shape[rank - 1] ?? 0) * perElement,
      };
      return [
        map(y, body, {
          reads: { x: unpacked(x, bits), picks, scale, zero: zero && unpacked(zero, bits) },
          numbers,
        }),
      ];
    },
  };
};

export const BLOCK_QUANTIZED_KERNELS = {
  "com.microsoft.MatMulNBits": matmul,
  "com.microsoft.GatherBlockQuantized": gatherRows,
};
