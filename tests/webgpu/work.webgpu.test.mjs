import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { encode } from "../../tools/conformance/schema.mjs";
import { decoderSample } from "../backends/support/attention_samples.mjs";
import { sample } from "../backends/support/samples.mjs";
import { assertSameResults, referenceResults } from "../backends/support/suite.mjs";
import { loadFor } from "../js/support/fixtures.mjs";
import { arithmeticModel, tensorType } from "../js/support/models.mjs";
import { watchedDevice } from "./support/devices.mjs";

const DIGITS = new URL("../../demo/digits.onnx", import.meta.url);
const IMAGE = { image: tensor(new Float32Array(784).fill(0.5), [1, 1, 28, 28]) };

test("a warm run creates nothing, submits once, and moves only its input and output", async (t) => {
  const { device, take } = await watchedDevice(t);
  const model = await loadFor(t, DIGITS, { device });
  await model.run(IMAGE);
  take();
  await model.run(IMAGE);
  const dispatches = (await model.stats()).steps.webgpu;
  assert.deepEqual(take(), {
    submits: 1,
    readbacks: 1,
    bytesWritten: 784 * 4,
    bytesRead: 10 * 4,
    dispatches,
  });
});

test("a new sequence length compiles no shader, and a kept cache never leaves the GPU", async (t) => {
  const { device, take } = await watchedDevice(t);
  const { model: bytes, runs } = decoderSample([300, 1, 1, 7, 40]);
  const model = await loadFor(t, bytes, { device, state: true });
  await model.run({ x0: runs[0].x0 });
  take();
  for (const { x0 } of runs.slice(1)) {
    const { y } = await model.run({ x0 });
    const { pipelines, bytesRead, bytesWritten } = take();
    assert.equal(pipelines, undefined);
    assert.equal(bytesRead, y.data.byteLength);
    // The rest is uniforms. One cache has 38,400 bytes.
    assert.ok(bytesWritten < x0.data.byteLength + 4000, `${bytesWritten} bytes were written.`);
  }
});

test("weights that fit 16 bits take half the memory", async (t) => {
  const bytesFor = async (values) => {
    const { device, take } = await watchedDevice(t);
    await loadFor(
      t,
      sample((g) => g.op("MatMul", [g.input([1, 64]), g.constant([64, 64], { values })])).model,
      { device },
    );
    return take().bytesWritten;
  };
  assert.equal(await bytesFor([0.1]), 64 * 64 * 4);
  assert.equal(await bytesFor([1 + 2 ** -10, 2 ** -24]), 64 * 64 * 2);
});

test("an operator with no shader runs on the CPU, and takes the light steps after it along", async (t) => {
  const { device, take } = await watchedDevice(t);
  const mixed = sample((g) => {
    const largest = (x, count) => g.op("TopK", [x, g.ints(count)], {}, 2)[0];
    const picked = largest(
      g.op("Tanh", [largest(g.op("MatMul", [g.input([9, 8]), g.constant([8, 40])]), 20)]),
      12,
    );
    return g.op("MatMul", [picked, g.constant([12, 8])]);
  });
  const model = await loadFor(t, mixed.model, { device });
  assertSameResults([await model.run(mixed.runs[0])], await referenceResults(mixed));
  assert.equal(take().readbacks, 2);
  assert.deepEqual((await model.stats()).steps, { cpu: 3, webgpu: 2, reference: 0 });
  const steps = await model.profile(mixed.runs[0]);
  assert.deepEqual(
    steps.map(({ backend }) => backend),
    ["webgpu", "cpu", "cpu", "cpu", "webgpu"],
  );
});

