// One kernel for every attention operator, with a running softmax that never stores the scores whole. A workgroup
// takes eight queries of one head, and goes through their keys a tile at a time. Each thread first scores one key
// of the tile, and then adds the whole tile to its own elements of the results.
import { type Dispatch, inFours, join } from "../dispatch.js";
import { isMultipleOfFour } from "../shapes.js";
import { four } from "../wgsl/accessors.js";
import { makeReady, type Operand, operandsOf, pastLengths, ROW_AT } from "./attention_operands.js";
import { scoring, visibility } from "./attention_scores.js";
import { type Call, inputNamed, type KernelMaker, listOf, type Node } from "./kernel.js";

const THREADS = 64;
const QUERIES = 8;

/** The queries' sums are held as two vectors of four. */
const halves = (statements: (half: number) => string) => `${statements(0)}\n      ${statements(1)}`;

const EACH_QUERY = "for (var n = 0u; n < queries; n++)";
const OWN_SCORE = "tile[thread][n / 4][n % 4]";

/** `width` is how many elements of a result each thread has. */
function codeOf(isInFours: boolean, width: number, hasSinks: boolean): string {
  const own = (statements: (n: number) => string, separator = " ") =>
    Array.from({ length: width }, (_, n) => statements(n)).join(separator);
  const lanes = isInFours ? "_4" : "";
  const product = (query: string) => (isInFours ? `dot(${query}, key_part)` : `${query} * key_part`);
  const products = (h: number) =>
    `products${h} += vec4f(${four((n) => product(`q${lanes}(starts${h}[${n}] + at)`))});`;
  return `${ROW_AT}
var<workgroup> tile: array<array<vec4f, 2>, ${THREADS}>;
var<workgroup> ranges: array<vec2u, ${QUERIES}>;
var<workgroup> largest: array<f32, ${QUERIES}>;
var<workgroup> decays: array<f32, ${QUERIES}>;
fn decayed(x: f32) -> f32 { return select(exp(x), 0, x < -87); }
fn sees(n: u32, key: u32) -> bool { return key >= ranges[n].x && key < ranges[n].y; }
fn averaged(sum: f32, total: f32) -> f32 {
  let is_blind = total == 0;
  let gives_zero = select(is_blind & (u.zeroes_blind != 0), is_blind | float_has_nan(total), u.zeroes_nan != 0);
  return select(select(sum / total, float_nan(), is_blind), 0, gives_zero);
}
fn work(group: u32, thread: u32) {
  let element = group % u.chunks * ${THREADS * width} + thread;
  let first = group / u.chunks % u.bands * ${QUERIES};
  let head = group / u.chunks / u.bands % u.heads;
  let sequence = group / u.chunks / u.bands / u.heads;
  let key_head = head / u.heads_per_key;
  let queries = min(${QUERIES}, u.queries - first);
  let sink = ${hasSinks ? "sinks(head)" : "select(float_minus_infinity(), 0, u.has_sink != 0)"};
  let has_sink = !float_is_minus_infinity(sink);
  if (thread < queries) {
    check_lengths(sequence);
    ranges[thread] = visible_keys(sequence, first + thread);
    largest[thread] = select(float_lowest(), sink, has_sink);
  }
  let begin = workgroupUniformLoad(&ranges[0]).x;
  let end = workgroupUniformLoad(&ranges[queries - 1]).y;
  ${halves(
    (
      h,
    ) => `let starts${h} = row_at(u.q_layout[0], sequence, head, first) + min(vec4u(0, 1, 2, 3) + ${4 * h}, vec4u(queries - 1)) * u.q_layout[0].z;
      var totals${h} = vec4f(f32(has_sink));
      ${own((n) => `var sums${h}_${n} = vec4f();`)}`,
  )}
  for (var start = begin; start < end; start += ${THREADS}) {
    let key = start + thread;
    let key_start = row_at(u.k_layout[0], sequence, key_head, min(key, end - 1));
    ${halves((h) => `var products${h} = vec4f();`)}
    for (var at = 0u; at < u.key_size; at += ${isInFours ? 4 : 1}) {
      let key_part = k${lanes}(key_start + at);
      ${products(0)}
      if (queries > 4) { ${products(1)} }
    }
    tile[thread] = array(products0, products1);
    ${EACH_QUERY} {
      var score = float_minus_infinity();
      if (sees(n, key)) { score = score_of(${OWN_SCORE}, sequence, head, first + n, key); }
      ${OWN_SCORE} = score;
    }
    workgroupBarrier();
    let count = min(${THREADS}, end - start);
    if (thread < queries) {
      var top = largest[thread];
      for (var other = 0u; other < count; other++) {
        let score = tile[other][thread / 4][thread % 4];
        top = select(max(top, score), top, float_is_minus_infinity(score));
      }
      decays[thread] = decayed(largest[thread] - top);
      largest[thread] = top;
    }
    workgroupBarrier();
    // A negative weight marks a key whose value must not count, even if it is NaN.
    ${EACH_QUERY} {
      let score = ${OWN_SCORE};
      ${OWN_SCORE} = select(-1, select(decayed(score - largest[n]), 0, float_is_minus_infinity(score)), sees(n, key));
    }
    workgroupBarrier();
    ${halves(
      (h) => `let decay${h} = vec4f(${four((n) => `decays[${4 * h + n}]`)});
      totals${h} *= decay${h};
      ${own((n) => `sums${h}_${n} *= decay${h};`)}`,
    )}
    for (var other = 0u; other < count; other++) {
      let value_start = row_at(u.v_layout[0], sequence, key_head, start + other);
      ${own((n) => `let value${n} = v(value_start + min(element + ${n * THREADS}, u.value_size - 1));`)}
      ${halves(
        (h) => `let weights${h} = tile[other][${h}];
      totals${h} += select(weights${h}, vec4f(), weights${h} < vec4f());
      ${own((n) => `sums${h}_${n} += select(weights${h} * value${n}, vec4f(), weights${h} < vec4f());`)}`,
      )}
    }
    workgroupBarrier();
  }
  let totals = array(totals0, totals1);
  let sums = array(${own((n) => `sums0_${n}, sums1_${n}`, ", ")});
  for (var part = 0u; part < ${width} && element + part * ${THREADS} < u.value_size; part++) {
    ${EACH_QUERY} {
      let into = row_at(u.y_layout[0], sequence, head, first + n) + element + part * ${THREADS};
      y_set(into, averaged(sums[2 * part + n / 4][n % 4], totals[n / 4][n % 4]));
    }
  }
}`;
}

