// Attention and rotary embeddings, as exporters spell them.
import { fits } from "../builder.mjs";
import { most, sum } from "../sizes.mjs";
import {
  isFixed,
  isFloat,
  isNeverEmpty,
  joined,
  matmul,
  narrowed,
  perhaps,
  reshape,
  sizeOf,
  transpose,
  unsqueeze,
} from "./operands.mjs";

const LOWEST = -3.4028234663852886e38;

/** From [batch, tokens, features] to [batch, heads, tokens, size]. */
function project(g, x, heads, size) {
  const features = x.shape[2];
  const projected = matmul(g, x, g.weights([features, heads * size], features));
  return transpose(g, reshape(g, projected, [[0], [1], heads, size]), [0, 2, 1, 3]);
}

function rotate(g, x) {
  const half = x.shape[3] / 2;
  const shape = x.shape.with(3, half);
  const slice = (start) =>
    g.op("Slice", [x, ...[start, start + half, -1].map((n) => g.ints([n]))], {}, { shape });
  const [first, second] = g.flag()
    ? [slice(0), slice(half)]
    : g.node({ type: "Split", inputs: [x], attributes: { axis: 3, num_outputs: 2 } }, [{ shape }, { shape }]);
  const turned = g.op("Concat", [g.op("Neg", [second]), first], { axis: -1 }, { shape: x.shape });
  const table = () => g.parameter(x.shape.slice(2), "float32", { range: [-1, 1] });
  return g.commuted("Add", g.commuted("Mul", x, table()), g.commuted("Mul", turned, table()));
}

function repeatHeads(g, x, repeats) {
  if (repeats === 1) return x;
  const sizes = [0, 1, 2, 3].map((axis) => sizeOf(g, x, axis)).toSpliced(2, 0, g.ints([repeats]));
  const shape = x.shape.toSpliced(2, 0, repeats);
  const expanded = g.op("Expand", [unsqueeze(g, x, 2), joined(g, sizes)], {}, { shape });
  return reshape(g, expanded, [[0], [1, 2], [3], [4]]);
}

/** Puts earlier tokens before x, as a decoder's cache does. */
function afterPast(g, x, past) {
  const shape = x.shape.with(2, sum([past, x.shape[2]]));
  return g.op("Concat", [g.input(x.shape.with(2, past)), x], { axis: 2 }, { shape });
}

function mask(g, scores, fill) {
  const shape = narrowed(g, scores.shape);
  const result = { dtype: "float32", isMasked: true };
  if (g.flag()) {
    const addend = g.parameter(shape, "float32", { among: [0, 0, -1, fill] });
    return g.op("Add", g.shuffled([scores, addend]), {}, result);
  }
  return g.op("Where", [g.parameter(shape, "bool"), ...g.shuffled([scores, g.scalar(fill)])], {}, result);
}

function weigh(g, scores) {
  if (g.chance(0.35)) return g.op("Softmax", [scores], { axis: -1 });
  // The lowest float swallows any score whole, so a row that it masks has equal weights however the scores round.
  if (g.flag()) return g.op("Softmax", [mask(g, scores, LOWEST)], { axis: -1 });
  const masked = perhaps(g, mask(g, scores, -Infinity), [[0.3, (_, once) => mask(g, once, -Infinity)]]);
  const weights = g.op("Softmax", [masked], { axis: -1 }, { isMasked: true });
  const isUnseen = g.op("IsNaN", [weights], {}, { dtype: "bool" });
  return g.op("Where", [isUnseen, g.scalar(0), weights], {}, { dtype: "float32" });
}

function attend(g, q, k, v) {
  const rank = q.shape.length;
  const root = Math.sqrt(q.shape.at(-1));
  const scalesFirst = g.chance(0.3);
  const query = scalesFirst ? g.commuted("Mul", q, g.scalar(1 / root)) : q;
  const products = matmul(g, query, transpose(g, k, rank === 4 ? [0, 1, 3, 2] : [0, 2, 1]));
  return matmul(g, weigh(g, scalesFirst ? products : g.op("Div", [products, g.scalar(root)])), v);
}

function keysFor(g, x) {
  return g.chance(0.7) ? x : g.input([x.shape[0], g.size(g.isLarge ? 80 : 9), g.channels()]);
}

function multiHead(g, x) {
  const [heads, repeats] = [g.int(1, 3), g.pick([1, 1, 2])];
  const size = g.pick([1, 2, 4, 5, 6, 8, 16]);
  const source = keysFor(g, x);
  const turn = size % 2 === 0 && g.chance(0.4) ? (value) => rotate(g, value) : (value) => value;
  const past = g.chance(0.25) ? g.size(6) : undefined;
  const complete = (value) => repeatHeads(g, past === undefined ? value : afterPast(g, value, past), repeats);
  const q = turn(project(g, x, heads * repeats, size));
  const k = complete(turn(project(g, source, heads, size)));
  const v = complete(project(g, source, heads, g.pick([size, g.int(1, 9)])));
  const isOperator = isNeverEmpty(k.shape[2]) && g.chance(0.15);
  const result = { shape: q.shape.with(3, v.shape[3]), terms: size };
  const y = isOperator ? g.op("Attention", [q, k, v], { is_causal: g.flag() }, result) : attend(g, q, k, v);
  return g.chance(0.2) ? y : reshape(g, transpose(g, y, [0, 2, 1, 3]), [[0], [1], [2, 3]]);
}

const isSmall = (x) => most(x.shape.at(-2)) <= 80 && x.shape.at(-1) <= 80;
const isTokens = (x, ranks) =>
  isFloat(x) &&
  ranks.includes(x.shape.length) &&
  isFixed(x.shape.at(-1)) &&
  isSmall(x) &&
  fits(x.shape.slice(0, -1), 200);

export const ATTENTION_MOTIFS = [
  { weight: 12, accepts: (x) => isTokens(x, [3]), build: multiHead },
  { weight: 2, accepts: (x) => isTokens(x, [3, 4]), build: (g, x) => attend(g, x, x, x) },
  { weight: 1, accepts: (x) => isTokens(x, [4]) && x.shape[3] % 2 === 0, build: rotate },
];
