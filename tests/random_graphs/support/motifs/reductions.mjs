// Norms, softmax, reductions and searches.
import { real } from "../../../backends/support/samples.mjs";
import { wholeUpTo } from "../grids.mjs";
import { axesOf, least, most, product } from "../sizes.mjs";
import { hasAxes, isExact, isFixed, isFloat, isInteger, isNeverEmpty, perhaps, reduce } from "./operands.mjs";

/** A norm magnifies errors by up to 1 / sqrt(epsilon). These keep that to 2, and show if an epsilon gets lost. */
const EPSILONS = [0.25, 0.5, 1];

const filledAxes = (x) => axesOf(x.shape).filter((axis) => isNeverEmpty(x.shape[axis]));
const hasFilledAxis = (x) => filledAxes(x).length > 0;
const endsFilled = (x) => isFloat(x) && hasAxes(x) && isNeverEmpty(x.shape.at(-1));
const unit = (g, shape) => g.parameter(shape, "float32", { range: [-1, 1] });

function trailingAxes(g, x) {
  const takesTwo = x.shape.length > 1 && isNeverEmpty(x.shape.at(-2)) && g.chance(0.25);
  return axesOf(x.shape).slice(takesTwo ? -2 : -1);
}

function spelledNorm(g, x) {
  const axes = g.chance(0.85) ? trailingAxes(g, x) : [g.pick(filledAxes(x))];
  const centre = () => g.op("Sub", [x, reduce(g, "ReduceMean", x, axes)]);
  const centred = g.chance(0.6) ? centre() : x;
  const base = centred !== x && g.chance(0.3) ? centre() : centred;
  const squares = g.flag() ? g.op("Pow", [base, g.scalar(2)]) : g.op("Mul", [base, base]);
  const variance = g.commuted("Add", reduce(g, "ReduceMean", squares, axes), g.scalar(g.pick(EPSILONS)));
  const root = g.op("Sqrt", [variance]);
  const inverse = () => (g.flag() ? g.op("Reciprocal", [root]) : g.op("Div", [g.scalar(1), root]));
  const normed = g.flag() ? g.op("Div", [centred, root]) : g.commuted("Mul", centred, inverse());
  const affine = (type) => (_, value) => g.commuted(type, value, unit(g, x.shape.slice(axes[0])));
  return perhaps(g, normed, [
    [0.7, affine("Mul")],
    [0.6, affine("Add")],
  ]);
}

function normOperator(g, x) {
  const [axis] = trailingAxes(g, x);
  const shape = x.shape.slice(axis);
  const type = g.pick(["LayerNormalization", "RMSNormalization"]);
  const bias = type === "LayerNormalization" && g.flag() ? [unit(g, shape)] : [];
  const attributes = { axis: g.spell(axis, x), epsilon: real(g.pick(EPSILONS)) };
  return g.op(type, [x, unit(g, shape), ...bias], attributes, { terms: most(product(shape)) });
}

function channelNorm(g, x) {
  const channels = x.shape[1];
  const inputs = [x, unit(g, [channels]), unit(g, [channels])];
  const epsilon = real(g.pick(EPSILONS));
  const result = { shape: x.shape, terms: most(product(x.shape.slice(1))) };
  if (g.flag()) return g.op("InstanceNormalization", inputs, { epsilon }, result);
  const num_groups = g.pick([1, 2, 3, 4].filter((count) => channels % count === 0));
  return g.op("GroupNormalization", inputs, { epsilon, num_groups }, result);
}

function softmax(g, x) {
  return g.op(g.pick(["Softmax", "Softmax", "LogSoftmax"]), [x], {
    axis: g.spell(g.pick(axesOf(x.shape)), x),
  });
}

function reduction(g, x) {
  // Only sums have a finite result for no elements.
  const isSum = !hasFilledAxis(x) || g.chance(0.3);
  const others = [
    "ReduceMax",
    "ReduceMin",
    ...(isFloat(x) ? ["ReduceMean", "ReduceMean", "ReduceLogSumExp"] : []),
  ];
  const axes = g.shuffled(isSum ? axesOf(x.shape) : filledAxes(x)).slice(0, g.pick([1, 1, 2, 3]));
  if (!isSum) return reduce(g, g.pick(others), x, axes, g.flag());
  const total = reduce(g, g.pick(["ReduceSum", "ReduceSum", "ReduceL1"]), x, axes, g.flag());
  return shrunk(g, total, product(axes.map((axis) => x.shape[axis])));
}

/** Brings a sum of floats back to the size of its terms. */
function shrunk(g, total, terms) {
  return isFloat(total)
    ? g.op("Mul", [total, g.scalar(2 ** -Math.floor(Math.log2(most(terms) || 1)))])
    : total;
}

function runningSum(g, x) {
  const axis = g.pick(axesOf(x.shape));
  const inputs = [x, g.scalar(g.spell(axis, x), "int64")];
  const attributes = { exclusive: g.flag(), reverse: g.flag() };
  return shrunk(g, g.op("CumSum", inputs, attributes, { terms: most(x.shape[axis]) }), x.shape[axis]);
}

function search(g, x) {
  const axis = g.pick(filledAxes(x));
  const positions = { dtype: "int64", grid: wholeUpTo(most(x.shape[axis])) };
  if (g.chance(0.7)) {
    const attributes = { axis: g.spell(axis, x), keepdims: g.flag(), select_last_index: g.flag() };
    const shape = x.shape.toSpliced(axis, 1, ...(attributes.keepdims ? [1] : []));
    return g.op(g.pick(["ArgMax", "ArgMin"]), [x], attributes, { ...positions, shape });
  }
  const count = g.int(1, Math.min(least(x.shape[axis]), 5));
  const shape = x.shape.with(axis, count);
  const node = { type: "TopK", inputs: [x, g.ints([count])], attributes: { axis, largest: g.flag() } };
  return g.pick(g.node(node, [{ shape }, { ...positions, shape }]));
}

const isNumbers = (x) => hasAxes(x) && (isFloat(x) || (isInteger(x) && isExact(x)));
const hasChannels = (x) =>
  isFloat(x) && x.shape.length > 2 && isFixed(x.shape[1]) && x.shape.slice(2).every(isNeverEmpty);

export const REDUCTION_MOTIFS = [
  { weight: 4, accepts: endsFilled, build: spelledNorm },
  { weight: 1.5, accepts: endsFilled, build: normOperator },
  { weight: 1.5, accepts: hasChannels, build: channelNorm },
  { weight: 2, accepts: (x) => isFloat(x) && hasAxes(x), build: softmax },
  { weight: 3, accepts: isNumbers, build: reduction },
  { weight: 0.7, accepts: isNumbers, build: runningSum },
  { weight: 2, accepts: (x) => isNumbers(x) && isExact(x) && hasFilledAxis(x), build: search },
];
