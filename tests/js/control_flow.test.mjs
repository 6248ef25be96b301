import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { DTYPES, encode } from "../../tools/conformance/schema.mjs";
import { failure, loadFor } from "./support/fixtures.mjs";
import { tensorType } from "./support/models.mjs";

const GRAPH_ATTRIBUTE = 5;

/** y = x times a matrix that swaps its two columns, `trips` times over. */
function swappingModel() {
  const body = {
    inputs: [{ name: "trip" }, { name: "go" }, { name: "value" }],
    nodes: [{ opType: "MatMul", inputs: ["value", "swap"], outputs: ["next"] }],
    outputs: [{ name: "go" }, { name: "next" }],
  };
  const attributes = [{ name: "body", type: GRAPH_ATTRIBUTE, graph: body }];
  const graph = {
    inputs: [
      { name: "x", type: tensorType("float32", ["batch", 2]) },
      { name: "trips", type: tensorType("int64", []) },
    ],
    initializers: [{ name: "swap", dims: [2, 2], dataType: DTYPES.float32.number, floatData: [0, 1, 1, 0] }],
    nodes: [{ opType: "Loop", inputs: ["trips", "", "x"], outputs: ["y"], attributes }],
    outputs: [{ name: "y" }],
  };
  return encode("Model", { irVersion: 10, opsets: [{ version: 21 }], graph });
}

const x = tensor([1, 2], [1, 2]);
const trips = (count) => tensor([count], [], "int64");

test("an endless Loop is aborted, and the model stays usable", async (t) => {
  const model = await loadFor(t, swappingModel());
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  const endless = model.run({ x, trips: trips(2n ** 63n - 1n) }, { signal: controller.signal });
  await assert.rejects(endless, failure("ABORTED"));
  assert.deepEqual(await model.run({ x, trips: trips(3n) }), { y: tensor([2, 1], [1, 2]) });
});

test("the steps of a body run on tuned kernels and count in the stats", async (t) => {
  const { operators, steps } = await (await loadFor(t, swappingModel())).stats();
  assert.deepEqual(operators, { imported: 2, optimized: 2 });
  assert.deepEqual(steps, { cpu: 1, webgpu: 0, reference: 0 });
});
