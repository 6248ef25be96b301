// The graphs of the files in `fused`. A file leaves out attributes at their defaults, so those are part of the format:
// each recipe uses its operator once with few attributes and inputs, and once with many.
import { tensor } from "firecrest";

const CLAMP = { min: -0.75, max: 1.25 };
const WINDOW = { strides: [2, 1], pads: [1, 0, 0, 1], dilations: [1, 2] };
/** LeakyRelu(x * 3, 0.25) + x */
const CHAIN = { operators: ["Mul", "LeakyRelu", "Add"], sources: [0, 1, 3, 2, 4, 0], scalars: [3, 0.25] };

const image = (type) => (type.endsWith("Nhwc") ? [1, 3, 4, 2] : [1, 2, 3, 4]);

/** `operands` are the input and the weights. The residual has the shape of the result. */
function withBiasAndResidual({ graph, input, constant }, type, operands, filters, attributes) {
  const { shape } = graph.add(type, operands, attributes);
  return graph.add(type, [...operands, constant([filters]), input(shape)], { ...attributes, ...CLAMP });
}

const convolution = (type, required) => (g) => {
  const x = g.input(image(type));
  const own = type.includes("Transpose") ? { output_padding: [1, 0] } : {};
  const attributes = { ...WINDOW, ...own, ...required, group: 2 };
  return [
    withBiasAndResidual(g, type, [x, g.constant([2, 1, 2, 2])], 2, attributes),
    g.graph.add(type, [x, g.constant([2, 2, 2, 2])], required),
  ];
};

const linear = (type, required) => (g) => {
  const x = g.input([2, 3]);
  return [
    withBiasAndResidual(g, type, [x, g.constant([4, 3])], 4, { ...required, transposed: 1 }),
    g.graph.add(type, [x, g.constant([3, 4])], required),
  ];
};

const pool =
  (type, own) =>
  ({ graph, input }) => {
    const x = input(image(type));
    const window = { kernel_shape: [2, 3], strides: [2, 2], pads: [0, 1, 0, 1] };
    return [graph.add(type, [x], window), graph.add(type, [x], { ...window, ceil_mode: 1, ...own })];
  };

const scalar = (value, dtype = "uint8") => tensor([value], [], dtype);

const quantizedLayer =
  (type, xShape, wShape, attributes) =>
  ({ graph, input, constant }) => {
    const operands = [input(xShape, "uint8"), constant(wShape, "int8")];
    const scales = [tensor(2 ** -6), tensor([2 ** -7, 2 ** -6])];
    const result = [constant([2], "int32"), tensor(2 ** -5), scalar(100)];
    return [
      graph.add(type, [...operands, null, null, ...scales, constant([2])]),
      graph.add(type, [...operands, scalar(120), scalar(3, "int8"), ...scales, ...result], {
        ...attributes,
        ...CLAMP,
      }),
    ];
  };

/** The past has 3 tokens and 2 heads of size 8. ONNX cannot hold the operator, so the oracle gets its namesake. */
const appending =
  (type, namesake, operandsOf) =>
  ({ graph, input, constant, isStandard }) => {
    const turn = (perm) => (value) => (isStandard ? graph.add("Transpose", [value], { perm }) : value);
    const past = [input([3, 1, 2, 8]), input([3, 1, 2, 8])].map(turn([1, 2, 0, 3]));
    const tokens = (heads) => input([1, 1, 8 * heads]);
    const [operands, ...variants] = operandsOf({ tokens, past, constant });
    return variants.flatMap((attributes) => {
      const op = graph.addOperator(isStandard ? namesake : type, operands, attributes, { outputs: 3 });
      return [op.outputs[0], ...op.outputs.slice(1, 3).map(turn([2, 0, 1, 3]))];
    });
  };

const quantizedConvolution = (type) => quantizedLayer(type, image(type), [2, 2, 2, 2], WINDOW);