function attend(call: Call, node: Node, [q, k, v]: Operand[]): Dispatch {
  const [batch] = listOf(call.geometry, "counts");
  const [, zeroesBlind, zeroesNan, hasSink] = listOf(call.geometry, "flags");
  const sinks = inputNamed(call, node, "head_sink");
  const isInFours = isMultipleOfFour(k.size);
  const width = v.size > THREADS ? 2 : 1;
  const numbers = {
    q_layout: q.ready.layout,
    k_layout: k.ready.layout,
    v_layout: v.ready.layout,
    y_layout: listOf(call.geometry, "layouts").slice(-4),
    heads: q.heads,
    heads_per_key: q.heads / k.heads,
    queries: q.rows,
    key_size: k.size,
    value_size: v.size,
    chunks: Math.ceil(v.size / THREADS / width),
    bands: Math.ceil(q.rows / QUERIES),
    zeroes_blind: zeroesBlind,
    zeroes_nan: zeroesNan,
    has_sink: hasSink,
  };
  const reads = {
    q: inFours(q.ready.tensor, isInFours),
    k: inFours(k.ready.tensor, isInFours),
    v: v.ready.tensor,
    sinks,
  };
  return {
    ...join(
      { code: codeOf(isInFours, width, Boolean(sinks)), reads, writes: { y: call.outputs[0] }, numbers },
      pastLengths(call, node, k.rows),
      visibility(call, node, k.capacity),
      scoring(call, node),
    ),
    threads: THREADS,
    groups: batch * q.heads * numbers.bands * numbers.chunks,
  };
}

const attention: KernelMaker = (node) => {
  const isNarrow = node.inputs.some((input) => input?.dtype.includes("float") && input.dtype !== "float32");
  const showsScores = Boolean(node.outputs[3]);
  if (isNarrow || showsScores) return undefined;
  return {
    isHeavy: true,
    splitsOperands: true,
    dispatches(call) {
      const operands = operandsOf(call, node);
      const copies = operands.flatMap(({ given, ready }, index) =>
        ready === given ? [] : makeReady(call, node, operands, index),
      );
      return [...copies, attend(call, node, operands)];
    },
  };
};

const TYPES = [
  "StridedAttention",
  "Attention",
  "com.microsoft.GroupQueryAttention",
  "com.microsoft.MultiHeadAttention",
  "AppendingAttention",
  "AppendingGroupQueryAttention",
  "AppendingMultiHeadAttention",
];

export const ATTENTION_KERNELS = Object.fromEntries(TYPES.map((type) => [type, attention]));
