// Views, copies and shape arithmetic, on every dtype.
import { fits } from "../builder.mjs";
import { wholeUpTo } from "../grids.mjs";
import { axesOf, derive, least, most, product, RUNS, sizeIn, sum } from "../sizes.mjs";
import {
  hasAxes,
  isExact,
  isFixed,
  isFloat,
  isInteger,
  isNeverEmpty,
  joined,
  keptAxes,
  partner,
  reshape,
  scalarOf,
  shapeOf,
  sizeOf,
  toFloat,
  transpose,
  twin,
  unsqueeze,
} from "./operands.mjs";

const FAR = 2 ** 62;

const anyAxis = (g, x) => g.pick(axesOf(x.shape));
const isFilled = (x) => hasAxes(x) && x.shape.every(isNeverEmpty);

function view(g, x) {
  const axis = g.int(0, x.shape.length);
  const size = x.shape[axis];
  if (size === 1)
    return g.op("Squeeze", [x, g.ints([g.spell(axis, x)])], {}, { shape: x.shape.toSpliced(axis, 1) });
  const factor = isFixed(size) && g.pick([2, 3, 4].filter((count) => size % count === 0));
  if (factor && g.flag()) return reshape(g, x, keptAxes(x).toSpliced(axis, 1, factor, size / factor));
  if (axis + 1 < x.shape.length && g.chance(0.7))
    return reshape(g, x, keptAxes(x).toSpliced(axis, 2, [axis, axis + 1]));
  if (g.flag()) return unsqueeze(g, x, axis);
  const shape = [product(x.shape.slice(0, axis)), product(x.shape.slice(axis))];
  return g.op("Flatten", [x], { axis }, { shape });
}

/** A step on a view of x, which could overwrite it, and then x is read again. */
function throughView(g, x) {
  const viewed = view(g, x);
  const changed = g.flag() ? g.op("Neg", [viewed]) : g.commuted("Add", viewed, partner(g, viewed));
  const back = g.op("Reshape", [changed, shapeOf(g, x)], { allowzero: 1 }, { shape: x.shape });
  return g.commuted(g.pick(["Sub", "Max"]), back, x);
}

function permute(g, x) {
  const layouts = [
    [0, 2, 3, 1],
    [0, 3, 1, 2],
  ];
  return transpose(g, x, x.shape.length === 4 && g.flag() ? g.pick(layouts) : g.shuffled(axesOf(x.shape)));
}

function shuffleChannels(g, x) {
  const grouped = reshape(g, x, [[0], 2, x.shape[1] / 2, [2], [3]]);
  return reshape(g, transpose(g, grouped, [0, 2, 1, 3, 4]), [[0], [1, 2], [3], [4]]);
}

function depthToSpace(g, x) {
  const shape = x.shape.map((size, axis) => derive([size], (n) => n * [1, 1 / 4, 2, 2][axis]));
  return g.op("DepthToSpace", [x], { blocksize: 2, mode: g.pick(["DCR", "CRD"]) }, { shape });
}

function slicedLength(size, start, end, step) {
  const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
  const within = (index, lowest) => Math.min(Math.max(index < 0 ? index + size : index, lowest), high);
  return Math.max(0, Math.ceil((within(end, low) - within(start, 0)) / step));
}

function slice(g, x) {
  const axis = anyAxis(g, x);
  const step = g.pick([1, 1, 1, 2, 3, -1, -2]);
  const [start, end] =
    step > 0 ? [g.pick([0, 0, 1, 2, -2]), g.pick([FAR, FAR, -1, 3])] : [g.pick([-1, 2]), g.pick([-FAR, 0])];
  const shape = x.shape.with(
    axis,
    derive([x.shape[axis]], (n) => slicedLength(n, start, end, step)),
  );
  return g.op("Slice", [x, ...[start, end, g.spell(axis, x), step].map((n) => g.ints([n]))], {}, { shape });
}

