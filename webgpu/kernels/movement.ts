// Operators that only move elements. Each thread finds the source of its own.
import { type Dispatch, partsOf, type Tensor } from "../dispatch.js";
import { countOf, splitAt, stridesOf } from "../shapes.js";
import { asBits, bitsOf, valueType } from "../wgsl/accessors.js";
import { type Call, type Kernel, type KernelMaker, listOf, type Node, numberOf } from "./kernel.js";
import { map, mapRange, walk } from "./map.js";

/** For kernels that take any dtype of whole bytes, as its bits. */
export function moving(
  dispatches: (call: Call, node: Node) => Dispatch[],
  more?: Partial<Kernel>,
): KernelMaker {
  return (node) => {
    if (bitsOf(node.inputs[0].dtype) < 8) return undefined;
    return { dispatches: (call) => dispatches(call, node), ...more };
  };
}

export function stridedCopy(
  x: Tensor,
  y: Tensor,
  sizes: readonly number[],
  strides: readonly number[],
  offset = 0,
): Dispatch {
  return map(
    asBits(y),
    "return x(source(i));",
    { reads: { x: asBits(x) } },
    walk("source", sizes, strides, offset),
  );
}

const copyRegion = moving(({ inputs: [x], outputs: [y], geometry }) => {
  const toStrides = listOf(geometry, "toStrides");
  const order = [...toStrides.keys()].sort((a, b) => toStrides[b] - toStrides[a]);
  const ordered = (name: string) => order.map((axis) => listOf(geometry, name)[axis]);
  return [stridedCopy(x, y, ordered("sizes"), ordered("fromStrides"), numberOf(geometry, "offset"))];
});

const split = moving(
  ({ inputs: [x], outputs }, { attributes }) => {
    const axis = numberOf(attributes, "axis");
    let start = 0;
    return outputs.map((y) => {
      const { length, inner } = splitAt(y.shape, axis);
      start += length * inner;
      return stridedCopy(x, y, y.shape, stridesOf(x.shape), start - length * inner);
    });
  },
  { splitsOperands: true },
);

interface Piece {
  tensor: Tensor;
  /** Where it starts and ends in each row of the result. */
  begin: number;
  end: number;
}

/** Leaves the elements that no piece covers as they are. */
function joinPieces(y: Tensor, pieces: Piece[], rowLength: number): Dispatch {
  const cases = pieces.map((_, n) => {
    const [begin, end] = [`bounds(${2 * n})`, `bounds(${2 * n + 1})`];
    return `if (at >= ${begin} && at < ${end}) { return x${n}(row * (${end} - ${begin}) + at - ${begin}); }\n`;
  });
  const count = countOf(y.shape);
  const range = count === rowLength ? [pieces[0].begin, pieces[pieces.length - 1].end] : [0, count];
  return mapRange(
    asBits(y),
    range,
    `let row = i / u.row_length;\nlet at = i % u.row_length;\n${cases.join("")}return y(i);`,
    {
      reads: Object.fromEntries(pieces.map(({ tensor }, n) => [`x${n}`, asBits(tensor)])),
      numbers: { bounds: pieces.flatMap(({ begin, end }) => [begin, end]), row_length: rowLength },
    },
  );
}

const concat = moving(
  ({ inputs, outputs: [y], maxBindings }, { attributes }) => {
    const axis = numberOf(attributes, "axis");
    const { inner } = splitAt(y.shape, axis);
    const groups: Piece[][] = [];
    let spareBindings = 0;
    let end = 0;
    for (const tensor of inputs) {
      const begin = end;
      end += splitAt(tensor.shape, axis).length * inner;
      // State that grows in place is there already.
      if (tensor.store === y.store) continue;
      if (spareBindings < partsOf(tensor)) {
        groups.push([]);
        spareBindings = maxBindings - partsOf(y);
      }
      groups.at(-1)?.push({ tensor, begin, end });
      spareBindings -= partsOf(tensor);
    }
    return groups.map((pieces) => joinPieces(y, pieces, end));
  },
  { splitsOperands: true },
);

/** Statements that bring a position `at` to within the `size` elements that are kept. */
const BORDERS: Record<string, string> = {
  constant: "if (at < 0 || at >= size) { return filling(); }",
  edge: "at = clamp(at, 0, size - 1);",
  wrap: "at = select(at % size, size - 1 - (-at - 1) % size, at < 0);",
  reflect: "let period = max(2 * size - 2, 1); at = abs(at) % period; at = min(at, period - at);",
};

const pad = moving(({ inputs: [x, , value], outputs: [y], geometry }, { attributes }) => {
  const strides = stridesOf(x.shape);
  const before = listOf(geometry, "before");
  const kept = listOf(geometry, "kept");
  const type = valueType(asBits(y).dtype);
  const body = `
  var rest = i;
  var source = u.offset;
  for (var axis = ${y.shape.length}u; axis > 0; axis--) {
    let layouts = u.axes[axis - 1];
    let size = i32(layouts.z);
    var at = i32(rest % layouts.x) - i32(layouts.y);
    rest /= layouts.x;
    ${BORDERS[attributes.mode as string]}
    source += u32(at) * layouts.w;
  }
  return x(source);`;
  return [
    map(asBits(y), body, {
      code: `fn filling() -> ${type} { return ${value ? "value(0)" : `${type}()`}; }`,
      reads: { x: asBits(x), value: value && asBits(value) },
      numbers: {
        axes: y.shape.flatMap((size, axis) => [size, before[axis], kept[axis], strides[axis]]),
        offset: listOf(geometry, "first").reduce((sum, first, axis) => sum + first * strides[axis], 0),
      },
    }),
  ];
});

const trilu = moving(({ inputs: [x, k], outputs: [y] }, { attributes }) => {
  const [rows, columns] = x.shape.slice(-2);
  const edge = k ? "k(0)" : "vec2u()";
  const body = `let diagonal = int_from_i32(i32(i % u.columns) - i32(i / u.columns % u.rows));
  let is_zeroed = ${attributes.upper ? `int_is_below(diagonal, ${edge})` : `int_is_below(${edge}, diagonal)`};
  return select(x(i), ${valueType(asBits(y).dtype)}(), is_zeroed);`;
  return [map(asBits(y), body, { reads: { x: asBits(x), k }, numbers: { rows, columns } })];
});

export const MOVEMENT_KERNELS: Record<string, KernelMaker> = {
  Transpose: copyRegion,
  Expand: copyRegion,
  Tile: copyRegion,
  DepthToSpace: copyRegion,
  SpaceToDepth: copyRegion,
  Slice: copyRegion,
  Split: (node) => (node.outputs.every(Boolean) ? split(node) : undefined),
  Concat: concat,
  Pad: pad,
  Trilu: trilu,
};
