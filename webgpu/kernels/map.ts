// The plainest kernels: a thread to an item.
import { type Dispatch, type Fragment, join, type Tensor } from "../dispatch.js";
import { countOf, type Shape, stridesOf } from "../shapes.js";
import { bitsOf, encode, valueType } from "../wgsl/accessors.js";

const THREADS = 128;

/** Runs the statements `body` for each `i` below `count`. */
export function forEach(count: number, body: string, ...parts: Parameters<typeof join>): Dispatch {
  const code = `
fn work(group: u32, thread: u32) {
  let i = group * ${THREADS} + thread;
  if (i >= u.items) { return; }
  ${body}
}`;
  return {
    ...join({ code, numbers: { items: count } }, ...parts),
    threads: THREADS,
    groups: Math.ceil(count / THREADS),
  };
}

/** Fills `y`, where `body` returns its element `i`. */
export function map(y: Tensor, body: string, ...parts: Parameters<typeof join>): Dispatch {
  return mapRange(y, [0, countOf(y.shape)], body, ...parts);
}

/** Likewise for the elements in a range, and for any others that share a word with them. */
export function mapRange(
  y: Tensor,
  [begin, end]: number[],
  body: string,
  ...parts: Parameters<typeof join>
): Dispatch {
  const bits = bitsOf(y.dtype);
  const perItem = Math.max(1, 32 / bits);
  const first = Math.floor(begin / perItem);
  const store =
    perItem === 1
      ? "y_set(u.first_item + i, element(u.first_item + i));"
      : `let start = (u.first_item + i) * ${perItem};
  var word = 0u;
  for (var lane = 0u; lane < min(${perItem}, u.elements - start); lane++) {
    word |= ${encode(y.dtype, "element(start + lane)")} << (lane * ${bits});
  }
  y_set_word(u.first_item + i, word);`;
  const element = {
    code: `fn element(i: u32) -> ${valueType(y.dtype)} { ${body} }`,
    writes: { y },
    numbers: { first_item: first, elements: countOf(y.shape) },
  };
  return forEach(Math.ceil(end / perItem) - first, store, element, ...parts);
}

/** `fn name(i)`: the offset, by these strides, of the position that comes i-th in a row-major walk over `sizes`. */
export function walk(name: string, sizes: Shape, strides: Shape, offset = 0): Fragment {
  // Innermost first. Each axis that merges into its neighbour saves a division.
  const axes: { size: number; stride: number }[] = [];
  for (let axis = sizes.length - 1; axis >= 0; axis--) {
    const inner = axes.at(-1);
    if (sizes[axis] === 1) continue;
    if (inner && strides[axis] === inner.size * inner.stride) inner.size *= sizes[axis];
    else axes.push({ size: sizes[axis], stride: strides[axis] });
  }
  const outermost = axes.pop();
  const room = Math.max(4, sizes.length);
  const table = Array.from({ length: room }, (_, axis) => [axes[axis]?.size ?? 0, axes[axis]?.stride ?? 0]);
  return {
    code: `
fn ${name}(i: u32) -> u32 {
  var rest = i;
  var at = u.${name}_offset;
  for (var axis = 0u; axis < u.${name}_rank; axis++) {
    let size = ${name}_axes(2 * axis);
    at += rest % size * ${name}_axes(2 * axis + 1);
    rest /= size;
  }
  return at + rest * u.${name}_stride;
}`,
    numbers: {
      [`${name}_axes`]: table.flat(),
      [`${name}_rank`]: axes.length,
      [`${name}_stride`]: outermost?.stride ?? 0,
      [`${name}_offset`]: offset,
    },
  };
}

/** The strides with which an operand broadcasts to a shape of this rank. */
export function broadcastStrides(shape: Shape, rank: number): number[] {
  const padded = [...Array(Math.max(0, rank - shape.length)).fill(1), ...shape].slice(-rank);
  return stridesOf(padded).map((stride, axis) => (padded[axis] === 1 ? 0 : stride));
}

/** `fn name_for(i)`: the operand's element that goes with element i of `whole`. */
export function broadcast(name: string, operand: Tensor, whole: Shape, shape = operand.shape): Fragment {
  const at = operand.single ? undefined : walk(`${name}_at`, whole, broadcastStrides(shape, whole.length));
  const code = `fn ${name}_for(i: u32) -> ${valueType(operand.dtype)} { return ${name}(${at ? `${name}_at(i)` : 0}); }`;
  return join({ code, reads: { [name]: operand } }, at);
}
