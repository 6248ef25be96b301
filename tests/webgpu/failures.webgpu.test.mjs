import assert from "node:assert/strict";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { decoderSample } from "../backends/support/attention_samples.mjs";
import { sample } from "../backends/support/samples.mjs";
import { assertSameResults, decodeByHand } from "../backends/support/suite.mjs";
import { failure, loadFor, outputOfScript } from "../js/support/fixtures.mjs";
import { lookupModel, rotationCase, rotationModel } from "../js/support/models.mjs";
import { bufferWith, watchedDevice } from "./support/devices.mjs";

test("an index out of range fails its run, even one that 32 bits would bring into range", async (t) => {
  const model = await loadFor(t, lookupModel(), { backend: "webgpu" });
  for (const index of [3n, -4n, 2n ** 32n + 1n]) {
    const message = `Gather node "y_node": Index ${index} is out of range for an axis of size 3.`;
    await assert.rejects(model.run({ index: tensor([0n, index]) }), failure("RUN_FAILED", message));
  }
  assert.deepEqual([...(await model.run({ index: tensor([-1n, 0n]) })).y.data], [30, 10]);
});

test("an integer divided by zero fails its run", async (t) => {
  const { model: bytes } = sample((g) =>
    g.op("Div", [g.input([2], { dtype: "int32" }), g.input([2], { dtype: "int32" })]),
  );
  const model = await loadFor(t, bytes, { backend: "webgpu" });
  const feeds = { x0: tensor([4, 5], [2], "int32"), x1: tensor([2, 0], [2], "int32") };
  await assert.rejects(model.run(feeds), failure("RUN_FAILED", "divided by zero"));
});

test("a lost device rejects the run that it interrupts and those after it", async (t) => {
  const { device } = await watchedDevice(t);
  const model = await loadFor(t, rotationModel(16, 2), { device });
  const { x } = rotationCase(4, 16, 2);
  await model.run({ x });
  const interrupted = model.run({ x });
  device.destroy();
  await assert.rejects(interrupted, failure("DEVICE_LOST", "Load the model again"));
  await assert.rejects(model.run({ x }), failure("DEVICE_LOST"));
  await assert.rejects(load(rotationModel(16, 2), { device }), failure("DEVICE_LOST"));
});

test("a failed allocation rejects its run, and leaves the model usable", async (t) => {
  const { device, state } = await watchedDevice(t);
  const model = await loadFor(t, rotationModel(16, 3), { device });
  const [small, large] = [rotationCase(2, 16, 3), rotationCase(50, 16, 3)];
  await model.run({ x: small.x });
  state.isFull = true;
  await assert.rejects(model.run({ x: large.x }), failure("OUT_OF_MEMORY", "No room."));
  state.isFull = false;
  for (const { x, y } of [small, large]) assert.deepEqual((await model.run({ x })).y, y);
});

test("a profile whose queries cannot be made does not spoil the next one", async (t) => {
  const { device } = await watchedDevice(t, { requiredFeatures: ["timestamp-query"] });
  const model = await loadFor(t, rotationModel(16, 3), { device });
  const { x } = rotationCase(2, 16, 3);
  const create = device.createQuerySet;
  device.createQuerySet = (descriptor) => create({ ...descriptor, count: 1e6 });
  await assert.rejects(model.profile({ x }), failure("INTERNAL", "WebGPU has failed"));
  device.createQuerySet = create;
  assert.equal((await model.profile({ x })).length, 3);
});

test("weights that do not fit fail the load, and leave no buffer behind", async (t) => {
  const { device, state } = await watchedDevice(t);
  state.isFull = true;
  await assert.rejects(load(rotationModel(16, 3), { device }), failure("OUT_OF_MEMORY"));
  assert.equal(state.liveBuffers.size, 0);
});

test("an aborted run leaves the cache as it was, and a failed allocation says that it is gone", async (t) => {
  const { device, state } = await watchedDevice(t);
  const decoder = decoderSample([4, 1, 90]);
  const expected = await decodeByHand(decoder);
  const [first, second, long] = decoder.runs.map(({ x0 }) => ({ x0 }));
  const model = await loadFor(t, decoder.model, { device, state: true });
  const results = [await model.run(first)];
  const controller = new AbortController();
  const aborted = model.run(first, { signal: controller.signal });
  controller.abort();
  await assert.rejects(aborted, failure("ABORTED"));
  results.push(await model.run(second));
  state.isFull = true;
  await assert.rejects(model.run(long), failure("OUT_OF_MEMORY", "state has been reset"));
  state.isFull = false;
  results.push(await model.run(first));
  assertSameResults(results, [expected[0], expected[1], expected[0]]);
});

test("a lost device is told as such by a model with state", async (t) => {
  const { device } = await watchedDevice(t);
  const { model: bytes, runs } = decoderSample([2]);
  const model = await loadFor(t, bytes, { device, state: true });
  device.destroy();
  await assert.rejects(model.run({ x0: runs[0].x0 }), failure("DEVICE_LOST"));
});

test("where an aborted run loses the cache, it says so", async (t) => {
  const { device, state } = await watchedDevice(t);
  const { model: bytes, runs } = decoderSample([2, 90]);
  const model = await loadFor(t, bytes, { device, state: true });
  await model.run({ x0: runs[0].x0 });
  state.isFull = true;
  const controller = new AbortController();
  const aborted = model.run({ x0: runs[1].x0 }, { signal: controller.signal });
  controller.abort();
  await assert.rejects(aborted, failure("OUT_OF_MEMORY", "state has been reset"));
});

test("an output's buffer that is too small costs no state", async (t) => {
  const decoder = decoderSample([3, 2]);
  const [first, second] = decoder.runs.map(({ x0 }) => ({ x0 }));
  const model = await loadFor(t, decoder.model, { backend: "webgpu", state: true });
  const results = [await model.run(first)];
  const gpuOutputs = { y: bufferWith(model.device, new Float32Array(1)) };
  await assert.rejects(model.run(second, { gpuOutputs }), failure("INVALID_ARGUMENT", "has 4 bytes"));
  results.push(await model.run(second));
  assertSameResults(results, await decodeByHand(decoder));
});

test("in a worker, a model runs on the GPU, but its tensors cannot stay there", async (t) => {
  const decoder = decoderSample([3, 2]);
  const [first, second] = decoder.runs.map(({ x0 }) => ({ x0 }));
  const model = await loadFor(t, decoder.model, { backend: "webgpu", state: true, worker: true });
  assert.deepEqual([model.backend, model.worker, model.device], ["webgpu", true, undefined]);
  await assert.rejects(
    model.run(first, { gpuOutputs: { y: true } }),
    failure("INVALID_ARGUMENT", "worker: false"),
  );
  assertSameResults([await model.run(first), await model.run(second)], await decodeByHand(decoder));
});

test("a script exits by itself without disposing of its model", async () => {
  const script = `import { load } from "firecrest";
    const model = await load("demo/digits.onnx", { backend: "webgpu" });
    await model.run({ image: { dtype: "float32", shape: [1, 1, 28, 28], data: new Float32Array(784) } });
    console.log(model.backend);`;
  assert.equal(await outputOfScript(script), "webgpu");
});