export const RECIPES = {
  ActivatedConvNhwc: convolution("ActivatedConvNhwc", CHAIN),
  ActivatedLinear: linear("ActivatedLinear", CHAIN),
  AppendingAttention: appending("AppendingAttention", "Attention", ({ tokens, past, constant }) => [
    [tokens(4), tokens(2), tokens(2), constant([1, 4]), ...past],
    { q_num_heads: 4, kv_num_heads: 2 },
    { q_num_heads: 4, kv_num_heads: 2, scale: 0.5, softcap: 2 },
  ]),
  AppendingGroupQueryAttention: appending(
    "AppendingGroupQueryAttention",
    "com.microsoft.GroupQueryAttention",
    ({ tokens, past }) => [
      [tokens(4), tokens(2), tokens(2), ...past, tensor([3], [1], "int32"), scalar(4, "int32")],
      { num_heads: 4, kv_num_heads: 2 },
      { num_heads: 4, kv_num_heads: 2, scale: 0.5, softcap: 2, local_window_size: 2, smooth_softmax: 1 },
    ],
  ),
  AppendingMultiHeadAttention: appending(
    "AppendingMultiHeadAttention",
    "com.microsoft.MultiHeadAttention",
    ({ tokens, past, constant }) => [
      [tokens(2), tokens(2), tokens(2), constant([48]), tensor([1, 0, 1, 1], [1, 4], "int32"), null, ...past],
      { num_heads: 2 },
      { num_heads: 2, scale: 0.5, mask_filter_value: -1 },
    ],
  ),
  AveragePoolNhwc: pool("AveragePoolNhwc", { count_include_pad: 1 }),
  ConvNhwc: convolution("ConvNhwc"),
  ConvTransposeNhwc: convolution("ConvTransposeNhwc"),
  FormulaChain: ({ graph, input }) => [
    graph.add("FormulaChain", [input([2, 3])], CHAIN),
    graph.add("FormulaChain", [input([2, 3]), input([3])], {
      operators: ["Sub", "Sigmoid", "Div"],
      sources: [0, 1, 3, 4, 2],
      scalars: [4],
    }),
  ],
  FusedConv: convolution("FusedConv"),
  FusedConvTranspose: convolution("FusedConvTranspose"),
  Linear: linear("Linear"),
  Lookup: ({ graph, input, constant }) =>
    ["uint8", "int8"].map((dtype) => graph.add("Lookup", [input([12], dtype), constant([256], dtype)])),
  MaxPoolNhwc: pool("MaxPoolNhwc", { dilations: [2, 1], strides: [1, 2] }),
  QuantizedAdd: ({ graph, input }) => {
    const terms = [input([12], "uint8"), input([12], "int8")];
    const [a, b, y] = [2 ** -7, 2 ** -6, 2 ** -5].map((scale) => tensor(scale));
    return [
      graph.add("QuantizedAdd", [...terms, a, null, b, null, y, scalar(-5, "int8")]),
      graph.add("QuantizedAdd", [...terms, a, scalar(120), b, scalar(3, "int8"), y, scalar(100)], CLAMP),
    ];
  },
  QuantizedConv: quantizedConvolution("QuantizedConv"),
  QuantizedConvNhwc: quantizedConvolution("QuantizedConvNhwc"),
  QuantizedMatMul: quantizedLayer("QuantizedMatMul", [5, 3], [3, 2]),
  RotateHalves: ({ graph, input }) => [
    graph.add("RotateHalves", [input([1, 2, 2, 4]), input([1, 1, 2, 4]), input([1, 1, 2, 4])]),
  ],
  StridedAttention: ({ graph, input }) => {
    const orders = (q_order, k_order, v_order, y_order) => ({ q_order, k_order, v_order, y_order });
    const plain = [0, 1, 2, 3];
    const mask = input([2, 3], "bool");
    const operands = [input([1, 1, 2, 2]), input([1, 1, 3, 2]), input([1, 1, 3, 2]), mask];
    const turned = [input([1, 2, 4, 2]), input([3, 1, 2, 2]), input([1, 2, 3, 2]), input([3]), mask];
    return [
      graph.add("StridedAttention", operands, orders(plain, plain, plain, plain)),
      graph.add("StridedAttention", turned, {
        ...orders([0, 2, 1, 3], [1, 2, 0, 3], plain, [1, 2, 0, 3]),
        scale: 0.5,
        repeats: 2,
        fill: -Infinity,
        fills_where_set: 1,
        zeroes_nan: 1,
      }),
    ];
  },
};
