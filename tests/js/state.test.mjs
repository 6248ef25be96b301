import assert from "node:assert/strict";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { failure, loadFor } from "./support/fixtures.mjs";
import { summingModel } from "./support/models.mjs";

const column = (...values) => ({ x: tensor(values, [values.length, 1]) });
const sum = (value) => ({ sum: tensor([value], [1, 1]) });

for (const backend of ["cpu", "reference"]) {
  test(`on ${backend}, state is found by name, carried, read, replaced and reset`, async (t) => {
    const model = await loadFor(t, summingModel(), { state: true, backend });
    assert.deepEqual(model.state, { "present.0": "past_key_values.0" });
    assert.deepEqual(await model.run(column(1, 10)), sum(11));
    assert.deepEqual(await model.run(column(2, 20), { outputs: ["present.0"] }), {
      "present.0": tensor([1, 2, 10, 20], [2, 2]),
    });
    assert.deepEqual(
      await model.run({ ...column(3), "past_key_values.0": tensor([100, 200], [1, 2]) }),
      sum(303),
    );
    assert.deepEqual(await model.run(column(4)), sum(307));
    await model.reset();
    assert.deepEqual(await model.run(column(5, 6, 7)), sum(18));
  });
}

test("runs and resets take effect in the order of their calls", async (t) => {
  const model = await loadFor(t, summingModel(), { state: true });
  const calls = [model.run(column(1)), model.run(column(2)), model.reset(), model.run(column(4))];
  assert.deepEqual(await Promise.all(calls), [sum(1), sum(3), undefined, sum(4)]);
});

test("a run that is refused leaves the state as it was", async (t) => {
  const model = await loadFor(t, summingModel(), { state: true });
  await model.run(column(1));
  await assert.rejects(model.run(column(1, 2)), failure("INVALID_INPUT", /past_key_values\.0/));
  assert.deepEqual(await model.run(column(2)), sum(3));
});

test("state with other names must be named", async (t) => {
  const bytes = summingModel("état", "__proto__");
  await assert.rejects(load(bytes, { state: true }), failure("INVALID_INPUT", /Name the state/));
  await assert.rejects(load(bytes, { state: { sum: "y" } }), failure("INVALID_INPUT", /no such input/));
  await assert.rejects(load(bytes, { state: { sum: 1 } }), failure("INVALID_ARGUMENT", /option state/));
  const model = await loadFor(t, bytes, { state: Object.fromEntries([["__proto__", "état"]]) });
  await model.run(column(1));
  assert.deepEqual(await model.run(column(2)), sum(3));
});

test("without the option a model keeps nothing", async (t) => {
  const model = await loadFor(t, summingModel());
  assert.deepEqual(model.state, {});
  await assert.rejects(model.run(column(1)), failure("INVALID_INPUT", /is missing/));
});

for (const worker of [false, true]) {
  test(`with worker: ${worker}, a run that is aborted too late either counts or rejects, never both`, async (t) => {
    const model = await loadFor(t, summingModel(), { state: true, worker });
    const controller = new AbortController();
    const { signal } = controller;
    const runs = Promise.allSettled([model.run(column(1), { signal }), model.run(column(10), { signal })]);
    controller.abort();
    const [begun, queued] = await runs;
    failure("ABORTED")(queued.reason);
    assert.deepEqual(await model.run(column(100)), sum(begun.status === "fulfilled" ? 101 : 100));
  });
}
