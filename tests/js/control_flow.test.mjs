import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { failure, loadFor } from "./support/fixtures.mjs";
import { swappingModel } from "./support/models.mjs";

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
