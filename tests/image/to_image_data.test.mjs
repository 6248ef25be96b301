import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { toImageData, toTensor } from "firecrest/image";
import { failure } from "../js/support/fixtures.mjs";
import { noise } from "./support.mjs";

const bytesOf = (source, options) => [...toImageData(source, options).data];
const grays = (...levels) => levels.flatMap((level) => [level, level, level, 255]);

test("it undoes toTensor in each format", async () => {
  const image = noise(7, 5);
  const opaque = [...image.data].flatMap((byte, index) => (index % 3 === 2 ? [byte, 255] : [byte]));
  for (const { dtype, ...format } of [
    {},
    { dtype: "uint8", layout: "nhwc" },
    { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
    { channels: "bgr", layout: "nhwc", range: 255, mean: [104, 117, 123] },
  ]) {
    const source = await toTensor(image, { dtype, ...format });
    const { data, width, height } = toImageData(source, { ...format, layout: undefined });
    assert.deepEqual([width, height, [...data]], [7, 5, opaque], JSON.stringify(format));
  }
});

test("one channel is grey, in any dtype, and what is out of range is clamped", () => {
  assert.deepEqual(bytesOf(tensor([-1, 0.2, 7, Number.NaN], [2, 2])), grays(0, 51, 255, 0));
  assert.deepEqual(bytesOf(tensor([true, false], [1, 1, 2])), grays(255, 0));
  assert.deepEqual(bytesOf(tensor([3, 300], [1, 2], "int64")), grays(3, 255));
  const halves = Uint16Array.of(0x3400, 0xbc00, 0x7c00, 0x0001);
  assert.deepEqual(bytesOf(tensor(halves, [1, 4], "float16")), grays(64, 0, 255, 0));
});

test("a fourth channel is the opacity, index picks from a batch, and layout settles a doubtful shape", () => {
  const bytes = Uint8Array.from({ length: 12 }, (_, index) => index);
  assert.deepEqual(bytesOf(tensor(bytes, [3, 4, 1, 1]), { index: 2 }), [8, 9, 10, 11]);
  assert.deepEqual(bytesOf(tensor(bytes, [3, 1, 4])).slice(0, 4), [0, 4, 8, 255]);
  assert.deepEqual(bytesOf(tensor(bytes, [3, 1, 4]), { layout: "nhwc" }), [...bytes]);
});

test("a mask becomes the opacity of a colour", () => {
  assert.deepEqual(bytesOf(tensor([0, 0.2], [1, 1, 1, 2]), { color: [9, 8, 7] }), [9, 8, 7, 0, 9, 8, 7, 51]);
});

test("a palette colours classes, given by number or by score", () => {
  const palette = [0, [1, 2, 3, 4]];
  const wanted = [1, 2, 3, 4, 0, 0, 0, 255, 0, 0, 0, 0];
  assert.deepEqual(bytesOf(tensor([1, 0, 2], [1, 1, 3], "int64"), { palette }), wanted);
  assert.deepEqual(bytesOf(tensor([1, 0, 2], [1, 3, 1, 1], "int32"), { palette, layout: "nhwc" }), wanted);
  const scores = tensor([-3, 5, 0, -1, 4, 1, -2, 3, 2], [1, 3, 1, 3]);
  assert.deepEqual(bytesOf(scores, { palette }), wanted);
});

test("what is no image is refused", () => {
  const zeros = (...shape) => tensor(new Float32Array(shape.reduce((count, size) => count * size)), shape);
  for (const [source, options, ...parts] of [
    [undefined, {}, "not undefined"],
    [zeros(10), {}, "[10]", "2 to 4 axes"],
    [zeros(3, 0, 2), {}, "empty"],
    [zeros(1, 21, 5, 5), {}, "[1, 21, 5, 5]", "palette"],
    [zeros(3, 5, 5), { color: 0 }, "must number 1"],
    [zeros(2, 3, 5, 5), { index: 2 }, "index 2"],
    [{ ...zeros(2, 2), shape: [2, 3] }, {}, "length 4"],
    [tensor(["a"], [1, 1]), {}, '"string"'],
    [zeros(2, 2), { width: 2 }, 'no option "width"'],
    [zeros(2, 2), { palette: [[1, 2]] }, "palette is"],
    [zeros(2, 2), { palette: [0], mean: 1 }, "mean has no use"],
  ]) {
    assert.throws(() => toImageData(source, options), failure("INVALID_ARGUMENT", ...parts));
  }
});
