// MatMul, Gemm, Linear and their quantised forms.
import { type Fragment, inFours, join, type Tensor } from "../dispatch.js";
import { countOf, isMultipleOfFour, type Shape } from "../shapes.js";
import { four } from "../wgsl/accessors.js";
import {
  type Call,
  hasFixedShape,
  isAllFloat32,
  isConstant,
  type KernelMaker,
  type Node,
  numberOf,
} from "./kernel.js";
import { FLOAT_SUMS, isQuantized, layerOf } from "./layer.js";
import { broadcast, broadcastStrides, walk } from "./map.js";
import { packed, packedRight, packedRows } from "./packing.js";
import { leftByElement, multiply, type ProductSize, rightByElement } from "./product.js";

/** `fn begin_row` and `fn store` for row-major matrices, through a layer's `finish`. */
export const STORE_ROWS = `
fn begin_row(matrix: u32, row: u32) {}
fn store(matrix: u32, row: u32, column: u32, sums: vec4<Sum>) {
  finish((matrix * u.rows + row) * u.columns + column, 1, column, min(4, u.columns - column), sums);
}`;

/** `fn left` for a row-major `x`, whose matrices start at the expression `start`. */
export function leftRows(x: Tensor, isInFours: boolean, start = "0"): Fragment {
  const index = `${start} + row * u.depth + k`;
  const code = isInFours
    ? `fn left(matrix: u32, row: u32, k: u32) -> vec4<Sum> { return vec4<Sum>(x_4(${index})) - x_offset(); }`
    : leftByElement(`return Sum(x(${index})) - x_offset();`);
  return { code, reads: { x: inFours(x, isInFours) } };
}

/** The sizes of a product, and `fn x_start(matrix)` and `fn w_start(matrix)`. */
function batchOf(
  { inputs: [x, w], outputs: [y] }: Call,
  isLeftTransposed: boolean,
): { size: ProductSize; starts: Fragment } {
  const batch = [...y.shape];
  const columns = w.shape.length > 1 ? (batch.pop() as number) : 1;
  const rows = x.shape.length > 1 ? (batch.pop() as number) : 1;
  const depth = x.shape[isLeftTransposed ? 0 : x.shape.length - 1];
  // Matrices that share their right-hand side are the rows of one taller matrix.
  const isShared = countOf(w.shape.slice(0, -2)) === 1;
  const startsOf = (name: string, shape: Shape, matrixSize: number) =>
    walk(
      name,
      batch,
      broadcastStrides(shape.slice(0, -2), batch.length).map((stride) => stride * matrixSize),
    );
  return {
    size: {
      matrices: isShared ? 1 : countOf(batch),
      rows: isShared ? rows * countOf(batch) : rows,
      columns,
      depth,
    },
    starts: join(startsOf("x_start", x.shape, rows * depth), startsOf("w_start", w.shape, depth * columns)),
  };
}

/** `fn right` for a `w` as the model has it. */
function unpackedRight(w: Tensor, isTransposed: boolean, isInFours: boolean): Fragment {
  const offsets = "w_offsets(column)";
  const row = (n: number) =>
    `select(vec4<Sum>(), vec4<Sum>(w_4(w_start(matrix) + min(k + ${n}, u.depth - 1) * u.columns + column)) - ${offsets}, k + ${n} < u.depth)`;
  const code = isInFours
    ? `fn right(matrix: u32, k: u32, column: u32) -> Block { return Block(${four(row)}); }`
    : rightByElement(
        `Sum(w(w_start(matrix) + ${isTransposed ? "column * u.depth + k" : "k * u.columns + column"})) - ${offsets}.x`,
      );
  return { code, reads: { w: inFours(w, isInFours) } };
}

/** Gemm's `finish`. As in BLAS, a beta of 0 hides even a NaN in C. */
function gemmParts({ inputs: [, , c], outputs: [y] }: Call, { attributes }: Node): Fragment {
  const reals = { alpha: numberOf(attributes, "alpha"), beta: numberOf(attributes, "beta") };
  const adds = c && reals.beta !== 0;
  const code = `${FLOAT_SUMS}
fn finish(index: u32, step: u32, channel: u32, count: u32, sums: vec4f) {
  for (var lane = 0u; lane < count; lane++) { y_set(index + lane, u.alpha * sums[lane]${adds ? " + u.beta * c_for(index + lane)" : ""}); }
}`;
  return join({ code, writes: { y }, reals }, adds && broadcast("c", c, y.shape));
}

/** Zero points that go by row or by matrix have no shader. */
function hasPlainZeroPoints({ inputs: [, , xZero, wZero] }: Node): boolean {
  return (!xZero || xZero.shape.every((size) => size === 1)) && (!wZero || wZero.shape.length <= 1);
}

const matmul: KernelMaker = (node) => {
  const { inputs, attributes } = node;
  const [left, right] = inputs;
  if (isQuantized(node) ? !hasPlainZeroPoints(node) : !isAllFloat32(node)) return undefined;
  const isLeftTransposed = Boolean(attributes.transA);
  const isRightTransposed = Boolean(attributes.transB ?? attributes.transposed);
  const [depth, columns] = isRightTransposed
    ? right.shape.toReversed()
    : [right.shape.at(-2), right.shape.at(-1)];
  const isLeftInFours = !isLeftTransposed && (isMultipleOfFour(depth) || isMultipleOfFour(left.shape.at(-1)));
  const hasFourColumns = right.shape.length > 1 && isMultipleOfFour(columns);
  const isPacked = isConstant(right) && right.shape.length === 2;
  const layout = {
    matrices: 1,
    depth: depth as number,
    columns: columns as number,
    columnStride: isRightTransposed ? (depth as number) : 1,
    rowStart: (_: number, k: number) => (isRightTransposed ? k : k * (columns as number)),
  };
  return {
    isHeavy: true,
    arrangements: { 1: isPacked ? packed(`matrix ${isRightTransposed}`, right.dtype, layout) : undefined },
    dispatches(call) {
      const [x, w] = call.inputs;
      const { size, starts } = batchOf(call, isLeftTransposed);
      const layer =
        node.type === "Gemm"
          ? { parts: gemmParts(call, node), last: [] }
          : layerOf(call, node, hasFourColumns);
      const parts = join(
        layer.parts,
        starts,
        { code: STORE_ROWS },
        isLeftTransposed
          ? { code: leftByElement("return x(k * u.rows + row);"), reads: { x } }
          : leftRows(x, isLeftInFours, "x_start(matrix)"),
        isPacked
          ? join(packedRows(w, layout), { code: packedRight("0", "w_offsets(column)") })
          : unpackedRight(w, isRightTransposed, hasFourColumns && !isRightTransposed),
      );
      return [...multiply(size, hasFixedShape(node.outputs[0]), parts), ...layer.last];
    },
  };
};

export const MATMUL_KERNELS = {
  MatMul: matmul,
  Gemm: matmul,
  Linear: matmul,
  ActivatedLinear: matmul,
  MatMulInteger: matmul,
  QuantizedMatMul: matmul,
};