/** Cuts an axis where arithmetic on its size says. */
function splitByArithmetic(g, x) {
  const axis = anyAxis(g, x);
  const [size, addend, divisor] = [sizeOf(g, x, axis), g.int(0, 1), g.int(2, 3)];
  const cut = g.op("Div", [g.op("Add", [size, g.ints([addend])]), g.ints([divisor])]);
  const first = derive([x.shape[axis]], (n) => Math.floor((n + addend) / divisor));
  const rest = derive([x.shape[axis], first], (n, taken) => n - taken);
  const [head, tail] = [first, rest].map((length) => ({ shape: x.shape.with(axis, length) }));
  if (g.chance(0.4)) return g.op("Slice", [x, cut, size, g.ints([axis])], {}, tail);
  const inputs = [x, joined(g, [cut, g.op("Sub", [size, cut])])];
  return g
    .node({ type: "Split", inputs, attributes: { axis } }, [head, tail])
    .map((part) => g.share(part))[1];
}

function concat(g, x) {
  const axis = anyAxis(g, x);
  const fresh = () => g.parameter(x.shape.with(axis, g.pick([0, 1, 3, g.size(4)])), x.dtype);
  const others = Array.from({ length: g.int(1, 2) }, () => g.pick([() => x, () => twin(g, x), fresh])());
  const inputs = g.shuffled([x, ...others]);
  const shape = x.shape.with(axis, sum(inputs.map((input) => input.shape[axis])));
  return g.op("Concat", inputs, { axis: g.spell(axis, x) }, { shape });
}

function pad(g, x) {
  const axis = anyAxis(g, x);
  const room = least(x.shape[axis]);
  const mode = room > 2 ? g.pick(["constant", "edge", "reflect", "wrap"]) : "constant";
  const widths = [g.int(mode === "constant" && room > 0 ? -1 : 0, 2), g.int(0, 2)];
  const shape = x.shape.with(axis, sum([x.shape[axis], ...widths]));
  const filling = g.flag() ? g.constant([], x.dtype) : null;
  return g.op("Pad", [x, g.ints(widths), filling, g.ints([g.spell(axis, x)])], { mode }, { shape });
}

function repeat(g, x) {
  const axis = anyAxis(g, x);
  const counts = x.shape.map((_, at) => (at === axis ? g.int(1, 3) : 1));
  if (x.shape[axis] === 1)
    return g.op("Expand", [x, g.ints(counts)], {}, { shape: x.shape.with(axis, counts[axis]) });
  return g.op(
    "Tile",
    [x, g.ints(counts)],
    {},
    { shape: x.shape.with(axis, product([x.shape[axis], counts[axis]])) },
  );
}

function expandLike(g, x) {
  return g.op("Expand", [partner(g, x), shapeOf(g, x)], {}, { shape: x.shape });
}

function indices(g, shape, size) {
  return g.parameter(shape, g.pick(["int32", "int64"]), { range: [-least(size), least(size) - 1] });
}

function gather(g, x) {
  const axis = anyAxis(g, x);
  if (g.chance(0.3)) {
    const shape = x.shape.with(axis, g.size(3));
    return g.op("GatherElements", [x, indices(g, shape, x.shape[axis])], { axis }, { shape });
  }
  const picked = g.pick([[], [g.size(3)], [2, g.size(2)]]);
  const shape = x.shape.toSpliced(axis, 1, ...picked);
  return g.op("Gather", [x, indices(g, picked, x.shape[axis])], { axis: g.spell(axis, x) }, { shape });
}

/** With one index along the axis, no two updates meet. */
function scatter(g, x) {
  const axis = anyAxis(g, x);
  const shape = x.shape.with(axis, 1);
  const inputs = [x, indices(g, shape, x.shape[axis]), g.parameter(shape, x.dtype)];
  return g.op("ScatterElements", inputs, { axis }, { shape: x.shape });
}

