// types.test.mjs compiles this, and never runs it.
import { load, type Tensor, tensor } from "firecrest";
import { defineOperator, eager, Graph } from "firecrest/graph";

const scale = defineOperator({
  name: "Scale",
  inputs: { x: "float32" },
  outputs: { y: "float32" },
  attributes: { factor: { kind: "float", default: 1 } },
  shape: ([x]) => [x.shape],
  kernel([x], [y], { factor }) {
    for (let index = 0; index < x.data.length; index++) y.data[index] = Number(x.data[index]) * factor;
  },
});

using graph = await Graph.open("model.onnx", { operators: [scale] });
const [x] = graph.inputs;
for (const op of graph.operators) op.replace("LeakyRelu", { alpha: 0.1 });
graph.add("Clip", [x, null, 6]);
graph.add(scale, [x], { factor: 2 });
graph.rewrite((op, builder) => (op.type === "Relu" ? builder.add("Abs", op.inputs) : undefined));
await load(graph.gradient({ of: "logits", wrt: [x] }), { operators: [scale] });
new Blob([await graph.save("onnx")]);
// @ts-expect-error Conv needs weights.
graph.add("Conv", [x]);
// @ts-expect-error It is alpha.
graph.add("LeakyRelu", [x], { alfa: 0.1 });

const ops = await eager();
export const one: Tensor = ops.Pad([tensor([1]), [1, 1]], { mode: "edge" });
export const two: Tensor[] = ops.TopK([one, [1]]);
export const chosen: Tensor[] = ops.Unique([one], {}, { outputs: ["Y"] });
// @ts-expect-error There is no such mode.
ops.Pad([one, [1, 1]], { mode: "mirror" });
// @ts-expect-error There is no such operator.
ops.Rellu([one]);
(await eager({ operators: [scale] })).Scale([one]);
