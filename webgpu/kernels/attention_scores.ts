// Which keys a query sees, and what masks do to its scores. A hidden score is minus infinity, which is only
// ever selected and recognised by its bits: no arithmetic is done on it.
import { type Fragment, join } from "../dispatch.js";
import { type Call, inputNamed, listOf, type Node, numberOf } from "./kernel.js";

const MASK_PORTS = ["first_mask", "second_mask", "attn_mask", "key_padding_mask", "attention_bias"];

/** The new `score` from a mask's `element` and `penalty`, in the order of the core's `ScoreMask::Kind`. */
const MASKINGS = [
  "",
  "biased(score, select(element, float_minus_infinity(), element == float_lowest() && u.zeroes_blind != 0))",
  "select(biased(score, float_minus_infinity()), score, element != 0)",
  "select(biased(score, penalty), score, element > 0)",
  "select(biased(score, penalty), score, element > i32(key))",
  "select(score, penalty, element != 0)",
  "select(penalty, score, element != 0)",
];

/** `fn score_of(product, sequence, head, query, key)`. */
export function scoring(call: Call, node: Node): Fragment {
  const [scale, softcap, ...penalties] = listOf(call.geometry, "reals");
  const tensors = call.inputs.filter((input, index) => input && MASK_PORTS.includes(node.inputs[index].name));
  let statements = softcap > 0 ? "score = u.softcap * float_tanh(score / u.softcap);" : "";
  const masks = penalties.map((penalty, n): Fragment | undefined => {
    const [kind, ...strides] = listOf(call.geometry, "masks").slice(5 * n, 5 * n + 5);
    if (kind === 0) return undefined;
    statements += `
  {
    let element = mask${n}(dot(u.mask${n}_strides[0], vec4u(sequence, head, query, key)));
    let penalty = u.penalty${n};
    score = ${MASKINGS[kind]};
  }`;
    return {
      reads: { [`mask${n}`]: tensors.shift() },
      numbers: { [`mask${n}_strides`]: strides },
      reals: { [`penalty${n}`]: penalty },
    };
  });
  const code = `
fn biased(score: f32, bias: f32) -> f32 {
  let overflows = score / 2 + bias / 2 < float_lowest() / 2;
  let hides = overflows || float_is_minus_infinity(score) || float_is_minus_infinity(bias);
  return select(score + bias, float_minus_infinity(), hides && !float_has_nan(score) && !float_has_nan(bias));
}
fn score_of(product: f32, sequence: u32, head: u32, query: u32, key: u32) -> f32 {
  var score = product * u.scale;
  ${statements}
  return score;
}`;
  return join({ code, reals: { scale, softcap } }, ...masks);
}

/** `fn visible_keys(sequence, query)`, which never falls as the query rises, and `fn check_lengths(sequence)`. */
export function visibility(call: Call, node: Node, capacity: number): Fragment {
  const keyCounts = inputNamed(call, node, "nonpad_kv_seqlen");
  const hasLastKeys = Boolean(inputNamed(call, node, "seqlens_k"));
  const checks = [
    keyCounts &&
      "let count = key_counts(sequence); if (count.y != 0 || count.x > u.capacity) { fault(count, u.capacity); }",
    hasLastKeys &&
      `let last = last_keys(sequence);
  if (last < -1 || last >= i32(u.key_limit) || u32(past_of(sequence)) > u.past_rows) { fault(int_from_i32(last), u.key_limit); }`,
  ].filter(Boolean);
  const code = `
fn visible_keys(sequence: u32, query: u32) -> vec2u {
  var end = i32(u.key_limit);
  var own_end = past_of(sequence) + i32(query) + 1;
  ${hasLastKeys ? "end = clamp(last_keys(sequence) + 1, 0, end);" : ""}
  ${keyCounts ? "end = clamp(i32(key_counts(sequence).x), 0, end); own_end = i32(key_counts(sequence).x + query + 1 - u.queries);" : ""}
  if (i32(u.lookahead) >= 0) { end = clamp(own_end + i32(u.lookahead), 0, end); }
  return vec2u(vec2i(select(clamp(own_end - i32(u.window), 0, end), 0, i32(u.window) < 0), end));
}
fn check_lengths(sequence: u32) { ${checks.join("")} }`;
  const describe = (value: bigint, bound: number) =>
    keyCounts
      ? `nonpad_kv_seqlen holds ${value}, but there are ${bound} keys.`
      : `seqlens_k holds ${value}, which is not the index of the last key for a total of ${bound}.`;
  return {
    code,
    reads: { key_counts: keyCounts },
    numbers: {
      capacity,
      lookahead: Math.max(-1, numberOf(call.geometry, "lookahead")),
      window: Math.max(-1, Math.min(numberOf(call.geometry, "window"), 2 ** 30)),
    },
    fault: checks.length > 0 ? describe : undefined,
  };
}
