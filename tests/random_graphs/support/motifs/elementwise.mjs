// Chains of elementwise operators, the spellings of activations, and what the algebraic rules look for.
import { real } from "../../../backends/support/samples.mjs";
import { fits } from "../builder.mjs";
import { axesOf } from "../sizes.mjs";
import { isExact, isFloat, isInteger, partner, toFloat } from "./operands.mjs";

const GENTLE = "Relu Abs Neg Sigmoid Tanh Erf Softplus HardSwish HardSigmoid Gelu Elu Mish Sin Cos".split(
  " ",
);
const COMPARISONS = ["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"];

const times = (g, x, number) => g.commuted("Mul", x, g.scalar(number));
const plus = (g, x, number) => g.commuted("Add", x, g.scalar(number));
const over = (g, x, number) => (g.flag() ? g.op("Div", [x, g.scalar(number)]) : times(g, x, 1 / number));
const clip = (g, x, low, high) => g.op("Clip", [x, g.scalar(low), g.scalar(high)]);

/** At least 1/2, and so far from the poles of quotients, roots and logarithms. */
const positive = (g, x) => (g.flag() ? plus(g, g.op("Abs", [x]), 0.5) : g.commuted("Max", x, g.scalar(0.5)));

/** Mostly the number, and sometimes one that a pattern must not take for it. */
const nearly = (g, number) => (g.chance(0.9) ? number : number * 1.25);

export function clamp(g, x) {
  if (g.flag()) return g.op("Relu", [x]);
  const [low, high] = [g.pick([-1, 0, 0, 0.5]), g.pick([0.25, 1, 6])].map((bound) => g.scalar(bound));
  if (g.chance(0.3)) return g.commuted("Min", g.commuted("Max", x, low), high);
  return g.op("Clip", [x, g.chance(0.8) ? low : null, g.chance(0.8) ? high : null]);
}

function gelu(g, x) {
  const cube = () => (g.flag() ? g.op("Pow", [x, g.scalar(3)]) : g.commuted("Mul", g.op("Mul", [x, x]), x));
  const cubic = () => g.commuted("Add", x, times(g, cube(), nearly(g, 0.044715)));
  const curve = g.flag()
    ? g.op("Erf", [over(g, x, nearly(g, Math.SQRT2))])
    : g.op("Tanh", [times(g, cubic(), Math.sqrt(2 / Math.PI))]);
  const [a, b, c] = g.shuffled([x, plus(g, curve, nearly(g, 1)), g.scalar(nearly(g, 0.5))]);
  return g.commuted("Mul", g.op("Mul", [a, b]), c);
}

const ramp = (g, x) => clip(g, plus(g, x, nearly(g, 3)), 0, nearly(g, 6));

const ACTIVATIONS = [
  gelu,
  gelu,
  (g, x) => g.commuted("Mul", x, g.op("Sigmoid", [g.flag() ? x : times(g, x, 1.702)])),
  (g, x) => over(g, g.commuted("Mul", x, ramp(g, x)), 6),
  (g, x) => over(g, ramp(g, x), 6),
  (g, x) => g.commuted("Mul", x, g.op("HardSigmoid", [x], { alpha: nearly(g, 1 / 6) })),
  (g, x) => g.op("LeakyRelu", [x], { alpha: real(g.pick([0.1, -0.5])) }),
  (g, x) => g.op(g.pick(GENTLE), [x]),
];

export const activation = (g, x) => g.pick(ACTIVATIONS)(g, x);

const binary = (types) => (g, x) => g.commuted(g.pick(types), x, partner(g, x));

const FLOAT_LINKS = [
  ...Array(5).fill(binary(["Add", "Add", "Sub", "Mul", "Max", "Min"])),
  clamp,
  (g, x) => g.op(g.pick(GENTLE), [x]),
  (g, x) => g.op(g.pick(["Sum", "Max", "Mean"]), g.shuffled([x, partner(g, x), partner(g, x)])),
  (g, x) => g.op("Div", [x, positive(g, partner(g, x))]),
  (g, x) => g.op(g.pick(["Sqrt", "Log", "Reciprocal"]), [positive(g, x)]),
  (g, x) => g.op("Exp", [g.commuted("Min", x, g.scalar(1))]),
  (g, x) => g.op("PRelu", [x, partner(g, x)]),
  select,
];

