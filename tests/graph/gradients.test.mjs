// The rules themselves are tested in tests/core/gradients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { findDifference } from "../../tools/conformance/compare.mjs";
import { failure } from "../js/support/fixtures.mjs";
import { chain, decomposeSquare, digitLogits, graphOf, run, snapshot, square, wave } from "./support.mjs";

const feeds = { x: [-2, 3], y_grad: [1, 10] };
const namesOf = (values) => values.map(({ name }) => name);
const backwardOf = (graph) => graph.gradient({ of: "y", wrt: ["x"] });

test("the backward graph is a new one, with further inputs and outputs", async () => {
  const graph = await chain();
  const before = snapshot(graph);
  const backward = graph.gradient({ of: "y", wrt: ["x", graph.variable("hidden")] });
  assert.deepEqual(namesOf(backward.inputs), ["x", "y_grad"]);
  assert.deepEqual(await run(backward, feeds), { y: [0, -3], x_grad: [0, -10], hidden_grad: [-1, -10] });
  assert.deepEqual(snapshot(graph), before);
});

test("a weight's gradient is summed over its readers and over a broadcast", async () => {
  const graph = await graphOf((x, graph) => {
    const weight = graph.constant(tensor(5), "weight");
    return graph.add("Add", [graph.add("Mul", [x, weight]), weight]);
  });
  const { weight_grad } = await run(graph.gradient({ of: "y", wrt: "weight" }), feeds);
  assert.deepEqual(weight_grad, [-2 + 30 + 11]);
});

test("a backward graph is differentiated again", async () => {
  const first = backwardOf(await graphOf((x, graph) => graph.add("Mul", [graph.add("Mul", [x, x]), x])));
  first.variable("x_grad").rename("slope");
  const second = first.gradient({ of: "slope", wrt: "x" });
  assert.deepEqual((await run(second, { x: [-2, 3], y_grad: [1, 1], slope_grad: [1, 1] })).x_grad, [-12, 18]);
});

test("an optimised model has the gradient of the original, on tuned kernels and on the reference", async () => {
  const graph = await digitLogits();
  const given = { image: wave([3, 1, 28, 28]), logits_grad: wave([3, 10]) };
  const gradientOn = async (backend) =>
    tensor((await run(graph.gradient({ of: "logits", wrt: "image" }), given, { backend })).image_grad);
  const expected = await gradientOn("reference");
  assert.ok(expected.data.some((value) => Math.abs(value) > 0.01));
  graph.optimize();
  assert.equal(findDifference(await gradientOn("cpu"), expected), undefined);
});

test("a custom operator's gradient is its own, or else that of its decomposition", async () => {
  const gradient = (op, [grad], builder) => builder.add("Mul", [builder.add("Mul", [grad, op.input()]), 2]);
  for (const operator of [square({ gradient }), square({ decompose: decomposeSquare })]) {
    const graph = await graphOf((x, graph) => graph.add(operator, [x]));
    assert.deepEqual((await run(backwardOf(graph), feeds)).x_grad, [-4, 60]);
  }
});

test("an operator with no gradient, or a wrong one, is named", async () => {
  const using = (fields) =>
    graphOf((x, graph) => graph.addOperator(square(fields), [x], {}, { name: "mine" }).output());
  const lacking = await using({});
  assert.throws(() => backwardOf(lacking), failure("INVALID_EDIT", "com.example.Square"));
  const wrong = await using({ gradient: (_, [grad], builder) => builder.add("IsNaN", [grad]) });
  assert.throws(() => backwardOf(wrong), failure("INVALID_EDIT", '"mine"', "bool"));
});

test("an unknown name, or none, is refused", async () => {
  const graph = await chain();
  assert.throws(
    () => graph.gradient({ of: "y", wrt: "hiden" }),
    failure("INVALID_EDIT", '"hiden"', "hidden"),
  );
  assert.throws(() => graph.gradient({ of: "y" }), failure("INVALID_ARGUMENT", "wrt"));
});

test("a gradient may be a custom operator too, and null is zeros", async () => {
  const backward = square({
    name: "SquareBackward",
    inputs: { x: "float32", grad: "float32" },
    kernel: ([x, grad], [y]) => y.data.set(x.data.map((value, index) => 2 * value * grad.data[index])),
  });
  const gradientBy = async (gradient) => {
    const operator = square({ inputs: { x: "float32", unused: { like: "x", optional: true } }, gradient });
    return (await run(backwardOf(await graphOf((x, graph) => graph.add(operator, [x]))), feeds)).x_grad;
  };
  assert.deepEqual(
    await gradientBy((op, [grad], builder) => [builder.add(backward, [op.input(), grad]), null]),
    [-4, 60],
  );
  assert.deepEqual(await gradientBy(() => null), [0, 0]);
});
