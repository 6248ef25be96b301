import { SIDE } from "./digit_image.js";

/**
 * Runs digits.onnx on one image.
 * @param {import("firecrest").Model} model
 * @param {Float32Array} image 28 x 28 values, from 0 for paper to 1 for ink.
 */
export async function classify(model, image) {
  const start = performance.now();
  const outputs = await model.run({ image: { dtype: "float32", shape: [1, 1, SIDE, SIDE], data: image } });
  const milliseconds = performance.now() - start;
  const probabilities = /** @type {Float32Array} */ (outputs.probabilities?.data);
  const confidence = Math.max(...probabilities);
  return { digit: probabilities.indexOf(confidence), confidence, probabilities, milliseconds };
}
