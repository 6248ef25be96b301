import { sample, tensorMessage } from "./samples.mjs";

const WIDTHS = ["float32", "int64", "bool", "int16"];
const LENGTHS = [{ n: 5 }, { n: 0 }, { n: 33 }, { n: 1 }];

const atEachWidth = (name, build, sizes) =>
  Object.fromEntries(
    WIDTHS.map((dtype) => [`${name} of ${dtype}`, sample((g) => build(g, { dtype }), sizes)]),
  );
const indices = (g, shape, size) => g.input(shape, { dtype: "int64", range: [-size, size] });

function resize(g, x, sizes, attributes) {
  return g.op("Resize", [x, "", "", g.ints(...sizes)], attributes);
}

export const MOVEMENT_SAMPLES = {
  ...atEachWidth("strided copies", (g, dtype) => {
    const x = g.input([2, 8, 3, 5], dtype);
    return [
      g.op("Transpose", [x], { perm: [3, 0, 2, 1] }),
      g.op("Slice", [x, g.ints(-1, 1), g.ints(-99, 4), g.ints(1, 3), g.ints(-3, 2)]),
      g.op("Expand", [g.input([3, 1, 5], dtype), g.ints(2, 3, 7, 5)]),
      g.op("Tile", [x, g.ints(1, 2, 1, 3)]),
      g.op("DepthToSpace", [x], { blocksize: 2, mode: "CRD" }),
      g.op("SpaceToDepth", [g.input([2, 3, 4, 6], dtype)], { blocksize: 2 }),
      g.op("Split", [x, g.ints(1, 7)], { axis: 1 }, 2),
      g.op("Trilu", [x, g.input([], { dtype: "int64", values: [1] })], { upper: 0 }),
    ];
  }),
  ...atEachWidth(
    "concatenation",
    (g, dtype) => {
      const pieces = Array.from({ length: 21 }, (_, index) =>
        g.input([3, index === 4 ? "n" : 1 + (index % 3)], dtype),
      );
      return [
        g.op("Concat", pieces, { axis: 1 }),
        g.op(
          "Concat",
          pieces.map((piece) => g.op("Transpose", [piece])),
          { axis: 0 },
        ),
      ];
    },
    LENGTHS,
  ),
  ...atEachWidth("padding", (g, dtype) => {
    const x = g.input([2, 3, 5], dtype);
    const pads = g.ints(0, 7, -1, 1, 2, 6);
    return [
      g.op("Pad", [x, pads, g.input([], dtype)]),
      ...["constant", "edge", "reflect", "wrap"].map((mode) => g.op("Pad", [x, pads], { mode })),
    ];
  }),
  ...atEachWidth("gathers", (g, dtype) => {
    const x = g.input([4, 5, 7], dtype);
    return [
      g.op("Gather", [x, indices(g, [2, 3], 5)], { axis: 1 }),
      g.op("Gather", [g.constant([50, 3], dtype), g.input([9], { dtype: "int32" })]),
      g.op("GatherElements", [x, indices(g, [3, 5, 9], 7)], { axis: 2 }),
      g.op("GatherND", [x, indices(g, [4, 6, 1], 5)], { batch_dims: 1 }),
    ];
  }),
  ...atEachWidth("scatters, where the last update wins,", (g, dtype) => {
    const x = g.input([4, 5, 3], dtype);
    return [
      g.op("ScatterND", [x, indices(g, [300, 2], 3), g.input([300, 3], dtype)]),
      g.op("ScatterElements", [x, indices(g, [2, 9, 1], 5), g.input([2, 9, 1], dtype)], { axis: 1 }),
    ];
  }),
  generators: sample((g) => {
    const shape = g.op("Shape", [g.input(["n", 3])]);
    const length = g.op("Gather", [shape, g.scalar(0, "int64")]);
    const start = g.scalar(2 ** 40, "int64");
    return [
      g.op("Range", [start, g.op("Add", [start, length]), g.scalar(2, "int64")]),
      g.op("ConstantOfShape", [shape], {
        value: { tensor: tensorMessage({ dtype: "int8", shape: [1], data: Int8Array.of(-3) }) },
      }),
      g.op("OneHot", [indices(g, ["n", 2], 9), g.scalar(6, "int64"), g.input([2])], { axis: 1 }),
    ];
  }, LENGTHS),
  resizes: sample((g) => {
    const x = g.input([1, 3, 6, 7]);
    return [
      resize(g, x, [1, 3, 13, 9], { mode: "linear" }),
      resize(g, x, [1, 3, 4, 3], { mode: "cubic", antialias: 1 }),
      resize(g, g.input([1, 3, 6, 7], { dtype: "uint8" }), [1, 2, 9, 21], { mode: "nearest" }),
    ];
  }),
};
