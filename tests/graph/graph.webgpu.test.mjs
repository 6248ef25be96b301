import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { defineOperator, Graph } from "firecrest/graph";
import { findDifference } from "../../tools/conformance/compare.mjs";
import { failure, loadFor } from "../js/support/fixtures.mjs";
import { digitLogits, floats, graphOf, run, square, wave } from "./support.mjs";

const GPU = { backend: "webgpu" };

test("a custom operator's WGSL runs in place of its kernel, at each shape", async (t) => {
  const mirror = defineOperator({
    name: "Mirror",
    inputs: { x: { dtype: "float32", rank: 2 }, y: "float32" },
    outputs: { result: "float32" },
    attributes: { factor: { kind: "float" }, shift: { kind: "int", default: -1 } },
    shape: ([x]) => [x.shape],
    kernel: () => assert.fail("The kernel has run."),
    wgsl: `let width = input_x_shape(1);
      let mirrored = input_x(i - i % width + width - 1 - i % width);
      return mirrored * attribute_factor + f32(attribute_shift) + input_y(0); // The end.`,
  });
  const graph = await Graph.create();
  graph.addOutput(
    graph.add(mirror, [graph.addInput("x", floats("rows", "columns")), 1], { factor: 10 }),
    "y",
  );
  const model = await loadFor(t, graph, GPU);
  const mirrored = async (shape) => [...(await model.run({ x: tensor([1, 2, 3, 4], shape) })).y.data];
  assert.deepEqual(
    [await mirrored([2, 2]), await mirrored([1, 4])],
    [
      [20, 10, 40, 30],
      [40, 30, 20, 10],
    ],
  );
});

test("without WGSL a kernel runs on the CPU, between steps on the GPU", async () => {
  const graph = await graphOf((x, graph) =>
    graph.add("Neg", [graph.add(square(), [graph.add("Relu", [x])])]),
  );
  assert.deepEqual(await run(graph, { x: [-2, 3] }, GPU), { y: [0, -9] });
});

test("WGSL that does not compile is an error that shows the compiler's message", async () => {
  const graph = await graphOf((x, graph) => graph.add(square({ wgsl: "return nowhere(i);" }), [x]));
  await assert.rejects(run(graph, { x: [1] }, GPU), failure("INTERNAL", "nowhere"));
});

test("a backward graph gives the reference's gradients on the GPU", async (t) => {
  const graph = await digitLogits();
  const backward = graph.gradient({ of: "logits", wrt: ["image", graph.operators[0].input("W")] });
  const feeds = { image: wave([2, 1, 28, 28]), logits_grad: wave([2, 10]) };
  const model = await loadFor(t, backward, GPU);
  const expected = await (await loadFor(t, backward, { backend: "reference" })).run(feeds);
  for (const [name, value] of Object.entries(await model.run(feeds)))
    assert.equal(findDifference(value, expected[name]), undefined, name);
  const { steps } = await model.stats();
  assert.ok(steps.webgpu > steps.cpu + steps.reference, JSON.stringify(steps));
});
