import assert from "node:assert/strict";
import { test } from "node:test";
import { toSourceBox, toSourcePoint, toTensor } from "firecrest/image";
import { failure, loadFor, outputOfScript } from "../js/support/fixtures.mjs";
import { echoModel, tensorType } from "../js/support/models.mjs";
import { digestOf, expected, imageOf, noise } from "./support.mjs";

const BYTES = { dtype: "uint8", layout: "nhwc" };
const PAIR = imageOf([
  [255, 0, 51],
  [0, 102, 255],
]);
const valuesOf = async (image, options) => [...(await toTensor(image, options)).data];

test("resizing, cropping, padding, blending and normalising give Pillow's values, to the bit", async () => {
  assert.ok(expected.pillow.length > 0);
  for (const { source, options, digest } of expected.pillow) {
    const { data } = await toTensor(noise(...source), options);
    assert.equal(digestOf(data), digest, JSON.stringify({ source, options }));
  }
});

test("without antialiasing it gives OpenCV's values, but for the rounding between its two passes", async () => {
  assert.ok(expected.opencv.length > 0);
  for (const { source, options, bytes } of expected.opencv) {
    const image = noise(...source);
    image.data = image.data.map((byte) => (byte >> 1) + 64);
    const values = await valuesOf(image, { ...options, ...BYTES, antialias: false });
    const wanted = Buffer.from(bytes, "base64");
    assert.equal(values.length, wanted.length);
    const error = Math.max(...values.map((value, index) => Math.abs(value - wanted[index])));
    assert.ok(error <= 1, `${JSON.stringify({ source, options })} is off by ${error}`);
  }
});

test("the default is float32 RGB planes from 0 to 1 at the image's size, which a model takes", async (t) => {
  const model = await loadFor(t, echoModel([["x", tensorType("float32", [1, 3, 1, 2])]]));
  const [output] = Object.values(await model.run({ x: await toTensor(PAIR) }));
  assert.deepEqual(output.data, Float32Array.of(1, 0, 0, 0.4, 0.2, 1));
});

test("layout and channels order the elements, and mean and std follow the tensor's channels", async () => {
  assert.deepEqual((await toTensor(PAIR, BYTES)).shape, [1, 1, 2, 3]);
  assert.deepEqual((await toTensor(PAIR, { channels: "gray" })).shape, [1, 1, 1, 2]);
  assert.deepEqual(await valuesOf(PAIR, { dtype: "uint8", channels: "bgr" }), [51, 255, 0, 102, 255, 0]);
  const options = { layout: "nhwc", channels: "bgr", range: 255, mean: [1, 2, 3], std: 2 };
  assert.deepEqual(await valuesOf(PAIR, options), [25, -1, 126, 127, 50, -1.5]);
});

test("one size alone keeps the proportions", async () => {
  const sizeOf = async (options) => (await toTensor(noise(40, 30), options)).shape.slice(2);
  assert.deepEqual(await sizeOf({ width: 20 }), [15, 20]);
  assert.deepEqual(await sizeOf({ height: 60, fit: "letterbox" }), [60, 80]);
  assert.deepEqual(await sizeOf({ shortSide: 10 }), [10, 13]);
  assert.deepEqual((await toTensor(noise(400, 1), { width: 4 })).shape, [1, 3, 1, 4]);
});

test("align puts the image in the corner, and a crop larger than the image pads it", async () => {
  const row = imageOf([1, 2, 3]);
  const gray = (options) => valuesOf(row, { ...BYTES, channels: "gray", padding: 9, ...options });
  assert.deepEqual(
    await gray({ width: 3, height: 2, fit: "letterbox", align: "top-left" }),
    [1, 2, 3, 9, 9, 9],
  );
  assert.deepEqual(await gray({ width: 1, height: 1, fit: "crop", align: "top-left" }), [1]);
  assert.deepEqual(await gray({ width: 1, height: 3, shortSide: 1 }), [9, 2, 9]);
});

