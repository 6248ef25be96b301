// Which values every backend must compute exactly.
//
// A value's grid says that its elements are multiples of `step`, a power of two, and at most `bound` in magnitude.
// While float32 holds all of those, no order of summing and no fusion can round, so the value must match bit for
// bit. Only such values may reach a comparison, a rounding, a sort or a cast.

const FLOAT32_STEPS = 2 ** 24;

export const wholeUpTo = (bound) => ({ bound, step: 1 });

export function gridOfNumbers(numbers) {
  let [bound, step] = [0, 1];
  for (const number of numbers) {
    bound = Math.max(bound, Math.abs(Number(number)));
    if (bound === Infinity) return undefined;
    while (Number(number) % step !== 0) step /= 2;
  }
  return representable({ bound, step });
}

export const representable = (grid) => (grid.bound / grid.step <= FLOAT32_STEPS ? grid : undefined);
const finest = (grids) => Math.min(...grids.map(({ step }) => step));

export const anyOf = (...grids) => ({
  bound: Math.max(...grids.map(({ bound }) => bound)),
  step: finest(grids),
});
const sumOf = (...grids) => ({
  bound: grids.reduce((total, { bound }) => total + bound, 0),
  step: finest(grids),
});
const productOf = (a, b) => ({ bound: a.bound * b.bound, step: a.step * b.step });
const rounded = ({ bound }) => wholeUpTo(Math.ceil(bound));

/** Each row has operators, the positions of the inputs whose elements count or null for all, and the result's grid. */
const ROWS = [
  [
    `Identity Reshape Flatten Squeeze Unsqueeze Transpose Slice Split Expand Tile Gather GatherElements
     Trilu DepthToSpace Relu Abs Neg MaxPool GlobalMaxPool ReduceMax ReduceMin TopK`,
    [0],
    anyOf,
  ],
  ["Concat Max Min Clip", null, anyOf],
  ["Pad ScatterElements", [0, 2], anyOf],
  ["Where", [1, 2], anyOf],
  ["Add Sub Sum", null, sumOf],
  ["Mul", null, productOf],
  ["Mod", null, (a, b) => ({ bound: b.bound, step: finest([a, b]) })],
  ["Floor Ceil Round Sign", [0], rounded],
];
const RULES = new Map(ROWS.flatMap(([types, ...rule]) => types.split(/\s+/).map((type) => [type, rule])));

/** The grid of an operator's result, if it has one. Each of its elements is a sum of `terms` terms. */
export function gridOfResult({ type, inputs, terms }, dtype) {
  if (dtype === "bool") return wholeUpTo(1);
  // These wrap.
  if (dtype.endsWith("int8")) return wholeUpTo(255);
  const [positions, combine] = RULES.get(type) ?? ruleOf(type, terms, dtype) ?? [];
  const grids = (positions?.map((at) => inputs[at]) ?? inputs).filter(Boolean).map(({ grid }) => grid);
  return combine && grids.every(Boolean) ? representable(combine(...grids)) : undefined;
}

function ruleOf(type, terms, dtype) {
  const repeated = (grid) => productOf(grid, wholeUpTo(terms));
  if (["ReduceSum", "ReduceL1", "CumSum"].includes(type)) return [[0], repeated];
  if (["Conv", "ConvTranspose", "MatMul", "Gemm"].includes(type))
    return [null, (x, weights, ...bias) => sumOf(repeated(productOf(x, weights)), ...bias)];
  if (type === "DequantizeLinear") return [[0, 1], (_, scale) => productOf(wholeUpTo(255), scale)];
  if (type === "Cast" && dtype.startsWith("float"))
    return [[0], ({ bound, step }) => ({ bound: bound * (dtype === "float16" ? 1 + 2 ** -11 : 1), step })];
  if (type === "Cast" || (type === "Div" && dtype !== "float32")) return [[0], rounded];
  return undefined;
}