function embed(g, x) {
  const [rows, width] = [g.int(1, 9), g.channels()];
  const row = g.op("Mod", [x, g.scalar(rows, x.dtype)]);
  return g.op("Gather", [g.constant([rows, width]), row], {}, { shape: [...x.shape, width] });
}

function triangle(g, x) {
  return g.op("Trilu", [x, g.scalar(g.int(-1, 1), "int64")], { upper: g.flag() });
}

/** Sizes, or positions along an axis, enter the data. */
function addSizes(g, x) {
  const axis = anyAxis(g, x);
  const [size, start] = [x.shape[axis], g.int(-1, 1)];
  const end = scalarOf(g, g.share(sizeOf(g, x, axis)));
  const bounds = [
    g.scalar(start, "int64"),
    g.op("Add", [end, g.scalar(start, "int64")]),
    g.scalar(1, "int64"),
  ];
  const positions = () => {
    const range = g.op("Range", bounds, {}, { shape: [size], grid: wholeUpTo(most(size) + 1) });
    return reshape(g, range, [[0], ...x.shape.slice(axis + 1).map(() => 1)]);
  };
  const numbers = g.flag() ? end : positions();
  return g.commuted("Add", x, isFloat(x) ? toFloat(g, numbers) : g.cast(numbers, x.dtype));
}

function zerosLike(g, x) {
  const result = { dtype: "float32", shape: x.shape, grid: wholeUpTo(0) };
  return g.commuted("Max", x, g.op("ConstantOfShape", [shapeOf(g, x)], {}, result));
}

/** The shape comes from a feed, and so the rewrites know only its rank. */
function reshapeByFeed(g, x) {
  const shape = g.shuffled(x.shape);
  const numbers = RUNS.map((run) => shape.map((size) => sizeIn(run, size)));
  return g.op("Reshape", [x, g.fedInput([shape.length], "int64", numbers)], { allowzero: 1 }, { shape });
}

/** A result whose size only the data tells, which ends a segment of the plan. */
function countByData(g, x) {
  const found = g.op("NonZero", [x], {}, { dtype: "int64", shape: null });
  const doubled = g.op("Add", [found, found]);
  return g.op("ReduceSum", [doubled, g.ints([1])], { keepdims: 0 }, { shape: [x.shape.length] });
}

const canGrow = (x) => hasAxes(x) && fits(x.shape, 6);
const isSigned = (x) => isFloat(x) || isInteger(x);
const channelsDivideBy = (count) => (x) =>
  x.shape.length === 4 && isFixed(x.shape[1]) && x.shape[1] % count === 0;

export const MOVEMENT_MOTIFS = [
  { weight: 4, accepts: () => true, build: view },
  { weight: 4, accepts: isSigned, build: throughView },
  { weight: 5, accepts: (x) => x.shape.length > 1, build: permute },
  { weight: 2, accepts: channelsDivideBy(2), build: shuffleChannels },
  { weight: 4, accepts: channelsDivideBy(4), build: depthToSpace },
  { weight: 2, accepts: hasAxes, build: slice },
  { weight: 2, accepts: hasAxes, build: splitByArithmetic },
  { weight: 3, accepts: canGrow, build: concat },
  { weight: 1.5, accepts: canGrow, build: pad },
  { weight: 1, accepts: canGrow, build: repeat },
  { weight: 1, accepts: hasAxes, build: expandLike },
  { weight: 1.5, accepts: (x) => isFilled(x) && canGrow(x), build: gather },
  { weight: 1, accepts: isFilled, build: scatter },
  { weight: 4, accepts: (x) => isInteger(x) && fits(x.shape, 65), build: embed },
  { weight: 0.5, accepts: (x) => x.shape.length > 1, build: triangle },
  { weight: 2, accepts: (x) => hasAxes(x) && isSigned(x), build: addSizes },
  { weight: 0.5, accepts: isFloat, build: zerosLike },
  { weight: 0.7, accepts: hasAxes, build: reshapeByFeed },
  { weight: 0.7, accepts: (x) => hasAxes(x) && isExact(x), build: countByData },
];