test("a shape that depends on the GPU's results waits for them", async (t) => {
  const dependent = sample(
    (g) => {
      const length = g.op("Cast", [g.op("ReduceSum", [g.input([100], ({ n }) => ({ values: [n] }))])], {
        to: 7,
      });
      return g.op("Neg", [g.op("Slice", [g.op("Exp", [g.input([500])]), g.ints(0), length])]);
    },
    [{ n: 1 }, { n: 3 }, { n: 0 }],
  );
  const model = await loadFor(t, dependent.model, { backend: "webgpu" });
  assertSameResults(
    await Promise.all(dependent.runs.map((feeds) => model.run(feeds))),
    await referenceResults(dependent),
  );
});

test("a layer and its activation are one dispatch, and two steps where the layer has no shader", async (t) => {
  const activated = sample((g) => g.op("Gelu", [g.op("MatMul", [g.input([3, 64]), g.constant([64, 64])])]));
  for (const [limits, cpu] of [
    [{}, 0],
    [{ maxStorageBufferBindingSize: 1024 }, 2],
  ]) {
    const model = await loadFor(t, activated.model, { device: (await watchedDevice(t, { limits })).device });
    assertSameResults([await model.run(activated.runs[0])], await referenceResults(activated));
    assert.deepEqual((await model.stats()).steps, { cpu, webgpu: cpu ? 0 : 1, reference: 0 });
  }
});

test("a run of some outputs dispatches only their steps", async (t) => {
  const { device, take } = await watchedDevice(t);
  const model = await loadFor(t, arithmeticModel(), { device });
  const feeds = { a: tensor([2, 3], [1, 2]), b: tensor([5, 7], [1, 2]) };
  assert.deepEqual(await model.run(feeds, { outputs: ["product"] }), { product: tensor([10, 21], [1, 2]) });
  assert.equal(take().dispatches, 1);
  assert.deepEqual((await model.run(feeds)).sum, tensor([7, 10], [1, 2]));
});

for (const requiredFeatures of [["timestamp-query"], []]) {
  test(`a profile times each step, with the features [${requiredFeatures}]`, async (t) => {
    const { device } = await watchedDevice(t, { requiredFeatures });
    const model = await loadFor(t, DIGITS, { device });
    const steps = await model.profile(IMAGE);
    assert.equal(steps.length, (await model.stats()).steps.webgpu);
    for (const step of steps)
      assert.ok(step.backend === "webgpu" && step.milliseconds >= 0, JSON.stringify(step));
    assert.ok(steps.some(({ milliseconds }) => milliseconds > 0));
  });
}

test("names from a model reach no shader", async (t) => {
  const { device, state } = await watchedDevice(t);
  const [x, y, size, name] = ["x", "y", "size", "node"].map((what) => `} fn smuggled_${what}() {`);
  const graph = {
    nodes: [{ opType: "Softmax", inputs: [x], outputs: [y], name }],
    inputs: [{ name: x, type: tensorType("float32", [size]) }],
    outputs: [{ name: y }],
  };
  const model = await loadFor(t, encode("Model", { irVersion: 10, opsets: [{ version: 21 }], graph }), {
    device,
  });
  assert.deepEqual([...(await model.run({ [x]: tensor([3, 3]) }))[y].data], [0.5, 0.5]);
  assert.equal(state.sources.length, 1);
  assert.doesNotMatch(state.sources[0], /smuggled/);
});

test("dispose destroys every buffer, and leaves the caller's device alive", async (t) => {
  const { device, state } = await watchedDevice(t);
  const model = await loadFor(t, DIGITS, { device });
  const expected = await model.run(IMAGE);
  assert.ok(state.liveBuffers.size > 0);
  await model.dispose();
  assert.equal(state.liveBuffers.size, 0);
  assert.deepEqual(await (await loadFor(t, DIGITS, { device })).run(IMAGE), expected);
});

test("a model's own device lasts until the last model on it is disposed", async (t) => {
  const first = await loadFor(t, DIGITS, { backend: "webgpu" });
  const second = await loadFor(t, DIGITS, { device: first.device });
  const expected = await first.run(IMAGE);
  await first.dispose();
  assert.deepEqual(await second.run(IMAGE), expected);
  await second.dispose();
  assert.equal((await first.device.lost).reason, "destroyed");
});
