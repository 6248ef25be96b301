import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { failure, loadFor } from "./support/fixtures.mjs";
import { arithmeticModel, lookupModel, rotationCase, rotationModel } from "./support/models.mjs";

const pairs = (...values) => tensor(values, [values.length / 2, 2]);

/** Makes every reading of the clock a second later than the last, so that each step ends a time slice. */
function hurryClock(t) {
  let now = performance.now();
  t.mock.method(performance, "now", () => (now += 1000));
}

for (const backend of ["cpu", "reference"]) {
  test(`one model on the ${backend} backend serves any batch size`, async (t) => {
    const model = await loadFor(t, rotationModel(8, 3), { backend });
    for (const rows of [1, 300, 0, 2]) {
      const { x, y } = rotationCase(rows, 8, 3);
      assert.deepEqual(await model.run({ x }), { y });
    }
  });

  test(`a run that fails on the ${backend} backend leaves the model usable`, async (t) => {
    const model = await loadFor(t, lookupModel(), { backend });
    // More failures than the stack would survive if each leaked its frames.
    for (let round = 0; round < 5000; round++) {
      await assert.rejects(model.run({ index: tensor([3n]) }), failure("RUN_FAILED", "y_node"));
    }
    assert.deepEqual(await model.run({ index: tensor([2n, 0n]) }), { y: tensor([30, 10]) });
  });
}

test("only the outputs that are asked for come back", async (t) => {
  const model = await loadFor(t, arithmeticModel());
  const feeds = { a: pairs(1, 2), b: pairs(3, 4) };
  assert.deepEqual(await model.run(feeds, { outputs: ["product", "product"] }), { product: pairs(3, 8) });
  assert.deepEqual(await model.run(feeds), { sum: pairs(4, 6), product: pairs(3, 8) });
});

test("feeds stay as they were, and outputs belong to the caller", async (t) => {
  const model = await loadFor(t, arithmeticModel());
  const a = pairs(1, 2);
  const { sum } = await model.run({ a, b: a });
  await model.run({ a: sum, b: sum });
  await model.dispose();
  assert.deepEqual([a, sum], [pairs(1, 2), pairs(2, 4)]);
  assert.ok(sum.data.buffer instanceof ArrayBuffer);
  assert.equal(sum.data.buffer.byteLength, 8);
});

test("each mistake in a call shows what the model expects, and the model goes on", async (t) => {
  const model = await loadFor(t, arithmeticModel());
  const a = pairs(1, 2);
  const mistakes = [
    [{ a }, '"b" is missing', "[batch, 2]"],
    [{ a, b: null }, '"b" is missing'],
    [{ a, b: a, c: a }, 'no input "c"', '"a" (float32 [batch, 2])'],
    [[a, a], "an Array", '"a"'],
    [undefined, "undefined", '"a"'],
    [{ a, b: a.data }, '"b" is a Float32Array', "[batch, 2]"],
    [{ a, b: { ...a, data: [1, 2] } }, '"b"', "needs Float32Array"],
    [{ a, b: { ...a, data: new Int32Array(2) } }, "Int32Array", "needs Float32Array"],
    [{ a, b: { ...a, data: new Float32Array(3) } }, "length 3", "needs 2"],
    [{ a, b: { ...a, shape: [-1, -2] } }, "[-1, -2]", "[batch, 2]"],
    [{ a, b: tensor([1, 2], [1, 2], "int32") }, '"b"', "int32", "float32"],
    [{ a, b: tensor([1, 2, 3], [1, 3]) }, '"b"', "[1, 3]", "[batch, 2]"],
    [{ a, b: tensor([1, 2]) }, '"b"', "[2]", "[batch, 2]"],
  ];
  for (const [feeds, ...parts] of mistakes) {
    await assert.rejects(model.run(feeds), failure("INVALID_INPUT", ...parts));
  }
  const feeds = { a, b: a };
  await assert.rejects(
    model.run(feeds, { outputs: ["total"] }),
    failure("INVALID_INPUT", '"total"', '"sum"'),
  );
  await assert.rejects(model.run(feeds, { outputs: "sum" }), failure("INVALID_ARGUMENT", "outputs"));
  await assert.rejects(model.run(feeds, { output: ["sum"] }), failure("INVALID_ARGUMENT", '"output"'));
  assert.deepEqual((await model.run(feeds)).sum, pairs(2, 4));
});

test("concurrent runs each see their feeds and options as they were at the call", async (t) => {
  const model = await loadFor(t, arithmeticModel());
  hurryClock(t);
  const a = pairs(0, 0);
  const options = { outputs: ["sum"] };
  const runs = [1, 2, 3].map((value) => model.run({ a: { ...a, data: a.data.fill(value) }, b: a }, options));
  a.data.fill(-1);
  a.shape.length = 0;
  options.outputs[0] = "product";
  assert.deepEqual(await Promise.all(runs), [
    { sum: pairs(2, 2) },
    { sum: pairs(4, 4) },
    { sum: pairs(6, 6) },
  ]);
});

test("a failed run does not disturb those queued behind it", async (t) => {
  const model = await loadFor(t, lookupModel());
  const results = await Promise.allSettled(
    [0n, 9n, 1n].map((index) => model.run({ index: tensor([index]) })),
  );
  assert.deepEqual(
    results.map(({ value, reason }) => value?.y.data[0] ?? reason.code),
    [10, "RUN_FAILED", 20],
  );
});

test("a long run lets other tasks run, and can be aborted from one", async (t) => {
  const model = await loadFor(t, rotationModel(8, 20));
  const { x, y } = rotationCase(2, 8, 20);
  hurryClock(t);
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  const [aborted, next] = [model.run({ x }, { signal: controller.signal }), model.run({ x })];
  await assert.rejects(aborted, failure("ABORTED"));
  assert.deepEqual(await next, { y });
});

test("a queued run is aborted without waiting for its turn", async (t) => {
  const model = await loadFor(t, rotationModel(8, 20));
  const { x } = rotationCase(2, 8, 20);
  hurryClock(t);
  const controller = new AbortController();
  const [first, queued] = [model.run({ x }), model.run({ x }, { signal: controller.signal })];
  controller.abort();
  await assert.rejects(Promise.race([first, queued]), failure("ABORTED"));
  await first;
  await assert.rejects(model.run({ x }, { signal: controller.signal }), failure("ABORTED"));
});

test("a profile lists each step with its time", async (t) => {
  const model = await loadFor(t, rotationModel(8, 2));
  hurryClock(t);
  const steps = await model.profile({ x: rotationCase(5, 8, 2).x });
  assert.deepEqual(
    steps.map(({ name, backend, shape }) => ({ name, backend, shape })),
    ["step1_node", "y_node"].map((name) => ({ name, backend: "cpu", shape: [5, 8] })),
  );
  assert.ok(steps.every(({ operator, milliseconds }) => operator !== "" && milliseconds > 0));
});

test("stats count operators and memory", async (t) => {
  const model = await loadFor(t, rotationModel(16, 10));
  await model.run({ x: rotationCase(1000, 16, 10).x });
  const { operators, weightBytes, workingBytes, unplannedBytes } = await model.stats();
  const valueBytes = 1000 * 16 * 4;
  assert.deepEqual(operators, { imported: 10, optimized: 10 });
  // Each of the ten steps holds its own packed copy of the matrix.
  assert.equal(weightBytes, 10 * 16 * 16 * 4);
  assert.ok(unplannedBytes >= 10 * valueBytes);
  assert.ok(workingBytes >= 2 * valueBytes && workingBytes < unplannedBytes);
});
