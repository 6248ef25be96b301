import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import {
  failure,
  folderWith,
  loadFor,
  outputOfScript,
  runtimeWithWorker,
  serverWith,
} from "./support/fixtures.mjs";
import {
  binarizerModel,
  echoModel,
  externalDataModel,
  lookupModel,
  mapType,
  OFFSETS,
  optionalType,
  rotationCase,
  rotationModel,
  sequenceType,
  swappingModel,
  tensorType,
} from "./support/models.mjs";

const BYTES = rotationModel(128, 3);
const { x, y } = rotationCase(64, 128, 3);

async function loadInWorker(t, source, options) {
  const model = await loadFor(t, source, { worker: true, ...options });
  assert.equal(model.worker, true);
  return model;
}

test("in Node a model is inline by default, and is the same in a worker", async (t) => {
  const inline = await loadFor(t, BYTES, { threads: 2 });
  const remote = await loadInWorker(t, BYTES, { threads: 2 });
  assert.equal(inline.worker, false);
  assert.deepEqual({ ...remote, worker: false }, { ...inline });
  assert.deepEqual(await Promise.all([inline.run({ x }), remote.run({ x }), remote.run({ x })]), [
    { y },
    { y },
    { y },
  ]);
  assert.deepEqual(await remote.stats(), await inline.stats());
  assert.equal((await remote.profile({ x })).length, 3);
});

test("every kind of source reaches a worker, and stays whole", async (t) => {
  // Of several pieces.
  const bytes = Buffer.from(rotationModel(1200, 1));
  const original = Buffer.from(bytes);
  const large = rotationCase(1, 1200, 1);
  const { url } = await serverWith(t, { "/model": bytes });
  const stream = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  const path = join(folderWith(t, { model: bytes }), "model");
  for (const source of [bytes, new Blob([bytes]), new Response(stream), `${url}/model`, path]) {
    assert.deepEqual(await (await loadInWorker(t, source)).run({ x: large.x }), { y: large.y });
  }
  assert.deepEqual(bytes, original);
});

test("a worker gets external data and the full binary", async (t) => {
  const { url } = await serverWith(t, { "/model": externalDataModel("data"), "/data": OFFSETS });
  const external = await loadInWorker(t, `${url}/model`);
  assert.deepEqual(await external.run({ x: tensor([1, 2, 3]) }), { y: tensor([11, 22, 33]) });
  const rare = await loadInWorker(t, binarizerModel());
  assert.deepEqual(await rare.run({ x: tensor([-1, 2]) }), { y: tensor([0, 1]) });
});

test("every kind of value crosses, and the feeds stay the caller's", async (t) => {
  const vector = tensorType("float32", [2]);
  const types = {
    view: vector,
    foreign: vector,
    text: tensorType("string", [1]),
    list: sequenceType(vector),
    nothing: optionalType(vector),
    map: mapType("string", "int64"),
  };
  const model = await loadInWorker(t, echoModel(Object.entries(types)));
  const shared = new Float32Array(new SharedArrayBuffer(16));
  shared.set([0, 1, 2, 3]);
  const pair = tensor([4, 5]);
  const foreign = Object.create(pair);
  const plain = { text: tensor(["火"]), list: [pair, pair], nothing: null, map: new Map([["a", 1]]) };
  const result = model.run({ ...plain, view: tensor(shared.subarray(1, 3)), foreign });
  shared.fill(9);
  assert.deepEqual(await result, { ...plain, view: tensor([1, 2]), foreign: tensor([4, 5]) });
  assert.deepEqual([...pair.data], [4, 5]);
});

test("errors keep their class, code and message", async (t) => {
  const { url } = await serverWith(t, { "/model": externalDataModel("data") });
  const options = { worker: true };
  await assert.rejects(
    load(new Uint8Array(9), options),
    failure("INVALID_MODEL", /^Cannot load the given bytes: (?!Cannot)/),
  );
  await assert.rejects(load(`${url}/absent`, options), failure("READ_FAILED", `${url}/absent`, "404"));
  await assert.rejects(load(`${url}/model`, options), failure("EXTERNAL_DATA", `${url}/data`, "404"));
  await assert.rejects(load(externalDataModel("../data"), options), failure("EXTERNAL_DATA", "outside"));
  const model = await loadInWorker(t, lookupModel());
  await assert.rejects(model.run({ index: tensor([3n]) }), failure("RUN_FAILED", "y_node"));
  assert.deepEqual(await model.run({ index: tensor([2n]) }), { y: tensor([30]) });
});

test("a signal stops a run inside the worker", async (t) => {
  const model = await loadInWorker(t, swappingModel());
  const feeds = (trips) => ({ x: tensor([1, 2], [1, 2]), trips: tensor(trips) });
  const endless = model.run(feeds(2n ** 62n), { signal: AbortSignal.timeout(100) });
  await assert.rejects(endless, (error) => failure("ABORTED")(error) && error.cause.name === "TimeoutError");
  assert.deepEqual(await model.run(feeds(1n)), { y: tensor([2, 1], [1, 2]) });
});

test("a signal ends a worker's download", async (t) => {
  const controller = new AbortController();
  let hasClosed;
  const { url } = await serverWith(t, {
    "/model": (response) => {
      hasClosed = new Promise((resolve) => response.on("close", resolve));
      response.write(BYTES.subarray(0, 100));
    },
  });
  const onProgress = ({ loaded }) => loaded > 0 && controller.abort();
  await assert.rejects(
    load(`${url}/model`, { worker: true, onProgress, signal: controller.signal }),
    failure("ABORTED"),
  );
  await hasClosed;
});

test("a model goes on inline where its worker fails to start, or never answers", async (t) => {
  for (const script of ["throw new Error('broken');", "setInterval(() => {}, 1000);"]) {
    const model = await loadFor(t, BYTES, {
      worker: true,
      threads: 2,
      runtimeFolder: runtimeWithWorker(t, script),
    });
    assert.deepEqual([model.worker, model.threads], [false, 1]);
    assert.deepEqual(await model.run({ x }), { y });
  }
});

test("when a worker dies, its calls reject and dispose resolves", async (t) => {
  const script = `import "./real.js";
    const serve = self.onmessage;
    self.onmessage = (event) => (event.data.method === "run" ? process.exit(7) : serve(event));`;
  const model = await loadInWorker(t, BYTES, { runtimeFolder: runtimeWithWorker(t, script) });
  const calls = [model.run({ x }), model.stats()];
  await Promise.all(calls.map((call) => assert.rejects(call, failure("CRASHED", "worker died", "7"))));
  await model.dispose();
});

test("a script waits for a worker's result, and exits without dispose", async () => {
  const script = `
    import { load, tensor } from "firecrest";
    globalThis.model = await load("demo/digits.onnx", { worker: true, threads: 2 });
    const { probabilities } = await model.run({ image: tensor(new Float32Array(784), [1, 1, 28, 28]) });
    console.log(model.worker, model.threads, probabilities.shape.join());`;
  assert.equal(await outputOfScript(script), "true 2 1,10");
});

test("a runtime folder without the binary is named, with what to do", async (t) => {
  const runtimeFolder = folderWith(t, {});
  for (const worker of [false, true])
    await assert.rejects(
      load(BYTES, { worker, runtimeFolder }),
      failure("UNAVAILABLE", runtimeFolder, "runtimeFolder"),
    );
});