const ALGEBRA = [
  (g, x) => g.op(g.pick(["Neg", "Abs", "Relu"]), [g.op(g.pick(["Neg", "Abs", "Relu", "Sigmoid"]), [x])]),
  (g, x) => g.commuted(g.pick(["Add", "Sub"]), x, g.op("Neg", [partner(g, x)])),
  (g, x) => clamp(g, clamp(g, x)),
  (g, x) => g.op("Pow", [clip(g, x, -2, 2), g.scalar(g.pick([1, 2]))]),
  (g, x) => g.op("Div", [x, g.scalar(g.pick([1, 2, -4, 3]))]),
  (g, x) => {
    // A neutral operand of a higher rank still changes the shape.
    const shape = Array(g.int(0, x.shape.length + 1)).fill(1);
    return g.commuted(g.pick(["Add", "Sub", "Mul"]), x, g.listed(shape, "float32", [g.pick([0, -0, 1])]));
  },
];

function select(g, x) {
  const condition = partner(g, x, { dtype: "bool" });
  const sides = g.shuffled([x, partner(g, x)]);
  return g.op(
    "Where",
    [g.chance(0.3) ? g.op("Not", [condition]) : condition, ...sides],
    {},
    { dtype: x.dtype },
  );
}

function compare(g, x) {
  const operands = g.shuffled([x, partner(g, x, { test: isExact })]);
  return g.op(g.pick(COMPARISONS), operands, {}, { dtype: "bool" });
}

const divisor = (g, x) => g.scalar(g.pick([1, 2, 3, -3, 7]), x.dtype);

const INTEGER_LINKS = [
  ...Array(3).fill(binary(["Add", "Sub", "Mul", "Max", "Min"])),
  (g, x) => g.op(g.pick(["Neg", "Abs", "Sign"]), [x]),
  (g, x) => g.op("Div", [x, divisor(g, x)]),
  (g, x) => g.op("Mod", [x, divisor(g, x)], { fmod: g.flag() }),
  (g, x) => g.cast(x, g.pick(["int32", "int64"])),
  (g, x) => g.cast(g.cast(x, g.pick(["int8", "uint8", "bool"])), x.dtype),
  select,
];

const BOOL_LINKS = [binary(["And", "Or", "Xor"]), (g, x) => g.op("Not", [x])];

/** Jumps, which would turn the least rounding error into a large one. */
const DISCONTINUOUS = [
  compare,
  (g, x) => g.op("Where", [g.share(compare(g, x)), x, partner(g, x)], {}, { dtype: x.dtype }),
  (g, x) => g.op(g.pick(["Floor", "Ceil", "Round", "Sign"]), [x]),
  (g, x) => g.cast(x, g.pick(["int32", "int64", "bool"])),
  (g, x) => g.cast(g.cast(clip(g, x, -2, 2), "float16"), "float32"),
];

/** Widens an axis of size 1, or adds one in front. */
function outer(g, x) {
  const axis = g.pick(axesOf(x.shape).filter((at) => x.shape[at] === 1)) ?? -1;
  const shape = [g.size(4), ...x.shape.slice(axis + 1).map(() => 1)];
  return g.commuted(g.pick(["Add", "Sub", "Mul"]), x, g.parameter(shape, x.dtype));
}

function chainOf(links, longest) {
  return (g, x) => Array.from({ length: g.int(1, longest) }).reduce((value) => g.pick(links)(g, value), x);
}

const isNumeric = (x) => isFloat(x) || isInteger(x);
const isByte = (x) => x.dtype.endsWith("int8");

export const ELEMENTWISE_MOTIFS = [
  { weight: 10, accepts: isFloat, build: chainOf(FLOAT_LINKS, 4) },
  { weight: 4, accepts: isFloat, build: activation },
  { weight: 3, accepts: isFloat, build: chainOf(ALGEBRA, 2) },
  { weight: 6, accepts: (x) => isFloat(x) && isExact(x), build: chainOf(DISCONTINUOUS, 1) },
  { weight: 1, accepts: (x) => isNumeric(x) && fits(x.shape, 16), build: outer },
  { weight: 12, accepts: isInteger, build: chainOf(INTEGER_LINKS, 3) },
  { weight: 4, accepts: isInteger, build: compare },
  { weight: 10, accepts: (x) => x.dtype === "bool", build: chainOf(BOOL_LINKS, 3) },
  { weight: 6, accepts: isByte, build: binary(["Add", "Sub", "Mul", "Max", "Min"]) },
  { weight: 10, accepts: (x) => !isFloat(x), build: toFloat },
];
