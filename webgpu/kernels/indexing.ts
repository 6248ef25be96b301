// Gathers and scatters. An index that is out of range fails the run.
import { type Fragment, join, type Tensor } from "../dispatch.js";
import { countOf, resolveAxis, splitAt, stridesOf } from "../shapes.js";
import { asBits } from "../wgsl/accessors.js";
import { convert } from "../wgsl/conversions.js";
import { type KernelMaker, type Node, numberOf } from "./kernel.js";
import { forEach, map, walk } from "./map.js";
import { moving } from "./movement.js";

/** `fn index_at(position, size)`. */
function checkedIndices(indices: Tensor): Fragment {
  return {
    code: `fn index_at(i: u32, size: u32) -> u32 { return int_to_index(${convert("indices(i)", indices.dtype, "int64")}, size); }`,
    reads: { indices },
    fault: (index, size) => `Index ${index} is out of range for an axis of size ${size}.`,
  };
}

/** Each gives `fn place(i)`: where in the data the i-th element that is picked or updated lies. */
type Placing = (data: Tensor, indices: Tensor, node: Node) => Fragment;

const slices: Placing = (data, indices, { attributes }) => {
  const { length, inner } = splitAt(data.shape, numberOf(attributes, "axis"));
  const code = `fn place(i: u32) -> u32 {
  let slice = i / u.inner;
  return (slice / u.picks * u.length + index_at(slice % u.picks, u.length)) * u.inner + i % u.inner;
}`;
  return { code, numbers: { length, inner, picks: countOf(indices.shape) } };
};

const elements: Placing = (data, indices, { attributes }) => {
  const axis = resolveAxis(numberOf(attributes, "axis"), data.shape.length);
  const { length, inner } = splitAt(data.shape, axis);
  const code = "fn place(i: u32) -> u32 { return beside(i) + index_at(i, u.length) * u.inner; }";
  return join(
    { code, numbers: { length, inner } },
    walk("beside", indices.shape, stridesOf(data.shape).with(axis, 0)),
  );
};

const tuples: Placing = (data, indices, { attributes }) => {
  const batchRank = numberOf(attributes, "batch_dims") ?? 0;
  const depth = indices.shape[indices.shape.length - 1];
  const code = `fn place(i: u32) -> u32 {
  let tuple = i / u.inner;
  var slice = tuple / u.tuples_per_batch;
  for (var axis = 0u; axis < u.depth; axis++) {
    let size = sizes(u.batch_rank + axis);
    slice = slice * size + index_at(tuple * u.depth + axis, size);
  }
  return slice * u.inner + i % u.inner;
}`;
  const numbers = {
    sizes: data.shape,
    depth,
    batch_rank: batchRank,
    inner: countOf(data.shape.slice(batchRank + depth)),
    tuples_per_batch: countOf(indices.shape.slice(batchRank, -1)),
  };
  return { code, numbers };
};

function gather(placing: Placing): KernelMaker {
  return moving(({ inputs: [x, indices], outputs: [y] }, node) => [
    map(
      asBits(y),
      "return x(place(i));",
      { reads: { x: asBits(x) } },
      checkedIndices(indices),
      placing(x, indices, node),
    ),
  ]);
}

/** Each place first learns the number of its last update, which wins as on the CPU. Reductions have no shader. */
function scatter(placing: Placing): KernelMaker {
  const replace = moving(({ inputs: [x, indices, updates], outputs: [y], scratch }, node) => {
    const winners = scratch(0, "uint32", x.shape);
    const reads = { x: asBits(x), updates: asBits(updates), winners };
    return [
      map(winners, "return 0;"),
      forEach(
        countOf(updates.shape),
        "winners_raise(place(i), i + 1);",
        { writes: { winners: { ...winners, isAtomic: true } } },
        checkedIndices(indices),
        placing(x, indices, node),
      ),
      map(asBits(y), "if (winners(i) == 0) { return x(i); } return updates(winners(i) - 1);", { reads }),
    ];
  });
  return (node) => (node.attributes.reduction === "none" ? replace(node) : undefined);
}

export const INDEXING_KERNELS: Record<string, KernelMaker> = {
  Gather: gather(slices),
  GatherElements: gather(elements),
  GatherND: gather(tuples),
  ScatterElements: scatter(elements),
  ScatterND: scatter(tuples),
};
