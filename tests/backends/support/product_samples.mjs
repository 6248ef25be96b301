import { real, sample } from "./samples.mjs";

const ROWS = [{ n: 37 }, { n: 1 }, { n: 0 }, { n: 4 }, { n: 70 }];
const SMALL = { range: [-0.3, 0.3] };

const each = (name, table, build, sizes) =>
  Object.fromEntries(
    table.map((row) => [`${name} ${JSON.stringify(row)}`, sample((g) => build(g, ...row), sizes)]),
  );

/** With constant weights, a bias and a clamp, and again with weights that are fed. */
function convolutions(type) {
  return (g, image, weights, attributes = {}) => {
    const x = g.input(image);
    const filters = type === "Conv" ? weights[0] : weights[1] * (attributes.group ?? 1);
    const y = g.op(type, [x, g.constant(weights, SMALL), g.constant([filters])], attributes);
    const fed = g.op(type, [x, g.input(weights, SMALL)], attributes);
    return g.op("Relu", [g.op("Add", [y, fed])]);
  };
}

const scale = (g, shape = []) => g.constant(shape, { values: [2 ** -6, 2 ** -7, 3 * 2 ** -8] });
const bytes = { dtype: "uint8" };

export const PRODUCT_SAMPLES = {
  ...each(
    "a layer of depth and width",
    [
      [64, 128],
      [33, 7],
      [130, 68],
      [1, 1],
    ],
    (g, depth, width) => {
      const y = g.op("Add", [
        g.op("MatMul", [g.input([1, "n", depth]), g.constant([depth, width], SMALL)]),
        g.constant([width]),
      ]);
      return g.op("Clip", [g.op("Add", [y, g.input([1, "n", width])]), g.scalar(-1), g.scalar(1.5)]);
    },
    ROWS,
  ),
  ...each(
    "weights that fit 16 bits:",
    [
      [[0.5, -3, 2 ** -60, 2 ** 5]],
      [[1 + 2 ** -10, -(2 ** -24), 3 * 2 ** -16, 0, -2.5]],
      [[1 + 2 ** -10, 2 ** -25]],
    ],
    (g, values) =>
      g.op("Mul", [
        g.op("MatMul", [g.input(["n", 1]), g.constant([1, 90], { values })]),
        g.input([], { values: [2 ** 26] }),
      ]),
    ROWS,
  ),
  "layers with their activations": sample((g) => {
    const layer = () => g.op("MatMul", [g.input(["n", 12]), g.constant([12, 9])]);
    const convolution = (group) =>
      g.op("Conv", [g.input([1, 8, 5, 5]), g.constant([8, 8 / group, 3, 3])], { group });
    const shared = layer();
    return [
      g.op("Gelu", [layer()], { approximate: "tanh" }),
      g.op("Neg", [g.op("LeakyRelu", [layer()], { alpha: 0.3 })]),
      g.op("HardSwish", [convolution(1)]),
      g.op("HardSigmoid", [convolution(8)], { alpha: 0.1 }),
      [g.op("Tanh", [shared]), shared],
    ];
  }, ROWS),
  "a float16 model": sample((g) => {
    const half = { dtype: "float16" };
    return g.op("Tanh", [g.op("MatMul", [g.input([5, 3], half), g.constant([3, 33], half)])]);
  }),
  ...each(
    "a product of fed operands",
    [
      [
        [2, 1, "n", 8],
        [3, 8, 12],
      ],
      [
        [2, 5, "n"],
        [2, "n", 6],
      ],
      [["n"], [3, "n", 4]],
      [[2, 3, "n"], ["n"]],
    ],
    (g, a, b) => g.op("MatMul", [g.input(a), g.input(b)]),
    ROWS,
  ),
  Gemm: sample((g) => {
    const attributes = { transA: 1, transB: 1, alpha: 0.5, beta: real(2) };
    return [g.input([9, 6]), g.constant([9, 6])].map((b) =>
      g.op("Gemm", [g.input([6, "n"]), b, g.input(["n", 1])], attributes),
    );
  }, ROWS),
  ...each(
    "Conv",
    [
      [[2, 8, 9, 7], [12, 8, 3, 3], { pads: [1, 1, 1, 1] }],
      [[1, 3, 17, 15], [70, 3, 5, 5], { strides: [2, 2], auto_pad: "SAME_LOWER" }],
      [
        [1, 40, 6, 6],
        [9, 40, 1, 1],
      ],
      [
        [1, 16, 1, 1],
        [8, 16, 1, 1],
      ],
      [[1, 8, 7, 7], [8, 8, 1, 1], { strides: [2, 2] }],
      [[2, 12, 8, 8], [6, 4, 3, 2], { group: 3, dilations: [2, 1], pads: [0, 1, 2, 0] }],
      [[2, 8, 9, 9], [8, 1, 3, 3], { group: 8, pads: [1, 1, 1, 1], strides: [2, 1] }],
      [[1, 5, 9, 9], [10, 1, 5, 5], { group: 5, pads: [2, 2, 2, 2] }],
      [[2, 4, 30], [6, 4, 5], { dilations: [3] }],
      [[1, 2, 4, 5, 6], [3, 2, 2, 3, 2], { pads: [1, 0, 1, 0, 1, 1] }],
    ],
    convolutions("Conv"),
  ),
  ...each(
    "ConvTranspose",
    [
      [[2, 8, 5, 4], [8, 4, 4, 4], { strides: [2, 2], pads: [1, 1, 1, 1] }],
      [[1, 6, 4, 4], [6, 5, 3, 2], { strides: [2, 3], group: 2, output_padding: [1, 1], pads: [1, 0, 0, 1] }],
      [[1, 3, 5, 5], [3, 2, 3, 3], { strides: [2, 1], dilations: [2, 2] }],
      [[1, 4, 9], [4, 3, 16], { strides: [8], pads: [4, 4] }],
      [[1, 4, 3, 3], [4, 4, 1, 1], { output_padding: [0, 0] }],
    ],
    convolutions("ConvTranspose"),
  ),
  ...each(
    "block weights of bits, depth, width and zero points",
    [
      [4, 64, 24, false],
      [4, 90, 7, true],
      [8, 48, 20, true],
      [2, 96, 8, true],
    ],
    (g, bits, K, N, hasZeroPoints) => {
      const blocks = Math.ceil(K / 32);
      const weights = [
        g.constant([N, blocks, 4 * bits], bytes),
        g.constant([N * blocks], { range: [0, 2 ** -bits] }),
      ];
      const zeros = hasZeroPoints ? g.constant([N * Math.ceil((blocks * bits) / 8)], bytes) : "";
      return g.op("ms.MatMulNBits", [g.input(["n", K]), ...weights, zeros, "", g.constant([N])], {
        K,
        N,
        bits,
        block_size: 32,
      });
    },
    ROWS,
  ),
  "rows of a 4-bit table": sample((g) => {
    const operands = [
      g.constant([20, 24], bytes),
      g.input([7], { dtype: "int64", range: [-24, 24] }),
      g.constant([20, 3]),
      g.constant([20, 2], bytes),
    ];
    return g.op("ms.GatherBlockQuantized", operands, { block_size: 16 });
  }),
  ...each(
    "8-bit products of depth and width",
    [
      [32, 16],
      [19, 5],
    ],
    (g, depth, width) => {
      const x = g.input(["n", depth], bytes);
      const w = g.constant([depth, width], { dtype: "int8" });
      const zeros = [g.scalar(120, "uint8"), g.constant([width], { dtype: "int8", range: [-3, 3] })];
      const result = [g.scalar(0.25), g.scalar(100, "uint8")];
      return [
        g.op("MatMulInteger", [x, w, ...zeros]),
        g.op("QLinearMatMul", [x, scale(g), zeros[0], w, scale(g, [width]), zeros[1], ...result]),
      ];
    },
    ROWS,
  ),
  ...each(
    "8-bit convolutions of channels, filters and groups",
    [
      [8, 12, 1],
      [3, 5, 1],
      [6, 6, 6],
    ],
    (g, channels, filters, group) => {
      const w = g.constant([filters, channels / group, 3, 3], { dtype: "int8" });
      const x = [g.input([1, channels, 7, 6], bytes), scale(g), g.scalar(131, "uint8")];
      const rest = [
        scale(g, [filters]),
        g.scalar(0, "int8"),
        g.scalar(0.25),
        g.scalar(90, "uint8"),
        g.constant([filters], { dtype: "int32" }),
      ];
      return g.op("QLinearConv", [...x, w, ...rest], { group, pads: [1, 1, 1, 1] });
    },
  ),
  "quantising and dequantising": sample((g) => {
    const x = g.input([3, 5, 7], { range: [-3, 3] });
    const byAxis = [scale(g, [5]), g.constant([5], { dtype: "int8", range: [-9, 9] })];
    return [
      g.op("QuantizeLinear", [x, ...byAxis]),
      g.op("DequantizeLinear", [g.input([3, 5, 7], { dtype: "int8" }), ...byAxis]),
      g.op("QuantizeLinear", [x, g.input([3, 5, 2], { values: [0.25, 0.5] })], { axis: 2, block_size: 4 }),
      g.op("DynamicQuantizeLinear", [x], {}, 3),
    ];
  }),
};
