import type { Fragment, Tensor } from "../dispatch.js";
import { countOf } from "../shapes.js";
import { type Call, inputNamed, isAllFloat32, type KernelMaker, type Node, numberOf } from "./kernel.js";
import { broadcast, map } from "./map.js";

/**
 * `fn rotated(head, i, position)`: element i of the head that starts there in `x`. And
 * `fn token_position(sequence, row, start)`, where `start` is the first token's if there are no ids.
 */
export function rotation(call: Call, node: Node, isInterleaved: boolean, hasIdPerToken: boolean): Fragment {
  const [cosines, sines, ids] = ["cos_cache", "sin_cache", "position_ids"].map((name) =>
    inputNamed(call, node, name),
  );
  const table = (cosines as Tensor).shape;
  const position = ids
    ? "select(int_add(ids(0), vec2u(row, 0)), ids(u.has_id_per_token * (sequence * u.ids_stride + row)), u.has_id_per_token != 0)"
    : "vec2u(start + row, 0)";
  return {
    code: `
fn token_position(sequence: u32, row: u32, start: u32) -> u32 {
  let position = ${position};
  if (position.y == 0 && position.x < u.positions) { return position.x; }
  fault(position, u.positions);
  return 0;
}
fn rotated(head: u32, i: u32, position: u32) -> f32 {
  if (i >= 2 * u.pairs) { return x(head + i); }
  let is_second = ${isInterleaved ? "i % 2 == 1" : "i >= u.pairs"};
  let distance = ${isInterleaved ? "1u" : "u.pairs"};
  let angle = position * u.pairs + ${isInterleaved ? "i / 2" : "i % u.pairs"};
  let other = x(head + select(i + distance, i - distance, is_second));
  return x(head + i) * cosines(angle) + select(-other, other, is_second) * sines(angle);
}`,
    reads: { cosines, sines, ids },
    numbers: {
      pairs: table[table.length - 1],
      positions: countOf(table.slice(0, -1)),
      has_id_per_token: Number(hasIdPerToken),
      ids_stride: ids?.shape.length === 2 && ids.shape[0] > 1 ? ids.shape[1] : 0,
    },
    fault: (at, rows) => `A token is at position ${at}, but cos_cache has ${rows} rows.`,
  };
}

const rotaryEmbedding: KernelMaker = (node) => {
  if (node.inputs[0].dtype !== "float32") return undefined;
  const body = `let row = i / u.row_stride % u.rows;
  let sequence = i / u.sequence_stride;
  return rotated(i - i % u.size, i % u.size, token_position(sequence, row, sequence * u.rows));`;
  return {
    dispatches(call) {
      const [x] = call.inputs;
      const [rows, width] = x.shape.slice(-2);
      const hasIdPerToken = inputNamed(call, node, "position_ids")?.shape.length === 2;
      const parts = rotation(call, node, Boolean(node.attributes.interleaved), hasIdPerToken);
      const heads = x.shape.length === 4 ? 1 : numberOf(node.attributes, "num_heads");
      // ONNX Runtime's operator may leave it to the tables to tell the size of a head.
      const size = heads > 0 ? width / heads : 2 * (parts.numbers?.pairs as number);
      const numbers = { size, rows, row_stride: width, sequence_stride: countOf(x.shape.slice(1)) };
      return [map(call.outputs[0], body, parts, { reads: { x }, numbers })];
    },
  };
};

const rotateHalves: KernelMaker = (node) => {
  if (!isAllFloat32(node)) return undefined;
  const body = `let is_second = i % (2 * u.half) >= u.half;
  let other = x_for(select(i + u.half, i - u.half, is_second));
  return x_for(i) * cosines_for(i) + select(-other, other, is_second) * sines_for(i);`;
  return {
    dispatches: ({ inputs, outputs: [y] }) => [
      map(
        y,
        body,
        { numbers: { half: y.shape[3] / 2 } },
        ...["x", "cosines", "sines"].map((name, n) => broadcast(name, inputs[n], y.shape)),
      ),
    ],
  };
};

export const ROTARY_KERNELS = {
  RotaryEmbedding: rotaryEmbedding,
  "com.microsoft.RotaryEmbedding": rotaryEmbedding,
  RotateHalves: rotateHalves,
};
