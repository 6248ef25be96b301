import { DTYPES } from "../../../tools/conformance/schema.mjs";
import { sample } from "./samples.mjs";

const SPECIAL = [
  NaN,
  Infinity,
  -Infinity,
  0,
  1,
  -1,
  0.5,
  -0.5,
  2.5,
  -3,
  1e-4,
  20,
  -30,
  80,
  -120,
  12345.678,
  1e20,
];
const HUGE = [
  0n,
  1n,
  -1n,
  7n,
  -9n,
  2n ** 31n,
  -(2n ** 31n) - 1n,
  2n ** 40n + 3n,
  -(2n ** 52n) + 5n,
  2n ** 63n - 1n,
  -(2n ** 63n),
];

const FUNCTIONS =
  `Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Floor HardSigmoid IsInf IsNaN
  LeakyRelu Log Neg Reciprocal Relu Round Selu Sigmoid Sign Sin Sinh Softplus Sqrt Tan Tanh`.split(/\s+/);

const column = (g, values, dtype) => g.input([values.length, 1], { values, dtype });
const row = (g, values, dtype) => g.input([values.length], { values, dtype });
const cast = (g, x, dtype) => g.op("Cast", [x], { to: DTYPES[dtype].number });

export const ELEMENTWISE_SAMPLES = {
  "functions of one float, on special values too": sample((g) => {
    const x = g.op("Concat", [row(g, SPECIAL), g.input([300], { range: [-4, 4] })], { axis: 0 });
    return FUNCTIONS.map((type) => g.op(type, [x]));
  }),
  "gated activations": sample((g) => {
    const x = g.input([3, 101], { range: [-12, 12] });
    return [
      ...["Gelu", "Mish", "Swish", "HardSwish"].map((type) => g.op(type, [x])),
      g.op("Gelu", [x], { approximate: "tanh" }),
    ];
  }),
  "functions of two floats, on all pairs of special values": sample((g) => {
    const pair = [column(g, SPECIAL), row(g, SPECIAL.slice(0, -3))];
    const types = ["Add", "Sub", "Mul", "Div", "Max", "Min", "Less", "GreaterOrEqual", "Equal"];
    return [...types.map((type) => g.op(type, pair)), g.op("Mod", pair, { fmod: 1 })];
  }),
  powers: sample((g) =>
    g.op("Pow", [
      column(g, [NaN, Infinity, 0, 1, -1, 0.3, -2.5, 7]),
      row(g, [0, 1, 2, 3, -1, -2, 0.5, -1.5, 21]),
    ]),
  ),
  "whole quotients, roots and powers are exact": sample((g) => {
    const counts = row(
      g,
      Array.from({ length: 200 }, (_, index) => index + 1),
    );
    const whole = (x) => cast(g, x, "int64");
    return [
      whole(g.op("Div", [g.op("Mul", [counts, column(g, [1, 3, 41, 1000])]), counts])),
      whole(g.op("Sqrt", [g.op("Mul", [counts, counts])])),
      whole(g.op("Pow", [column(g, [2, -2]), row(g, [15, 17, 20, 31, 40])])),
    ];
  }),
  "integers keep all 64 bits": sample((g) => {
    const pair = [column(g, HUGE, "int64"), row(g, HUGE.slice(1), "int64")];
    const types = ["Add", "Sub", "Mul", "Div", "Mod", "Max", "Less", "Equal", "BitwiseXor"];
    return [
      ...types.map((type) => g.op(type, pair)),
      g.op("Abs", [pair[0]]),
      cast(g, pair[0], "float32"),
      cast(g, pair[0], "int32"),
    ];
  }),
  "narrow integers wrap, and share words": sample((g) =>
    ["int8", "uint8", "int16"].flatMap((dtype) => {
      const pair = [g.input([3, 7], { dtype }), g.input([7], { dtype })];
      return [g.op("Mul", pair), g.op("Greater", pair)];
    }),
  ),
  "casts round and saturate": sample((g) => {
    const x = row(g, [...SPECIAL, 65519, 65520, 3e-8, 6e-5, 1 + 2 ** -11, 1 + 3 * 2 ** -11, -7e9]);
    const half = g.input([999], { dtype: "float16", range: [0, 0x7c01] });
    return [
      ...["float16", "bfloat16", "int64", "bool"].map((dtype) => cast(g, x, dtype)),
      cast(g, half, "float32"),
    ];
  }),
  "a chain broadcasts its operands": sample(
    (g) => {
      const x = g.op("Mul", [g.input(["n", 3, 5, 7]), g.constant([3, 1, 1])]);
      const y = g.op("Sigmoid", [g.op("Add", [x, g.input(["n", 1, 5, 1])])]);
      return g.op("Where", [
        g.input([7], { dtype: "bool" }),
        g.op("Sub", [y, g.scalar(0.25)]),
        g.input([5, 7]),
      ]);
    },
    [{ n: 2 }, { n: 0 }, { n: 9 }, { n: 1 }],
  ),
  "a sum of many": sample((g) =>
    g.op(
      "Sum",
      Array.from({ length: 20 }, () => g.input([70])),
    ),
  ),
};
