import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { load } from "firecrest";
import { classify } from "../../demo/classify.js";
import { decodePixels, SIDE } from "../../demo/digit_image.js";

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
