import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { load, tensor } from "firecrest";
import { failure, loadFor, outputOfScript, serverWith } from "./support/fixtures.mjs";
import {
  divisionModel,
  endlessModel,
  outerSumModel,
  rotationCase,
  rotationModel,
  slowStepModel,
} from "./support/models.mjs";

const BYTES = rotationModel(64, 4);
const { x, y } = rotationCase(128, 64, 4);

const ones = (...shape) => tensor(new Float32Array(shape[0]).fill(1), shape);
const outerFeeds = (rows, columns) => ({ column: ones(rows, 1), row: ones(columns) });

/** Stands in for an engine that refuses a maximum of more than `mebibytes`. Returns the memories made. */
function limitMemories(t, mebibytes) {
  const memories = [];
  const { Memory } = WebAssembly;
  WebAssembly.Memory = class extends Memory {
    constructor(limits) {
      if (limits.maximum > mebibytes * 16) throw new RangeError("could not allocate memory");
      super(limits);
      memories.push(this);
    }
  };
  t.after(() => Object.assign(WebAssembly, { Memory }));
  return memories;
}

/** Fills with the workers that this thread starts from now on. */
function startedWorkers(t) {
  const workers = [];
  const add = (worker) => workers.push(worker);
  process.on("worker", add);
  t.after(() => process.off("worker", add));
  return workers;
}

async function assertEveryCallFails(model, ...expected) {
  for (const call of [model.run({ x }), model.profile({ x }), model.stats(), model.reset()])
    await assert.rejects(call, failure(...expected));
}

for (const worker of [false, true]) {
  describe(worker ? "in a worker" : "inline", () => {
    test("dispose lets earlier runs finish, refuses later calls and can be repeated", async () => {
      const model = await load(BYTES, { worker, threads: 2 });
      const runs = [model.run({ x }), model.run({ x })];
      const disposals = [model[Symbol.asyncDispose](), model.dispose()];
      await assertEveryCallFails(model, "DISPOSED");
      assert.deepEqual(await Promise.all(runs), [{ y }, { y }]);
      await Promise.all(disposals);
      await model.dispose();
      await assertEveryCallFails(model, "DISPOSED");
      assert.deepEqual(model.inputs[0].shape, ["rows", 64]);
    });

    test("dispose waits for an endless run until that is aborted", async () => {
      const model = await load(endlessModel(), { worker });
      const controller = new AbortController();
      const endless = model.run({}, { signal: controller.signal });
      const disposal = model.dispose();
      assert.equal(await Promise.race([endless, disposal, setTimeout(100, "running")]), "running");
      controller.abort();
      await assert.rejects(endless, failure("ABORTED"));
      await disposal;
    });

    test("a run that needs more than 4 GiB fails alone", async (t) => {
      const model = await loadFor(t, outerSumModel(), { worker });
      await assert.rejects(model.run(outerFeeds(40_000, 40_000)), failure("OUT_OF_MEMORY"));
      assert.deepEqual((await model.run(outerFeeds(2, 1))).y, tensor([2, 2], [2, 1]));
    });

    test("an integer division by zero fails only that run, on any thread's share", async (t) => {
      for (const dtype of ["int32", "int64"]) {
        const model = await loadFor(t, divisionModel(dtype), { worker, threads: 2 });
        const all = (value) => tensor(Array(40_000).fill(value), undefined, dtype);
        const b = tensor(Array(40_000).fill(2).with(-1, 0), undefined, dtype);
        for (const name of ["quotient", "remainder"]) {
          const run = model.run({ a: all(7), b }, { outputs: [name] });
          await assert.rejects(run, failure("RUN_FAILED", `${name}_node`, "zero"));
        }
        assert.deepEqual(await model.run({ a: all(7), b: all(2) }), { quotient: all(3), remainder: all(1) });
      }
    });

    test(`when ${worker ? "the worker" : "a thread"} dies between runs, every call rejects`, async (t) => {
      const workers = startedWorkers(t);
      const model = await load(BYTES, { worker, threads: worker ? 1 : 3 });
      await model.run({ x });
      await workers[0].terminate();
      await assertEveryCallFails(model, "CRASHED", "died");
      await model.dispose();
      await assertEveryCallFails(model, "DISPOSED");
      assert.deepEqual(await (await loadFor(t, BYTES, { worker })).run({ x }), { y });
    });
  });
}

