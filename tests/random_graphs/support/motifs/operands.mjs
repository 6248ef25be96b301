// What motifs ask of the value that they start from, and the further operands that they make.

import { wholeUpTo } from "../grids.mjs";
import {
  axesOf,
  broadcastsInto,
  isSameShape,
  isStatic,
  least,
  most,
  product,
  RUNS,
  sizeIn,
} from "../sizes.mjs";

export const isFloat = (x) => x.dtype === "float32";
export const isInteger = (x) => x.dtype === "int32" || x.dtype === "int64";
export const isExact = (x) => x.grid !== undefined;
export const hasAxes = (x) => x.shape.length > 0;
export const isNeverEmpty = (size) => least(size) > 0;
export const isFixed = (size) => isStatic(size) && size > 0;
export const hasTypeOf = (x) => (other) => other.dtype === x.dtype && isSameShape(other.shape, x.shape);

/** Runs each step on the result of the last, where a draw says so. */
export function perhaps(g, x, steps) {
  return steps.reduce((value, [probability, step]) => (g.chance(probability) ? step(g, value) : value), x);
}

/** A shape that broadcasts into the given one. A dynamic axis may be 1 in only some runs. */
export function narrowed(g, shape) {
  const narrow = (size) => {
    if (g.chance(0.4)) return 1;
    return !isStatic(size) && g.chance(0.2) ? RUNS.map((run) => (g.flag() ? 1 : sizeIn(run, size))) : size;
  };
  return shape.slice(g.flag() ? 0 : g.int(0, shape.length)).map(narrow);
}

/** A second operand for x: mostly a value that others read too, which may be x. */
export function partner(g, x, { dtype = x.dtype, test = () => true } = {}) {
  const suits = (other) => other.dtype === dtype && broadcastsInto(other.shape, x.shape) && test(other);
  const shared = g.chance(0.6) && g.find((other) => suits(other) && (other !== x || g.chance(0.3)));
  return shared || g.parameter(narrowed(g, x.shape), dtype);
}

/** Another value of the same dtype and shape. */
export function twin(g, x) {
  return g.find((other) => other !== x && hasTypeOf(x)(other)) ?? g.share(g.input(x.shape, x.dtype));
}

/** The size of one axis as an int64 tensor of shape [1], in one of the spellings that exporters emit. */
export function sizeOf(g, x, axis) {
  if (isStatic(x.shape[axis]) && g.chance(0.7)) return g.ints([x.shape[axis]]);
  const one = { dtype: "int64", shape: [1], grid: wholeUpTo(most(x.shape[axis])) };
  if (g.chance(0.3)) return g.op("Shape", [x], { start: axis, end: axis + 1 }, one);
  const shape = shapeOf(g, x);
  if (g.chance(0.3)) return g.op("Slice", [shape, g.ints([axis]), g.ints([axis + 1])], {}, one);
  const size = g.op("Gather", [shape, g.scalar(g.spell(axis, x), "int64")], {}, { ...one, shape: [] });
  return g.op("Unsqueeze", [size, g.ints([0])], {}, one);
}

export function shapeOf(g, x) {
  const grid = wholeUpTo(Math.max(0, ...x.shape.map(most)));
  return g.op("Shape", [x], {}, { dtype: "int64", shape: [x.shape.length], grid });
}

export const scalarOf = (g, x) => g.op("Squeeze", [x, g.ints([0])], {}, { shape: [] });

export const joined = (g, sizes) => g.op("Concat", sizes, { axis: 0 }, { shape: [sizes.length] });

/** Each part of the new shape is a number, or a list of axes of x whose sizes are multiplied. */
export function reshape(g, x, parts) {
  const shape = parts.map((part) => (isStatic(part) ? part : product(part.map((axis) => x.shape[axis]))));
  const isFilled = shape.every(isNeverEmpty);
  const inferred = g.chance(0.5) ? g.pick(axesOf(shape)) : undefined;
  const sizes = parts.map((part, at) => {
    if (isFilled && at === inferred) return g.ints([-1]);
    if (isStatic(part)) return g.ints([part]);
    if (isFilled && `${part}` === `${at}` && g.flag()) return g.ints([0]);
    return part.map((axis) => sizeOf(g, x, axis)).reduce((a, b) => g.op("Mul", [a, b]));
  });
  return g.op("Reshape", [x, joined(g, sizes)], isFilled ? {} : { allowzero: 1 }, { shape });
}

export const keptAxes = (x) => axesOf(x.shape).map((axis) => [axis]);

export function transpose(g, x, perm) {
  return g.op("Transpose", [x], { perm }, { shape: perm.map((axis) => x.shape[axis]) });
}

export function unsqueeze(g, x, axis) {
  return g.op("Unsqueeze", [x, g.ints([axis])], {}, { shape: x.shape.toSpliced(axis, 0, 1) });
}

export function reduce(g, type, x, axes, keepdims = 1) {
  const shape = x.shape.flatMap((size, axis) => (axes.includes(axis) ? (keepdims ? [1] : []) : [size]));
  const terms = most(product(axes.map((axis) => x.shape[axis])));
  return g.op(type, [x, g.ints(axes.map((axis) => g.spell(axis, x)))], { keepdims }, { shape, terms });
}

export function matmul(g, a, b) {
  const shape = [...a.shape.slice(0, -1), b.shape.at(-1)];
  return g.op("MatMul", [a, b], {}, { shape, terms: most(a.shape.at(-1)) });
}

/** x as a float of about unit size, like all others. */
export function toFloat(g, x) {
  if (x.dtype === "bool" || x.grid?.bound <= 8) return g.cast(x, "float32");
  const whole = isInteger(x) ? x : g.cast(x, "int32");
  return g.cast(g.op("Mod", [whole, g.scalar(5, whole.dtype)], {}, { grid: wholeUpTo(5) }), "float32");
}