test("transparent pixels show the background, and the caller's bytes stay as they are", async () => {
  const bytes = [7, 10, 20, 30, 0, 0, 0, 0, 51];
  // A view that starts at an odd address, as a Buffer may.
  const image = { data: Uint8Array.from(bytes).subarray(1), width: 2, height: 1 };
  assert.deepEqual(await valuesOf(image, BYTES), [255, 255, 255, 204, 204, 204]);
  assert.deepEqual(await valuesOf(image, { ...BYTES, background: [0, 50, 100] }), [0, 50, 100, 0, 40, 80]);
  assert.deepEqual([...image.data], bytes.slice(1));
});

test("boxes and points map back through a letterbox, a crop and a region", async () => {
  const source = noise(200, 100);
  const boxed = await toTensor(source, { width: 50, height: 50, fit: "letterbox" });
  assert.deepEqual(boxed.placement, { source: [0, 0, 200, 100], tensor: [0, 12, 50, 37] });
  assert.deepEqual(toSourceBox(boxed, Float32Array.of(10, 17, 20.5, 22)), [40, 20, 82, 40]);
  assert.deepEqual(toSourceBox(boxed, [-3, 0, 60, 50]), [0, 0, 200, 100]);
  const cropped = await toTensor(source, { width: 50, height: 50, fit: "crop" });
  assert.deepEqual(toSourceBox(cropped, [0, 0, 50, 50]), [50, 0, 150, 100]);
  const part = await toTensor(source, { width: 10, height: 10, region: [180, -5, 230, 40] });
  assert.deepEqual(toSourcePoint(structuredClone(part), [5, 5]), [190, 20]);
  assert.throws(() => toSourceBox(part, [1, 2]), failure("INVALID_ARGUMENT", "4 coordinates", "[1, 2]"));
  assert.throws(() => toSourceBox([1, 2, 3, 4], part), failure("INVALID_ARGUMENT", "toTensor"));
});

test("a bad option is refused by name", async () => {
  for (const [options, ...parts] of [
    [{ size: 224 }, 'no option "size"', "width, height"],
    [224, "are 224, not an object"],
    [{ width: 0 }, "width is 0"],
    [{ height: 1e9 }, "height is 1000000000"],
    [{ fit: "cover" }, '"cover"', '"letterbox"'],
    [{ mean: [1, 2] }, "mean is [1, 2]"],
    [{ std: [1, 0, 1] }, "other than 0"],
    [{ padding: "black" }, 'padding is "black"'],
    [{ dtype: "uint8", mean: 0.5 }, "mean has no use"],
    [{ channels: "gray", std: [1, 2, 3] }, "std has 3 numbers"],
    [{ shortSide: 8, fit: "letterbox" }, "shortSide is for cropping"],
    [{ region: [5, 0, 9, 1] }, "[5, 0, 9, 1] holds no pixel of the 2 by 1 image"],
  ]) {
    await assert.rejects(toTensor(PAIR, options), failure("INVALID_ARGUMENT", ...parts));
  }
});

test("a bad source is refused with what it should be", async () => {
  for (const [source, ...parts] of [
    ["cat.jpg", '"cat.jpg"', "Blob"],
    [null, "source is null"],
    [{ ...PAIR, data: new Float32Array(6) }, "Float32Array"],
    [{ ...PAIR, width: "2" }, '"2" by 1'],
    [{ ...PAIR, height: 5 }, "6 bytes", "2 by 5"],
  ]) {
    await assert.rejects(toTensor(source), failure("INVALID_ARGUMENT", ...parts));
  }
  await assert.rejects(toTensor(new Blob(["x"])), failure("UNAVAILABLE", "Decode it first"));
});

test("importing it adds no global", async () => {
  const script = `const count = () => Reflect.ownKeys(globalThis).length;
    const before = count();
    await import("firecrest/image");
    console.log(count() - before);`;
  assert.equal(await outputOfScript(script), "0");
});