test("dispose ends a worker whose aborted run is stuck in one step", { timeout: 20_000 }, async (t) => {
  const workers = startedWorkers(t);
  const model = await load(slowStepModel(), { worker: true, threads: 2 });
  t.after(() => workers[0].terminate());
  const zeros = (shape) => tensor(new Float32Array(shape[2] * shape[3]), shape);
  const feeds = Object.fromEntries(model.inputs.map(({ name, shape }) => [name, zeros(shape)]));
  const controller = new AbortController();
  const runs = [feeds, feeds].map((each) => model.run(each, { signal: controller.signal }));
  const disposal = model.dispose();
  controller.abort();
  await Promise.all(runs.map((run) => assert.rejects(run, failure("ABORTED"))));
  await disposal;
  assert.equal(workers[0].threadId, -1);
});

test("when a worker dies during a load, the load rejects", async (t) => {
  const workers = startedWorkers(t);
  const { url } = await serverWith(t, { "/model": (response) => response.write(BYTES.subarray(0, 100)) });
  const onProgress = ({ loaded }) => loaded > 0 && workers[0].terminate();
  await assert.rejects(load(`${url}/model`, { worker: true, onProgress }), failure("CRASHED", "worker died"));
});

test("a trap ends its own model and no other", async (t) => {
  const memories = limitMemories(t, 4096);
  const [victim, bystander] = [await loadFor(t, BYTES, { threads: 2 }), await loadFor(t, BYTES)];
  await victim.run({ x });
  new Uint8Array(memories[0].buffer).fill(0xf0);
  await assert.rejects(victim.run({ x }), failure("CRASHED"));
  await assert.rejects(victim.stats(), failure("CRASHED"));
  await victim.dispose();
  assert.deepEqual(await bystander.run({ x }), { y });
  assert.deepEqual(await (await loadFor(t, BYTES)).run({ x }), { y });
});

test("a smaller memory is taken where 4 GiB is refused, and filling it fails only that run", async (t) => {
  limitMemories(t, 100);
  const model = await loadFor(t, outerSumModel());
  await assert.rejects(model.run(outerFeeds(5000, 5000)), failure("OUT_OF_MEMORY"));
  assert.deepEqual((await model.run(outerFeeds(2, 1))).y, tensor([2, 2], [2, 1]));
});

test("a load fails cleanly where no memory is to be had", async (t) => {
  limitMemories(t, 0);
  await assert.rejects(load(BYTES), failure("OUT_OF_MEMORY"));
});

test("a model's memory is collected after dispose, and once the model is unreachable", async () => {
  const script = `
    import { setTimeout } from "node:timers/promises";
    import { load } from "firecrest";
    const memories = [];
    WebAssembly.Memory = class extends WebAssembly.Memory {
      constructor(limits) {
        super(limits);
        memories.push(new WeakRef(this));
      }
    };
    globalThis.disposed = await load("demo/digits.onnx", { threads: 2 });
    await disposed.dispose();
    await (async () => void (await load("demo/digits.onnx", { threads: 2 })))();
    globalThis.live = await load("demo/digits.onnx");
    const held = () => memories.map((memory) => memory.deref() !== undefined).join();
    for (let round = 0; round < 200 && held() !== "false,false,true"; round++) {
      await setTimeout(20);
      gc();
    }
    console.log(held());`;
  assert.equal(await outputOfScript(script, ["--expose-gc"]), "false,false,true");
});

test("importing the package adds no global and touches no WebAssembly", async () => {
  const script = `
    const before = new Set(Reflect.ownKeys(globalThis));
    globalThis.WebAssembly = undefined;
    const { load } = await import("firecrest");
    const added = Reflect.ownKeys(globalThis).filter((key) => !before.has(key));
    console.log(added.length, await load("demo/digits.onnx").catch((error) => error.code));`;
  assert.equal(await outputOfScript(script), "0 UNAVAILABLE");
});
