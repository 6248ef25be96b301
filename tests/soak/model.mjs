import { sample } from "../backends/support/samples.mjs";
import { GRAPH_ATTRIBUTE } from "../js/support/models.mjs";

const SIZES = [
  { batch: 1, side: 8 },
  { batch: 3, side: 24 },
  { batch: 0, side: 5 },
  { batch: 2, side: 17 },
];

/** A small network, with feeds of several shapes. `index` and `divisor` can make a run fail, and `trips` endless. */
export function soakSample() {
  return sample((g) => {
    const image = g.input(["batch", 4, "side", "side"], { name: "image" });
    const maps = g.op("Relu", [g.op("Conv", [image, g.constant([16, 4, 3, 3], { range: [-0.3, 0.3] })])]);
    const features = g.op("Flatten", [g.op("GlobalAveragePool", [maps])]);
    const step = [
      { opType: "MatMul", inputs: ["value", g.constant([16, 16], { range: [-0.3, 0.3] })], outputs: ["sum"] },
      { opType: "Tanh", inputs: ["sum"], outputs: ["next"] },
    ];
    const named = (...names) => names.map((name) => ({ name }));
    const graph = { inputs: named("trip", "go", "value"), nodes: step, outputs: named("go", "next") };
    const integer = (name, value) => g.input([], { name, dtype: "int64", values: [value] });
    const body = { type: GRAPH_ATTRIBUTE, graph };
    const result = g.op("Loop", [integer("trips", 3), "", features], { body });
    const column = g.op("Div", [integer("index", 14), integer("divisor", 2)]);
    return { scores: g.op("Softmax", [result]), picked: g.op("Gather", [result, column], { axis: 1 }) };
  }, SIZES);
}
