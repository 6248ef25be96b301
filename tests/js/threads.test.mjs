import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { loadFor, outputOfScript, runtimeWithWorker } from "./support/fixtures.mjs";
import { rotationCase, rotationModel } from "./support/models.mjs";

const BYTES = rotationModel(128, 3);
const { x, y } = rotationCase(256, 128, 3);

test("any number of threads gives the same result", async (t) => {
  for (const threads of [1, 2, 3]) {
    const model = await loadFor(t, BYTES, { threads });
    assert.equal(model.threads, threads);
    assert.deepEqual(await model.run({ x }), { y });
  }
});

test("by default a small model has one thread and a large one several", async (t) => {
  assert.equal((await loadFor(t, BYTES)).threads, 1);
  const { threads } = await loadFor(t, rotationModel(600, 1));
  assert.ok(threads >= Math.min(2, availableParallelism()) && threads <= availableParallelism());
});

test("a script with threads exits without dispose", async () => {
  const script = `
    import { load, tensor } from "firecrest";
    globalThis.model = await load("demo/digits.onnx", { threads: 2 });
    const { probabilities } = await model.run({ image: tensor(new Float32Array(784), [1, 1, 28, 28]) });
    console.log(model.threads, probabilities.shape.join());`;
  assert.equal(await outputOfScript(script), "2 1,10");
});

test("threads start from inside a user's own worker", async () => {
  const script = `
    import { Worker } from "node:worker_threads";
    const work = 'import("firecrest").then(async ({ load }) => ' +
      'console.log((await load("demo/digits.onnx", { threads: 2 })).threads))';
    new Worker(work, { eval: true, execArgv: [] });`;
  assert.equal(await outputOfScript(script), "2");
});

test("a model runs on one thread where the others cannot start", async (t) => {
  const model = await loadFor(t, BYTES, { threads: 3, runtimeFolder: runtimeWithWorker(t, "throw 0;") });
  assert.equal(model.threads, 1);
  assert.deepEqual(await model.run({ x }), { y });
});
