import { sample } from "./samples.mjs";

const REDUCTIONS = ["Sum", "Mean", "Max", "Min", "L1", "L2", "SumSquare", "LogSumExp"];
const LENGTHS = [{ n: 3 }, { n: 1500 }, { n: 1 }, { n: 70 }];

export const SET_SAMPLES = {
  ...Object.fromEntries(
    [[1], [2], [0, 2], [0, 1, 2]].map((axes) => [
      `reductions over axes ${axes}`,
      sample(
        (g) => {
          const x = g.input([3, "n", 5], { range: [-0.5, 1] });
          return REDUCTIONS.map((name) => g.op(`Reduce${name}`, [x, g.ints(...axes)]));
        },
        [...LENGTHS, { n: 0 }],
      ),
    ]),
  ),
  "reductions of integers": sample((g) => {
    const x = g.input([4, 90], { dtype: "int64", range: [-(2 ** 45), 2 ** 45] });
    const small = g.input([4, 90], { dtype: "int32" });
    return ["Sum", "Max", "Min", "Prod"].flatMap((name) =>
      [x, small].map((each) => g.op(`Reduce${name}`, [each, g.ints(1)])),
    );
  }),
  "extremes, with ties and NaN": sample((g) => {
    const x = g.input([5, "n"], { values: [1, 7, -2, 7, -2, 0, 3, 1, 4, 1, 5, NaN, 2] });
    return [0, 1].flatMap((last) =>
      ["ArgMax", "ArgMin"].map((type) => g.op(type, [x], { axis: 1, select_last_index: last })),
    );
  }, LENGTHS),
  "running sums": sample((g) => [
    g.op("CumSum", [g.input([3, 40, 2]), g.scalar(1, "int64")], { reverse: 1 }),
    g.op("CumSum", [g.input([3, 40], { dtype: "int64" }), g.scalar(-1, "int32")], { exclusive: 1 }),
  ]),
  "softmax along any axis": sample((g) => {
    const x = g.input([2, "n", 6], { range: [-30, 30] });
    return [1, 2].flatMap((axis) => ["Softmax", "LogSoftmax"].map((type) => g.op(type, [x], { axis })));
  }, LENGTHS),
  "softmax of masked rows": sample((g) => {
    const values = [1, -Infinity, 2, -Infinity, -Infinity, -Infinity, -3.4e38, -3.4e38, -3.4e38, NaN, 0, 1];
    return g.op("Softmax", [g.input([4, 3], { values })]);
  }),
  norms: sample((g) => {
    const x = g.input([2, 6, "n"], { range: [2, 5] });
    const byChannel = () => g.input([6], { range: [0.5, 2] });
    return [
      g.op("LayerNormalization", [x, g.input([6, 1]), g.input(["n"])], { axis: 1 }, 3),
      g.op("RMSNormalization", [x, g.input(["n"])]),
      g.op("InstanceNormalization", [x, byChannel(), byChannel()]),
      g.op("GroupNormalization", [x, byChannel(), byChannel()], { num_groups: 2 }),
      g.op("BatchNormalization", [x, byChannel(), byChannel(), byChannel(), byChannel()]),
    ];
  }, LENGTHS),
  pools: sample((g) =>
    [
      [2, 5, 9, 8],
      [1, 2, 11],
      [1, 2, 5, 6, 4],
    ].flatMap((shape) => {
      const x = g.input(shape);
      const each = (value) => Array(shape.length - 2).fill(value);
      const window = {
        kernel_shape: each(3),
        strides: each(2),
        pads: [...each(1), ...each(1)],
        ceil_mode: 1,
      };
      return [
        g.op("MaxPool", [x], window),
        g.op("MaxPool", [g.input(shape, { dtype: "int8" })], window),
        ...[0, 1].map((counts) => g.op("AveragePool", [x], { ...window, count_include_pad: counts })),
        g.op("GlobalAveragePool", [x]),
      ];
    }),
  ),
};
