import { sample } from "./samples.mjs";

const LOWEST = -3.4028234663852886e38;
const LENGTHS = [
  { n: 9, keys: 70 },
  { n: 1, keys: 131 },
  { n: 20, keys: 3 },
];

/** As exporters spell it. `mask` takes the scores and gives them back masked. */
function spelledOut(size, valueSize, mask) {
  return sample((g) => {
    const byHead = (tokens, width, perm) => g.op("Transpose", [g.input([2, tokens, 3, width])], { perm });
    const products = g.op("MatMul", [byHead("n", size, [0, 2, 1, 3]), byHead("keys", size, [0, 2, 3, 1])]);
    const weights = g.op("Softmax", [mask(g, g.op("Mul", [products, g.scalar(0.7)]))]);
    return g.op("Transpose", [g.op("MatMul", [weights, byHead("keys", valueSize, [0, 2, 1, 3])])], {
      perm: [0, 2, 1, 3],
    });
  }, LENGTHS);
}

const adding = (values) => (g, scores) => g.op("Add", [scores, g.input([2, 1, 1, "keys"], { values })]);

const STEPS = [
  { n: 11, past: 0 },
  { n: 1, past: 11 },
  { n: 1, past: 70 },
];

function groupQuery(g, { isPacked, ...attributes }) {
  const count = (shape, less) =>
    g.input(shape, ({ n, past }) => ({ dtype: "int32", values: [past + n - less] }));
  const tokens = isPacked
    ? [g.input([1, "n", 128]), "", ""]
    : [64, 32, 32].map((width) => g.input([1, "n", width]));
  const cache = [g.input([1, 2, "past", 16]), g.input([1, 2, "past", 16])];
  const tables = attributes.do_rotary ? [g.constant([80, 8]), g.constant([80, 8])] : [];
  return g.op(
    "ms.GroupQueryAttention",
    [...tokens, ...cache, count([1], 1), count([], 0), ...tables],
    { num_heads: 4, kv_num_heads: 2, ...attributes },
    3,
  );
}

/** How many keys a query sees on each side of its own, where -1 is all. */
const WINDOWS = [
  [0, 0],
  [3, -1],
  [-1, 2],
  [66, 5],
  [2 ** 40, 2 ** 40],
];

/** An Attention for each window, causal and not, all on the same operands. */
function windowed(operandsOf, sizes, outputCount) {
  const build = (g) => {
    const operands = operandsOf(g);
    return WINDOWS.flatMap(([left_window_size, right_window_size]) =>
      [0, 1].map((is_causal) =>
        g.op("Attention", operands, { left_window_size, right_window_size, is_causal }, outputCount),
      ),
    );
  };
  return sample(build, sizes, 25);
}

export const ATTENTION_SAMPLES = {
  "attention with heads of odd sizes": spelledOut(5, 7, (_, scores) => scores),
  "attention with wide heads": spelledOut(16, 150, adding([0, 0.5, -2])),
  "attention masked by minus infinity": spelledOut(8, 8, adding([-Infinity, 0, 0, -Infinity])),
  "attention masked by the lowest float": spelledOut(8, 8, adding([0, LOWEST])),
  "attention masked twice by the lowest float": spelledOut(8, 8, (g, scores) =>
    adding([0, LOWEST, LOWEST, 0])(g, adding([0, LOWEST, 0])(g, scores)),
  ),
  "attention whose rows are all masked": spelledOut(8, 8, adding([-Infinity])),
  "attention masked by Where": spelledOut(8, 8, (g, scores) =>
    g.op("Where", [
      g.input(["n", "keys"], { dtype: "bool", values: [1, 0, 1] }),
      scores,
      g.scalar(-Infinity),
    ]),
  ),
  "causal Attention with a cache and grouped heads": sample((g) => {
    const tokens = [4, 2, 2].map((heads) => g.input([2, heads, "n", 8]));
    const cache = [g.input([2, 2, "past", 8]), g.input([2, 2, "past", 8])];
    return g.op("Attention", [...tokens, "", ...cache], { is_causal: 1, softcap: 2.5 }, 3);
  }, STEPS),
  "Attention with a query that sees no key": sample((g) => {
    const mask = g.input([3, 2], { dtype: "bool", values: [1, 0, 0, 0, 1, 1] });
    return g.op("Attention", [g.input([1, 1, 3, 4]), g.input([1, 1, 2, 4]), g.input([1, 1, 2, 4]), mask]);
  }),
  "Attention within windows, after a cache": windowed(
    (g) => {
      const [tokens, cache] = ["n", "past"].map((length) => g.input([1, 1, length, 4]));
      return [g.input([1, 2, "n", 4]), tokens, tokens, "", cache, cache];
    },
    [...STEPS, { n: 75, past: 9 }],
    3,
  ),
  "Attention within windows that padding leaves empty": windowed((g) => {
    const keys = g.input([2, 1, "keys", 4]);
    const counts = g.input([2], ({ keys }) => ({ dtype: "int64", values: [keys, 2] }));
    return [g.input([2, 1, "n", 4]), keys, keys, "", "", "", counts];
  }, LENGTHS),
  GroupQueryAttention: sample((g) => groupQuery(g, { do_rotary: 1 }), STEPS),
  "GroupQueryAttention, packed and with a window": sample(
    (g) => groupQuery(g, { isPacked: true, local_window_size: 5, smooth_softmax: 1 }),
    STEPS,
  ),
  "MultiHeadAttention with a bias and padding": sample((g) => {
    const tokens = ["n", "keys", "keys"].map((length) => g.input([2, length, 24]));
    const padding = g.input([2, "keys"], { dtype: "int32", values: [1, 1, 0] });
    return g.op("ms.MultiHeadAttention", [...tokens, g.constant([72]), padding], { num_heads: 3 });
  }, LENGTHS),
  "rotary embeddings": sample((g) => {
    const tables = [g.constant([30, 3]), g.constant([30, 3])];
    const positions = g.input([2, "n"], { dtype: "int64", range: [0, 30] });
    return [
      g.op("RotaryEmbedding", [g.input([2, 3, "n", 8]), ...tables, positions], { rotary_embedding_dim: 6 }),
      g.op("RotaryEmbedding", [g.input([2, "n", 12]), ...tables, positions], {
        interleaved: 1,
        num_heads: 2,
      }),
    ];
  }, LENGTHS),
};

/** A layer of a decoder, which appends to its cache. Each run gives `tokens` new ones. */
export function decoderSample(tokens) {
  return sample(
    (g) => {
      const x = g.op("MatMul", [g.input([1, 2, "n", 16]), g.constant([16, 16])]);
      const extend = (name, more) =>
        g.op("Concat", [g.input([1, 2, "past", 16], { name }), more], { axis: 2 });
      const [keys, values] = [extend("past.key", x), extend("past.value", g.op("Tanh", [x]))];
      const weights = g.op("Softmax", [
        g.op("MatMul", [x, g.op("Transpose", [keys], { perm: [0, 1, 3, 2] })]),
      ]);
      return { y: g.op("MatMul", [weights, values]), "present.key": keys, "present.value": values };
    },
    tokens.map((n) => ({ n, past: 0 })),
  );
}
