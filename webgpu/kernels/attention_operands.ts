// The queries, keys and values of an attention, as core/kernels/attention.h describes them.
import { type Dispatch, type Fragment, join, type Tensor } from "../dispatch.js";
import { stridesOf } from "../shapes.js";
import { type Call, inputNamed, listOf, type Node } from "./kernel.js";
import { forEach } from "./map.js";
import { rotation } from "./rotary.js";

/** Where a tensor has each token's vector: the strides of sequences, heads and rows, and an offset. */
interface HeadRows {
  tensor: Tensor;
  layout: number[];
}

export interface Operand {
  heads: number;
  size: number;
  /** The new tokens, and all that `ready` has room for. */
  rows: number;
  capacity: number;
  isRotated: boolean;
  given: HeadRows;
  past?: HeadRows;
  /** Where the attention reads it. If that is not `given`, it is filled first. */
  ready: HeadRows;
}

export const ROW_AT =
  "fn row_at(rows: vec4u, sequence: u32, head: u32, row: u32) -> u32 { return dot(rows, vec4u(sequence, head, row, 1)); }";

export function operandsOf(call: Call, node: Node): Operand[] {
  const { inputs, outputs, geometry, scratch } = call;
  const [batch] = listOf(geometry, "counts");
  return [0, 1, 2].map((index) => {
    const [heads, size, rows, capacity, isCopied, isRotated] = listOf(geometry, "operands").slice(6 * index);
    const rowsIn = (tensor: Tensor, which: number) => ({
      tensor,
      layout: listOf(geometry, "layouts")
        .slice(12 * index + 4 * which)
        .slice(0, 4),
    });
    const given = rowsIn(inputs[index] ?? inputs[0], 0);
    const past = index > 0 ? inputNamed(call, node, index === 1 ? "past_key" : "past_value") : undefined;
    const shape = [batch, heads, capacity, size];
    const inScratch = { tensor: scratch(index, "float32", shape), layout: stridesOf(shape).with(3, 0) };
    const ready = !isCopied ? given : index > 0 && outputs[index] ? rowsIn(outputs[index], 2) : inScratch;
    return {
      heads,
      size,
      rows,
      capacity,
      isRotated: Boolean(isRotated),
      given,
      past: past && rowsIn(past, 1),
      ready,
    };
  });
}

/** `fn past_of(sequence)`: the rows of the past that a sequence uses. */
export function pastLengths(call: Call, node: Node, newKeys: number): Fragment {
  const lastKeys = inputNamed(call, node, "seqlens_k");
  const [, pastRows, keyLimit] = listOf(call.geometry, "counts");
  const [isPrompt] = listOf(call.geometry, "flags");
  const length = lastKeys
    ? "select(last_keys(sequence) + 1 - i32(u.new_keys), 0, u.is_prompt != 0)"
    : "i32(u.past_rows)";
  return {
    code: `fn past_of(sequence: u32) -> i32 { return ${length}; }`,
    reads: { last_keys: lastKeys },
    numbers: { past_rows: pastRows, key_limit: keyLimit, new_keys: newKeys, is_prompt: isPrompt },
  };
}

/** Puts the past and then the new tokens, rotated or with their bias, where the attention reads them. */
export function makeReady(call: Call, node: Node, operands: Operand[], index: number): Dispatch {
  const { heads, size, rows, capacity, isRotated, given, past, ready } = operands[index];
  const [batch, pastRows] = listOf(call.geometry, "counts");
  const [isPrompt] = listOf(call.geometry, "flags");
  // Keys and values that come by head are those of an earlier run, and have their bias already.
  const bias = given.tensor.shape.length === 3 ? inputNamed(call, node, "bias") : undefined;
  const isInPlace = past?.tensor.store === ready.tensor.store;
  const firstRow = isInPlace && !inputNamed(call, node, "seqlens_k") ? pastRows : 0;
  const element = isRotated
    ? "rotated(start, at, token_position(sequence, row - kept, before))"
    : "x(start + at)";
  const keepPast =
    past && !isInPlace ? "y_set(into, past(row_at(u.past_layout[0], sequence, head, row) + at));" : "";
  const body = `let at = i % u.size;
  let row = u.first_row + i / u.size % u.written_rows;
  let head = i / u.size / u.written_rows % u.heads;
  let sequence = i / u.size / u.written_rows / u.heads;
  let before = u32(clamp(past_of(sequence), 0, i32(u.past_rows)));
  let kept = ${index === 0 ? "0u" : "before"};
  let into = row_at(u.y_layout[0], sequence, head, row) + at;
  if (row < kept) { ${keepPast} return; }
  if (row >= kept + u.rows) { y_set(into, 0); return; }
  let start = row_at(u.x_layout[0], sequence, head, row - kept);
  y_set(into, ${element}${bias ? " + bias(u.bias_start + head * u.size + at)" : ""});`;
  const numbers = {
    size,
    heads,
    rows,
    first_row: firstRow,
    written_rows: capacity - firstRow,
    x_layout: given.layout,
    past_layout: past?.layout ?? [],
    y_layout: ready.layout,
    bias_start: operands.slice(0, index).reduce((sum, earlier) => sum + earlier.heads * earlier.size, 0),
  };
  const reads = { x: given.tensor, past: isInPlace ? undefined : past?.tensor, bias };
  return forEach(
    batch * heads * numbers.written_rows * size,
    body,
    join(
      { code: ROW_AT, reads, writes: { y: ready.tensor }, numbers },
      pastLengths(call, node, operands[1].rows),
    ),
    // In a prompt ONNX Runtime counts on from the first id.
    isRotated && rotation(call, node, Boolean(node.attributes.rotary_interleaved), !isPrompt),
  );
}
