import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { failure, loadFor } from "./support/fixtures.mjs";
import { endlessModel, swappingModel } from "./support/models.mjs";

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

for (const options of [{}, { worker: true }, { backend: "reference" }]) {
  test(`with ${JSON.stringify(options)}, an endless Loop of constants loads, and can be aborted`, async (t) => {
    const model = await loadFor(t, endlessModel(), options);
    for (const output of ["idle", "busy"]) {
      const endless = model.run({}, { outputs: [output], signal: AbortSignal.timeout(50) });
      await assert.rejects(endless, failure("ABORTED"));
      // It waits for its turn, so the work has really stopped.
      await model.stats();
    }
  });
}

test("the steps of a body run on tuned kernels and count in the stats", async (t) => {
  const { operators, steps } = await (await loadFor(t, swappingModel())).stats();
  assert.deepEqual(operators, { imported: 2, optimized: 2 });
  assert.deepEqual(steps, { cpu: 1, webgpu: 0, reference: 0 });
});
