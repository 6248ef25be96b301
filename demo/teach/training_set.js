// Makes a batch to train on from a few drawings.
import { DIGITS, SIDE } from "../digits/digit_image.js";

/** @typedef {{ label: string, image: Float32Array }} Example */

/** Each maps a point to where its ink comes from: unchanged, turned, slanted, and stretched either way. */
const DISTORTIONS = [
  [1, 0, 0, 1],
  [0.98, -0.2, 0.2, 0.98],
  [0.98, 0.2, -0.2, 0.98],
  [1, 0.3, 0, 1],
  [1, -0.3, 0, 1],
  [1.3, 0, 0, 1],
  [0.85, 0, 0, 1.15],
];

/**
 * @param {Example[]} examples
 * @returns The batch, the class of each of its images, and the name of each class: the digits, then new ones.
 */
export function trainingSet(examples) {
  const names = [...new Set([...DIGITS, ...examples.map(({ label }) => label)])];
  const images = examples.flatMap(({ image }) => DISTORTIONS.map((matrix) => distort(image, matrix)));
  const data = new Float32Array(images.length * SIDE * SIDE);
  for (const [index, image] of images.entries()) data.set(image, index * SIDE * SIDE);
  return {
    /** @type {import("firecrest").Tensor} */
    inputs: { dtype: "float32", shape: [images.length, 1, SIDE, SIDE], data },
    labels: examples.flatMap(({ label }) => DISTORTIONS.map(() => names.indexOf(label))),
    names,
  };
}

/**
 * @param {Float32Array} image
 * @param {number[]} matrix Applied about the centre.
 */
function distort(image, [a, b, c, d]) {
  const centre = (SIDE - 1) / 2;
  /** @type {(x: number, y: number) => number} */
  const inkAt = (x, y) => (x >= 0 && x < SIDE ? (image[y * SIDE + x] ?? 0) : 0);
  return image.map((_, index) => {
    const [u, v] = [(index % SIDE) - centre, Math.floor(index / SIDE) - centre];
    const [x, y] = [centre + a * u + b * v, centre + c * u + d * v];
    const [left, top] = [Math.floor(x), Math.floor(y)];
    /** @type {(row: number) => number} */
    const along = (row) => inkAt(left, row) * (left + 1 - x) + inkAt(left + 1, row) * (x - left);
    return along(top) * (top + 1 - y) + along(top + 1) * (y - top);
  });
}
