import assert from "node:assert/strict";
import { test } from "node:test";
import * as ort from "firecrest/ort";
import { outputOfScript } from "../js/support/fixtures.mjs";
import {
  arithmeticModel,
  echoModel,
  rotationCase,
  rotationModel,
  tensorType,
} from "../js/support/models.mjs";
import { bufferWith, readBack, USAGE, watchedDevice } from "../webgpu/support/devices.mjs";
import { feedsOf, plain, sessionFor } from "./support.mjs";

const { env, Tensor } = ort;
const STORAGE = 128;
const MODEL = rotationModel(16, 2);
const { x, y } = rotationCase(6, 16, 2);
const feeds = { x: new Tensor(x.data, x.shape) };
const ON_GPU = { executionProviders: ["webgpu"], preferredOutputLocation: "gpu-buffer" };

test("an output on the GPU feeds another session, and outlives both", async (t) => {
  const [first, second] = await Promise.all([0, 1].map(() => sessionFor(t, ort, MODEL, ON_GPU)));
  const once = (await first.run(feeds)).y;
  const twice = (await second.run({ x: once })).y;
  await Promise.all([first.release(), second.release()]);
  assert.deepEqual([once.location, once.dims], ["gpu-buffer", y.shape]);
  assert.deepEqual(await readBack(env.webgpu.device, { ...y, buffer: once.gpuBuffer }), y);
  assert.deepEqual(await twice.getData(true), rotationCase(6, 16, 4).y.data);
  assert.equal(twice.location, "cpu");
  assert.equal(await env.webgpu.device, env.webgpu.device);
  assert.equal(typeof env.webgpu.adapter.info.vendor, "string");
});

test("WebGPU is taken wherever it is listed, and only the preferred outputs stay on it", async (t) => {
  const executionProviders = ["wasm", "webgpu"];
  for (const [options, expected] of [
    [{}, ["cpu", "cpu"]],
    [{ preferredOutputLocation: { product: "gpu-buffer" } }, ["cpu", "gpu-buffer"]],
    [{ enableGraphCapture: true }, ["gpu-buffer", "gpu-buffer"]],
  ]) {
    const session = await sessionFor(t, ort, arithmeticModel(), { executionProviders, ...options });
    const { sum, product } = await session.run(feedsOf(ort));
    assert.deepEqual([sum.location, product.location], expected);
    assert.deepEqual([...(await sum.getData()), ...(await product.getData())], [4, 6, 3, 8]);
  }
});

test("tensors of any width come back whole, and an empty one is on the CPU", async (t) => {
  for (const given of [
    new Tensor("uint8", [1, 2, 3, 4, 5]),
    new Tensor("bool", [true]),
    new Tensor("int64", [-1n, 2n ** 40n]),
    new Tensor("float16", [1, 2, 3]),
    new Tensor("float32", []),
  ]) {
    const session = await sessionFor(t, ort, echoModel([["x", tensorType(given.type, ["n"])]]), ON_GPU);
    const kept = (await session.run({ x: given })).x;
    assert.equal(kept.location, given.size > 0 ? "gpu-buffer" : "cpu");
    await kept.getData();
    assert.deepEqual(plain(kept), plain(given));
  }
});

test("a caller's buffers are read and filled, whichever usage beside STORAGE they have", async (t) => {
  const { device, state } = await watchedDevice(t);
  const session = await sessionFor(t, ort, MODEL, { executionProviders: [{ name: "webgpu", device }] });
  const tensorWith = (usage) =>
    Tensor.fromGpuBuffer(device.createBuffer({ size: 1024, usage: STORAGE | usage }), { dims: x.shape });
  await session.run(feeds);

  for (const [inputUsage, outputUsage] of [
    [USAGE.copySource | USAGE.copyDestination, USAGE.copySource | USAGE.copyDestination],
    [USAGE.copyDestination, USAGE.copySource],
  ]) {
    const [input, output] = [tensorWith(inputUsage), tensorWith(outputUsage)];
    device.queue.writeBuffer(input.gpuBuffer, 0, x.data);
    const before = state.liveBuffers.size;
    assert.equal((await session.run({ x: input }, { y: output })).y, output);
    assert.equal(state.liveBuffers.size, before);
    assert.deepEqual(await readBack(device, { ...y, buffer: output.gpuBuffer }), y);
  }
});

test("disposing of an output, or a refused run, leaves no buffer behind", async (t) => {
  const { device, state } = await watchedDevice(t);
  const options = { ...ON_GPU, executionProviders: [{ name: "webgpu", device }] };
  const session = await sessionFor(t, ort, arithmeticModel(), options);
  const small = Tensor.fromGpuBuffer(bufferWith(device, new Float32Array(1)), { dims: [1, 2] });
  const misshapen = new Tensor("float32", [0, 0]);
  await session.run(feedsOf(ort), { sum: misshapen.reshape([1, 2]), product: null });
  const before = state.liveBuffers.size;

  for (const output of Object.values(await session.run(feedsOf(ort)))) output.dispose();
  await assert.rejects(session.run(feedsOf(ort), { sum: misshapen, product: null }), /the tensor for it is/);
  await assert.rejects(session.run({ ...feedsOf(ort), a: small }), /needs 8 bytes, but its buffer has 4/);
  assert.equal(state.liveBuffers.size, before);
});

test("a lost device is replaced for later sessions, and one that is set is used", async (t) => {
  const lost = await env.webgpu.device;
  lost.destroy();
  await lost.lost;
  assert.deepEqual(await (await (await sessionFor(t, ort, MODEL, ON_GPU)).run(feeds)).y.getData(), y.data);

  const { device, take } = await watchedDevice(t);
  env.webgpu.device = device;
  await (await sessionFor(t, ort, MODEL, ON_GPU)).run(feeds);
  assert.ok(take().dispatches > 0);
});

test("a script exits by itself after a run on WebGPU, through the proxy too", async () => {
  for (const proxy of [false, true]) {
    const printed = await outputOfScript(`
      import * as ort from "firecrest/ort";
      import { arithmeticModel } from "./tests/js/support/models.mjs";
      ort.env.wasm.proxy = ${proxy};
      const session = await ort.InferenceSession.create(arithmeticModel(), { executionProviders: ["webgpu"] });
      const a = new ort.Tensor("float32", [1, 2], [1, 2]);
      console.log(...(await session.run({ a, b: a })).product.data);`);
    assert.equal(printed, "1 4");
  }
});
