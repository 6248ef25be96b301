// One kernel for every attention operator, with a running softmax that never stores the scores whole. A workgroup
// takes eight queries of one head, and goes through their keys a tile at a time. Each thread first scores one key
// of the tile, and then adds the whole tile to its own elements of the results.
import { type Dispatch, inFours, join } from "../dispatch.js";
import { isMultipleOfFour } from "../shapes.js";
import { four } from "../wgsl/accessors.js";
import { makeReady, type Operand, operandsOf, pastLengths, ROW_AT } from "./attention_operands.js";
import { scoring, visibility } from "./attention_scores.js";
import { type Call, type KernelMaker, listOf, type Node } from "./kernel.js";
import { inputNamed } from "./rotary.js";

const THREADS = 64;
const QUERIES = 8;

/** The queries are held as two vectors of four. */
const halves = (statements: (half: number) => string) => `${statements(0)}\n    ${statements(1)}`;

/** `width` is how many elements of a result each thread has. */
function codeOf(isInFours: boolean, width: number, hasSinks: boolean): string {
  const own = (statements: (n: number) => string) =>
    Array.from({ length: width }, (_, n) => statements(n)).join("\n    ");
  const lanes = isInFours ? "_4" : "";
  const product = (query: string) => (isInFours ? `dot(${query}, key_part)` : `${query} * key_part`);
  const products = (h: number) =>
    `products${h} += vec4f(${four((n) => product(`q${lanes}(starts${h}[${n}] + at)`))});`;
  return `${ROW_AT}
var<workgroup> tile: array<array<vec4f, 2>, ${THREADS}>;
fn are_hidden(scores: vec4f) -> vec4<bool> { return bitcast<vec4u>(scores) == vec4u(0xff800000); }
fn decayed(x: vec4f) -> vec4f { return select(exp(x), vec4f(), x < vec4f(-87)); }
fn averaged(sum: f32, total: f32) -> f32 {
  let is_blind = total == 0;
  let gives_zero = select(is_blind && u.zeroes_blind != 0, is_blind || float_has_nan(total), u.zeroes_nan != 0);
  return select(select(sum / total, float_nan(), is_blind), 0, gives_zero);
}
fn work(group: u32, thread: u32) {
  let element = group % u.chunks * ${THREADS * width} + thread;
  let first = group / u.chunks % u.bands * ${QUERIES};
  let head = group / u.chunks / u.bands % u.heads;
  let sequence = group / u.chunks / u.bands / u.heads;
  let key_head = head / u.heads_per_key;
  check_lengths(sequence);
  let sink = ${hasSinks ? "sinks(head)" : "select(float_minus_infinity(), 0, u.has_sink != 0)"};
  let has_sink = !float_is_minus_infinity(sink);
  ${halves(
    (h) => `let queries${h} = min(first + vec4u(${four((n) => `${4 * h + n}`)}), vec4u(u.queries - 1));
    let starts${h} = row_at(u.q_layout[0], sequence, head, 0) + queries${h} * q_layout(2);
    let begins${h} = vec4u(${four((n) => `visible_keys(sequence, queries${h}[${n}]).x`)});
    let ends${h} = vec4u(${four((n) => `visible_keys(sequence, queries${h}[${n}]).y`)});
    var largest${h} = vec4f(select(float_lowest(), sink, has_sink));
    var totals${h} = vec4f(f32(has_sink));
    ${own((n) => `var sums${h}_${n} = vec4f();`)}`,
  )}
  let end = ends1.w;
  for (var start = begins0.x; start < end; start += ${THREADS}) {
    let key = min(start + thread, end - 1);
    let key_start = row_at(u.k_layout[0], sequence, key_head, key);
    ${halves((h) => `var products${h} = vec4f();`)}
    for (var at = 0u; at < u.key_size; at += ${isInFours ? 4 : 1}) {
      let key_part = k${lanes}(key_start + at);
      ${products(0)}
      if (u.queries > 4) { ${products(1)} }
    }
    ${halves(
      (h) => `let are_unseen${h} = (vec4u(start + thread) < begins${h}) | (vec4u(start + thread) >= ends${h});
    let scores${h} = vec4f(${four((n) => `score_of(products${h}[${n}], sequence, head, queries${h}[${n}], key)`)});
    let finite${h} = select(scores${h}, vec4f(float_lowest()), are_unseen${h} | are_hidden(scores${h}));
    tile[thread][${h}] = finite${h};
    let earlier${h} = largest${h};`,
    )}
    workgroupBarrier();
    let count = min(${THREADS}, end - start);
    for (var other = 0u; other < count; other++) {
      ${halves((h) => `largest${h} = max(largest${h}, tile[other][${h}]);`)}
    }
    workgroupBarrier();
    ${halves(
      // A negative weight marks a key whose value must not count, even if it is NaN.
      (
        h,
      ) => `tile[thread][${h}] = select(select(decayed(finite${h} - largest${h}), vec4f(), are_hidden(scores${h})), vec4f(-1), are_unseen${h});
    let decay${h} = decayed(earlier${h} - largest${h});
    totals${h} *= decay${h};
    ${own((n) => `sums${h}_${n} *= decay${h};`)}`,
    )}
    workgroupBarrier();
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
  ${halves(
    (h) => `for (var lane = 0u; lane < 4 && first + ${4 * h} + lane < u.queries; lane++) {
      let into = row_at(u.y_layout[0], sequence, head, first + ${4 * h} + lane) + element;
      ${own((n) => `if (element + ${n * THREADS} < u.value_size) { y_set(into + ${n * THREADS}, averaged(sums${h}_${n}[lane], totals${h}[lane])); }`)}
    }`,
  )}
}`;
}

function attend(call: Call, node: Node, [q, k, v]: Operand[]): Dispatch {
  const [batch] = listOf(call.geometry, "counts");
  const [, , zeroesBlind, zeroesNan, hasSink] = listOf(call.geometry, "flags");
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
