// The passes rely on shapes and merge values, so what comes after them must not give other results in silence.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { failure } from "../js/support/fixtures.mjs";
import { DIGITS, floats, graphOf, run, snapshot } from "./support.mjs";

/** The mean of relu(x), whose divisor the passes turn into an expression or a constant. */
async function optimisedMean(size) {
  const graph = await Graph.create();
  const positive = graph.add("Relu", [graph.addInput("x", floats(size))]);
  const count = graph.add("Cast", [graph.add("Size", [positive])], { to: "float32" });
  graph.addOutput(graph.add("Div", [graph.add("ReduceSum", [positive]), count]), "mean");
  graph.optimize();
  return graph;
}

const RESHAPING_EDITS = [
  (graph, x) => x.insertAfter((value) => graph.add("Slice", [value, [0], [1]])),
  (graph, x) => x.insertAfter((value) => graph.add("Concat", [value, value], { axis: 0 }), { anyType: true }),
  (graph, x) => x.replaceAllUses(graph.addInput("other", floats("m"))),
];

test("an edit that keeps the shapes is made, and one that changes them is refused, also in a copy or a file", async () => {
  const original = await optimisedMean("n");
  for (const graph of [original.clone(), await Graph.open(await original.save("crest")), original]) {
    const before = snapshot(graph);
    for (const edit of RESHAPING_EDITS)
      assert.throws(
        () => graph.edit(() => edit(graph, graph.inputs[0])),
        failure("INVALID_EDIT", "before optimising"),
      );
    assert.deepEqual(snapshot(graph), before);
    graph.inputs[0].insertAfter((value) => graph.add("Mul", [value, 2]));
    assert.deepEqual(await run(graph, { x: [1, 2, 3, 4] }), { mean: [5] });
  }
});

test("a joined graph still refuses what its second part would", async () => {
  const first = await graphOf((x, graph) => graph.add("Abs", [x]));
  const joined = first.join(await optimisedMean(2));
  assert.deepEqual(await run(joined, { x: [-1, 2] }), { mean: [1.5] });
  await assert.rejects(run(joined, { x: [1, 2, 3, 4] }), failure("INVALID_INPUT", "x must be float32 [2]"));
  const shapeless = first.addInput("shapeless", { dtype: "float32", shape: null });
  const second = await optimisedMean(2);
  assert.throws(() => first.include(second, { x: shapeless }), failure("INVALID_EDIT", "unknown rank"));
});

test("a weight that has been folded away is removed", async () => {
  const graph = await Graph.open(DIGITS);
  const weights = graph.operators[0].input("W");
  const { name } = weights;
  graph.optimize();
  assert.equal(weights.isRemoved, true);
  assert.throws(() => weights.replaceAllUses(graph.inputs[0]), failure("INVALID_EDIT", name, "removed"));
  assert.throws(
    () => graph.gradient({ of: "probabilities", wrt: name }),
    failure("INVALID_EDIT", "no value"),
  );
});

test("equal weights have their own gradients before the passes, and none is given after them", async () => {
  const graph = await graphOf((x, graph) => {
    const [a, b] = ["a", "b"].map((name) => graph.constant(tensor([3]), name));
    return graph.add("Mul", [graph.add("Abs", [graph.add("Add", [x, a])]), b]);
  });
  const backward = graph.gradient({ of: "y", wrt: ["a", "b"] });
  backward.optimize();
  assert.deepEqual(await run(backward, { x: [2], y_grad: [1] }), { y: [15], a_grad: [3], b_grad: [5] });
  graph.optimize();
  assert.throws(() => graph.gradient({ of: "y", wrt: "a" }), failure("INVALID_EDIT", "before optimising"));
});
