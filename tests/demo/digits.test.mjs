import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { load } from "firecrest";
import { Graph } from "firecrest/graph";
import { classify } from "../../demo/digits/classify.js";
import { decodePixels, SIDE } from "../../demo/digits/digit_image.js";
import { loadExplainer } from "../../demo/digits/saliency.js";

const MODEL = fileURLToPath(new URL("../../demo/digits.onnx", import.meta.url));

/** @type {{ label: number, pixels: string, probabilities: number[] }[]} */
const SAMPLES = JSON.parse(readFileSync(new URL("../../demo/samples.json", import.meta.url), "utf8"));

/**
 * The bound is relative to each value, or the one large probability would hide errors in the other nine.
 * @param {ArrayLike<unknown> | undefined} actual
 * @param {number[]} expected
 */
function assertClose(actual, expected) {
  assert.equal(actual?.length, expected.length);
  expected.forEach((wanted, index) => {
    const got = Number(actual[index]);
    assert.ok(Math.abs(got - wanted) <= 1e-3 * wanted, `Value ${index} is ${got}, not ${wanted}.`);
  });
}

test("the model stays under 200 KB", () => {
  assert.ok(statSync(MODEL).size < 200_000);
});

for (const backend of /** @type {const} */ (["cpu", "reference"])) {
  test(`the ${backend} backend reads each sample as onnxruntime does`, async (t) => {
    const model = await load(MODEL, { backend });
    t.after(() => model.dispose());
    const digits = [];
    for (const sample of SAMPLES) {
      const { digit, probabilities } = await classify(model, decodePixels(sample.pixels));
      assertClose(probabilities, sample.probabilities);
      digits.push(digit);
    }
    assert.deepEqual(digits, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });
}

test("all samples in one batch give the same results, on tuned kernels only", async (t) => {
  const model = await load(MODEL, { backend: "cpu" });
  t.after(() => model.dispose());
  const data = Float32Array.from(SAMPLES.flatMap(({ pixels }) => [...decodePixels(pixels)]));
  const outputs = await model.run({
    image: { dtype: "float32", shape: [SAMPLES.length, 1, SIDE, SIDE], data },
  });
  assertClose(
    outputs.probabilities?.data,
    SAMPLES.flatMap(({ probabilities }) => probabilities),
  );
  assert.equal((await model.stats()).steps.reference, 0);
});

test("the saliency map predicts how a little more ink changes a digit's lead", async (t) => {
  const [explainer, graph] = await Promise.all([loadExplainer(MODEL), Graph.open(MODEL)]);
  const scorer = await load(graph.cut({ outputs: graph.outputs[0].producer.input() }));
  t.after(() => Promise.all([explainer.dispose(), scorer.dispose()]));
  const leadOfEight = async (data) => {
    const [scores] = Object.values(
      await scorer.run({ image: { dtype: "float32", shape: [1, 1, SIDE, SIDE], data } }),
    );
    return scores.data.reduce((lead, score, digit) => lead + (digit === 8 ? score : -score / 9), 0);
  };
  // Even paper would tie in the pools, where the gradient is not defined.
  const image = decodePixels(SAMPLES[3].pixels).map(
    (ink, pixel) => ink + 0.05 * Math.sin(pixel * pixel) ** 2,
  );
  const saliency = await explainer.explain(image, 8);
  for (const slope of [Math.max(...saliency), Math.min(...saliency)]) {
    const pixel = saliency.indexOf(slope);
    const change = (await leadOfEight(image.with(pixel, image[pixel] + 1e-3))) - (await leadOfEight(image));
    assert.ok(Math.abs(change / 1e-3 / slope - 1) < 0.05, `The slope is ${change / 1e-3}, not ${slope}.`);
  }
});
