import assert from "node:assert/strict";
import { test } from "node:test";
import { SIDE, toDigitImage } from "../../demo/digits/digit_image.js";

/**
 * A square image with ink in these rectangles.
 * @param {number} side
 * @param {...[left: number, top: number, width: number, height: number]} rectangles
 */
function draw(side, ...rectangles) {
  const image = new Float32Array(side * side);
  for (const [left, top, width, height] of rectangles) {
    for (let y = top; y < top + height; y++) image.fill(1, y * side + left, y * side + left + width);
  }
  return image;
}

/** @param {Float32Array | undefined} image */
const toBytes = (image) => Array.from(image ?? [], (ink) => Math.round(ink * 255));

test("a blank drawing gives no image", () => {
  assert.equal(toDigitImage(draw(100)), undefined);
});

test("a shape of any size and place ends up centred, 20 pixels long, with its proportions", () => {
  const expected = toBytes(draw(SIDE, [9, 4, 10, 20]));
  assert.deepEqual(toBytes(toDigitImage(draw(100, [0, 0, 50, 100]))), expected);
  assert.deepEqual(toBytes(toDigitImage(draw(100, [67, 34, 33, 66]))), expected);
  assert.deepEqual(toBytes(toDigitImage(draw(100, [97, 0, 3, 6]))), expected);
});

test("the centre of mass goes to the middle, not the centre of the bounding box", () => {
  const lopsided = draw(100, [0, 0, 6, 20], [18, 0, 2, 20]);
  assert.deepEqual(toBytes(toDigitImage(lopsided)), toBytes(draw(SIDE, [7, 4, 6, 20], [25, 4, 2, 20])));
});
