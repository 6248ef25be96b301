import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { classify } from "../../demo/digits/classify.js";
import { DIGITS, decodePixels, SIDE } from "../../demo/digits/digit_image.js";
import { fineTune } from "../../demo/teach/fine_tune.js";
import { trainingSet } from "../../demo/teach/training_set.js";
import { loadFor } from "../js/support/fixtures.mjs";
import { arithmeticModel } from "../js/support/models.mjs";

const read = (name) => readFileSync(new URL(`../../demo/${name}`, import.meta.url));
const SAMPLES = JSON.parse(read("samples.json")).map(({ label, pixels }) => ({
  label: String(label),
  image: decodePixels(pixels),
}));

/** An X whose strokes have this slope. */
function cross(slope) {
  return Float32Array.from({ length: SIDE * SIDE }, (_, pixel) => {
    const [x, y] = [pixel % SIDE, Math.floor(pixel / SIDE)].map((place) => Math.abs(place - 13.5));
    return Number(Math.max(x, y) < 10 && Math.abs(y - slope * x) < 2);
  });
}

/** Trains the digit model, and gives the losses and a function that reads an image with the saved result. */
async function teach(t, examples) {
  const { inputs, labels, names } = trainingSet(examples);
  const losses = [];
  const graph = await Graph.open(read("digits.onnx"));
  const before = await graph.save("onnx");
  const tuned = await fineTune(graph, inputs, labels, { onStep: (loss) => losses.push(loss) });
  assert.deepEqual(await graph.save("onnx"), before);
  const model = await loadFor(t, await tuned.save("onnx"));
  return { losses, model, nameOf: async (image) => names[(await classify(model, image)).digit] };
}

test("a new symbol is learnt from three examples, and the digits are kept", async (t) => {
  const crosses = [0.9, 1.1, 1.4].map((slope) => ({ label: "X", image: cross(slope) }));
  const { losses, model, nameOf } = await teach(t, [...SAMPLES, ...crosses]);
  assert.ok(losses.at(-1) < losses[0] / 20, `The loss went from ${losses[0]} to ${losses.at(-1)}.`);
  assert.deepEqual(model.outputs, [{ name: "probabilities", dtype: "float32", shape: ["batch", 11] }]);
  assert.equal(await nameOf(cross(1.25)), "X");
  assert.deepEqual(await Promise.all(SAMPLES.map(({ image }) => nameOf(image))), DIGITS);
});

test("an example under a digit's name changes that digit, and adds no class", async (t) => {
  const original = await loadFor(t, read("digits.onnx"));
  assert.notEqual((await classify(original, cross(1))).digit, 0);
  const { model, nameOf } = await teach(t, [...SAMPLES, { label: "0", image: cross(1) }]);
  assert.deepEqual(model.outputs[0].shape, ["batch", 10]);
  assert.equal(await nameOf(cross(1)), "0");
});

test("the first loss is the model's own cross-entropy", async () => {
  const { image } = SAMPLES[3];
  const model = await load(read("digits.onnx"));
  const expected = -Math.log((await classify(model, image)).probabilities[8]);
  await model.dispose();
  const losses = [];
  const options = { steps: 1, onStep: (loss) => losses.push(loss) };
  await fineTune(await Graph.open(read("digits.onnx")), tensor(image, [1, 1, SIDE, SIDE]), [8], options);
  assert.ok(Math.abs(losses[0] - expected) < 1e-3, `The loss is ${losses[0]}, not ${expected}.`);
});

test("a model with no linear layer is refused", async () => {
  await assert.rejects(fineTune(await Graph.open(arithmeticModel()), tensor([1]), [0]), /linear layer/);
});
