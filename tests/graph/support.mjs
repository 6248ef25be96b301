import { load, tensor } from "firecrest";
import { defineOperator, Graph } from "firecrest/graph";

export const DIGITS = new URL("../../demo/digits.onnx", import.meta.url);

/** The digit model without its Softmax, behind which gradients are too small to tell apart. */
export async function digitLogits() {
  const graph = await Graph.open(DIGITS);
  const logits = graph.operators.at(-1).input();
  logits.rename("logits");
  return graph.cut({ outputs: logits });
}

export const floats = (...shape) => ({ dtype: "float32", shape });

/** The same on every call, and between -1 and 1. */
export function wave(shape, phase = 0) {
  const count = shape.reduce((product, size) => product * size, 1);
  return tensor(
    Float32Array.from({ length: count }, (_, index) => Math.sin(index * 1.7 + phase)),
    shape,
  );
}

/** A graph from `x`, of shape [count], to `y`. */
export async function graphOf(build, options) {
  const graph = await Graph.create(options);
  graph.addOutput(build(graph.addInput("x", floats("count")), graph), "y");
  return graph;
}

/** y = -relu(x), where the value between them is `hidden`. */
export function chain() {
  return graphOf((x, graph) => {
    const hidden = graph.addOperator("Relu", [x], {}, { name: "first" }).output();
    hidden.rename("hidden");
    return graph.addOperator("Neg", [hidden], {}, { name: "second" }).output();
  });
}

/** The outputs' elements. Arrays among the feeds are float32 lists. */
export async function run(source, feeds, options) {
  const model = await load(source, options);
  try {
    const tensors = Object.entries(feeds).map(([name, feed]) => [
      name,
      Array.isArray(feed) ? tensor(feed) : feed,
    ]);
    const outputs = await model.run(Object.fromEntries(tensors));
    // Adding 0 makes -0 into 0.
    const plain = (item) => (typeof item === "number" ? item + 0 : item);
    return Object.fromEntries(
      Object.entries(outputs).map(([name, { data }]) => [name, Array.from(data, plain)]),
    );
  } finally {
    await model.dispose();
  }
}

export const typesOf = (graph) => graph.operators.map(({ type }) => type);

/** All that an edit could change. */
export function snapshot(graph) {
  const describe = (value) => value && `${value.name} ${value.dtype} ${value.shape}`;
  return {
    inputs: graph.inputs.map(describe),
    outputs: graph.outputs.map(describe),
    operators: graph.operators.map((op) => [
      op.type,
      op.name,
      op.inputs.map(describe),
      op.outputs.map(describe),
    ]),
  };
}

/** y = factor * x * x, with these fields in place of the usual ones. */
export function square(fields = {}) {
  return defineOperator({
    domain: "com.example",
    name: "Square",
    inputs: { x: ["float32", "float64"] },
    outputs: { y: { like: "x" } },
    attributes: { factor: { kind: "float", default: 1 } },
    shape: ([x]) => [x.shape],
    kernel([x], [y], { factor }) {
      for (let index = 0; index < x.data.length; index++) y.data[index] = factor * x.data[index] ** 2;
    },
    ...fields,
  });
}

export const decomposeSquare = (op, builder) =>
  builder.add("Mul", [builder.add("Mul", [op.input(), op.input()]), op.attributes.factor]);
