import assert from "node:assert/strict";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { failure, loadFor, outputOfScript } from "./support/fixtures.mjs";
import { outerSumModel, rotationCase, rotationModel } from "./support/models.mjs";

const BYTES = rotationModel(64, 4);
const { x, y } = rotationCase(128, 64, 4);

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

test("dispose lets earlier runs finish, refuses later calls and can be repeated", async () => {
  const model = await load(BYTES, { threads: 2 });
  const runs = [model.run({ x }), model.run({ x })];
  const disposal = model[Symbol.asyncDispose]();
  await assert.rejects(model.run({ x }), failure("DISPOSED"));
  assert.deepEqual(await Promise.all(runs), [{ y }, { y }]);
  await Promise.all([disposal, model.dispose()]);
  await assert.rejects(model.profile({ x }), failure("DISPOSED"));
  await assert.rejects(model.stats(), failure("DISPOSED"));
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
  const ones = (...shape) => tensor(new Float32Array(shape[0]).fill(1), shape);
  await assert.rejects(model.run({ column: ones(5000, 1), row: ones(5000) }), failure("OUT_OF_MEMORY"));
  assert.deepEqual((await model.run({ column: ones(2, 1), row: ones(1) })).y, tensor([2, 2], [2, 1]));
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
