import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "firecrest";
import { failure, loadFor } from "../js/support/fixtures.mjs";
import {
  echoModel,
  rotationCase,
  rotationModel,
  splitTableModel,
  tensorType,
} from "../js/support/models.mjs";
import { bufferWith, readBack, USAGE, watchedDevice } from "./support/devices.mjs";

const MODEL = rotationModel(16, 2);
const { x, y } = rotationCase(6, 16, 2);
const onGpu = (device, { dtype, shape, data }) => ({ dtype, shape, buffer: bufferWith(device, data) });

test("from one buffer of the caller's to another, nothing is transferred or created", async (t) => {
  const { device, take } = await watchedDevice(t);
  const model = await loadFor(t, MODEL, { device });
  const feeds = { x: onGpu(device, x) };
  const gpuOutputs = { y: bufferWith(device, new Float32Array(200)) };
  await model.run(feeds, { gpuOutputs });
  take();
  const results = await model.run(feeds, { gpuOutputs });
  assert.deepEqual(take(), { submits: 1, dispatches: 2 });
  assert.equal(results.y.buffer, gpuOutputs.y);
  assert.deepEqual(await readBack(device, results.y), y);
});

test("an output in a new buffer outlives later runs, and can be fed", async (t) => {
  const model = await loadFor(t, MODEL, { backend: "webgpu" });
  const kept = await model.run({ x }, { gpuOutputs: { y: true } });
  assert.deepEqual((await model.run({ x: kept.y })).y, rotationCase(6, 16, 4).y);
  assert.deepEqual(await readBack(model.device, kept.y), y);
});

test("values that no shader touches still change sides", async (t) => {
  const echo = await loadFor(t, echoModel([["x", tensorType("float32", [6, 16])]]), { backend: "webgpu" });
  assert.deepEqual((await echo.run({ x: onGpu(echo.device, x) })).x, x);
  const constant = await loadFor(t, splitTableModel(4), { backend: "webgpu" });
  const { high } = await constant.run({}, { gpuOutputs: { high: true } });
  assert.deepEqual([...(await readBack(constant.device, high)).data], [2, 3]);
});

test("a buffer that cannot serve is named, and the model stays usable", async (t) => {
  const model = await loadFor(t, MODEL, { backend: "webgpu" });
  const short = bufferWith(model.device, new Float32Array(5));
  const unreadable = model.device.createBuffer({ size: 1000, usage: USAGE.copyDestination });
  const feeding = (buffer, shape = x.shape) => model.run({ x: { dtype: "float32", shape, buffer } });
  await assert.rejects(feeding(short), failure("INVALID_INPUT", '"x" has 20 bytes, and needs 384'));
  await assert.rejects(feeding(unreadable), failure("INVALID_INPUT", "COPY_SRC"));
  await assert.rejects(feeding(short, [5]), failure("INVALID_INPUT", "[rows, 16]"));
  await assert.rejects(
    model.run({ x }, { gpuOutputs: { y: short } }),
    failure("INVALID_ARGUMENT", '"y" has 20 bytes'),
  );
  await assert.rejects(
    model.run({ x }, { gpuOutputs: { z: true } }),
    failure("INVALID_INPUT", 'no output "z"'),
  );
  const destroyed = onGpu(model.device, x).buffer;
  destroyed.destroy();
  await assert.rejects(feeding(destroyed), failure("INVALID_ARGUMENT", "destroyed"));
  assert.deepEqual((await model.run({ x })).y, y);
});

test("a model on the CPU takes neither a device nor tensors on one", async (t) => {
  const { device } = await watchedDevice(t);
  await assert.rejects(load(MODEL, { backend: "cpu", device }), failure("INVALID_ARGUMENT", "device"));
  const model = await loadFor(t, MODEL);
  assert.equal(model.device, undefined);
  await assert.rejects(model.run({ x: onGpu(device, x) }), failure("INVALID_ARGUMENT", '"webgpu"'));
  await assert.rejects(
    model.run({ x }, { gpuOutputs: { y: true } }),
    failure("INVALID_ARGUMENT", '"webgpu"'),
  );
});
