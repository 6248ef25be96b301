import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium, repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith, serverWith } from "../js/support/fixtures.mjs";
import { openServedPage } from "../js/support/pages.mjs";
import { digestOf, expected, noise } from "./support.mjs";

const JPEG = Buffer.from(expected.turnedJpeg.file, "base64");
const PAGE_SCRIPT = `
  import { FirecrestError } from "/package/index.js";
  import { toImageData, toTensor } from "/package/image.js";
  Object.assign(globalThis, { toImageData, toTensor });
  globalThis.imageAt = async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    return image;
  };
  globalThis.refusalOf = (source) => toTensor(source).then(
    () => "accepted",
    (error) => (error instanceof FirecrestError ? error.code + ": " + error.message : String(error)),
  );`;
const WORKER_SCRIPT = `
  import { toImageData, toTensor } from "/package/image.js";
  onmessage = async ({ data }) => postMessage(toImageData(await toTensor(data)));`;

const browser = await launchChromium();
after(() => browser.close());

async function openPage(t) {
  const site = folderWith(t, {
    "index.html": '<!doctype html><script type="module" src="main.js"></script>',
    "main.js": PAGE_SCRIPT,
    "worker.js": WORKER_SCRIPT,
    "turned.jpg": JPEG,
  });
  const routes = { "/": site, "/package/": join(repositoryRoot, "dist") };
  return openServedPage(t, browser, { routes, isolated: false });
}

test("each kind of source gives Pillow's values", async (t) => {
  const page = await openPage(t);
  const { source, options, digest } = expected.pillow.find((each) => each.options.region);
  const { data, width, height } = noise(...source);
  const results = await page.evaluate(
    async ({ bytes, width, height, options }) => {
      const pixels = toImageData({ dtype: "uint8", shape: [height, width, 3], data: Uint8Array.from(bytes) });
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const offscreen = new OffscreenCanvas(width, height);
      for (const each of [canvas, offscreen]) each.getContext("2d").putImageData(pixels, 0, 0);
      const blob = await offscreen.convertToBlob();
      const image = await imageAt(URL.createObjectURL(blob));
      // The size at which it is shown must not count.
      image.width = 5;
      const bitmap = await createImageBitmap(pixels);
      const frame = new VideoFrame(canvas, { timestamp: 0 });
      const sources = {
        pixels,
        canvas,
        offscreen,
        blob,
        file: new File([blob], "a.png"),
        image,
        bitmap,
        frame,
      };
      const pending = Object.entries(sources).map(async ([kind, each]) => [
        kind,
        [...(await toTensor(each, options)).data],
      ]);
      // They have been read by now.
      frame.close();
      bitmap.close();
      canvas.width = 1;
      return Promise.all(pending);
    },
    { bytes: [...data], width, height, options },
  );
  assert.equal(results.length, 8);
  for (const [kind, values] of results) assert.equal(digestOf(Uint8Array.from(values)), digest, kind);
});

test("a playing video gives its frame, and an empty canvas the background", async (t) => {
  const page = await openPage(t);
  const [blank, shape, frame] = await page.evaluate(async () => {
    const options = { dtype: "uint8", layout: "nhwc" };
    const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 16 });
    const context = canvas.getContext("2d");
    const blank = await toTensor(canvas, { ...options, background: [1, 2, 3] });
    const video = Object.assign(document.createElement("video"), {
      muted: true,
      srcObject: canvas.captureStream(),
    });
    const painting = setInterval(() => context.fillRect(0, 0, 32, 16), 20);
    await video.play();
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    clearInterval(painting);
    const { shape, data } = await toTensor(video, options);
    return [[...blank.data.slice(0, 3)], shape, [...new Set(data)]];
  });
  assert.deepEqual({ blank, shape, frame }, { blank: [1, 2, 3], shape: [1, 16, 32, 3], frame: [0] });
});

test("the canvas filter puts a region where the others do", async (t) => {
  const page = await openPage(t);
  const [exact, drawn] = await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(96, 64);
    const context = canvas.getContext("2d");
    context.fillStyle = "red";
    context.fillRect(48, 0, 48, 32);
    const options = { region: [16, 16, 80, 48], width: 16, height: 16, fit: "letterbox", dtype: "uint8" };
    const results = await Promise.all(
      ["nearest", "canvas"].map((filter) => toTensor(canvas, { ...options, filter })),
    );
    // Filters may blur the edges in any way, but not move them.
    return results.map(({ data, placement }) => ({
      placement,
      isBright: [...data].map((byte) => byte > 127),
    }));
  });
  assert.deepEqual(drawn, exact);
  assert.equal(exact.isBright.filter(Boolean).length, 3 * 16 * 8 - 2 * 8 * 4);
});

test("an image that is larger than any canvas gives the values of its pixels", async (t) => {
  const page = await openPage(t);
  for (const [width, height, options] of [
    [70000, 2, {}],
    [3, 70000, { region: [1, 5, 3, 69000] }],
    // Resized, it would be 89600 wide.
    [4000, 10, { width: 224, height: 224, fit: "crop", filter: "canvas" }],
  ]) {
    const isSame = await page.evaluate(
      async ([width, height, options]) => {
        const data = new Uint8ClampedArray(width * height * 4).map((_, at) =>
          at % 4 === 3 ? 255 : at % 251,
        );
        const pixels = new ImageData(data, width);
        const expected = await toTensor(pixels, options);
        const drawn = await toTensor(await createImageBitmap(pixels), options);
        return expected.data.every((value, at) => value === drawn.data[at]);
      },
      [width, height, options],
    );
    assert.ok(isSame, `${width} by ${height}`);
  }
});

test("a photograph is turned upright, as an element and as a file", async (t) => {
  const page = await openPage(t);
  const results = await page.evaluate(async () => {
    const sources = [await imageAt("turned.jpg"), await (await fetch("turned.jpg")).blob()];
    const tensors = await Promise.all(
      sources.map((each) => toTensor(each, { dtype: "uint8", channels: "gray" })),
    );
    return tensors.map(({ shape, data }) => ({ shape, column: [...data].filter((_, at) => at % 16 === 0) }));
  });
  const upright = { shape: [1, 1, 32, 16], column: expected.turnedJpeg.column };
  assert.deepEqual(results, [upright, upright]);
});

test("it works in a worker", async (t) => {
  const page = await openPage(t);
  const result = await page.evaluate(async () => {
    const worker = new Worker("worker.js", { type: "module" });
    worker.postMessage(await createImageBitmap(new ImageData(Uint8ClampedArray.of(1, 2, 3, 255), 1)));
    const { data } = await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
    return [data instanceof ImageData, ...data.data];
  });
  assert.deepEqual(result, [true, 1, 2, 3, 255]);
});

test("a source that cannot be read says why, and spoils no later call", async (t) => {
  const page = await openPage(t);
  const otherOrigin = await serverWith(t, { "/photo.jpg": JPEG });
  const refusals = await page.evaluate(async (foreignUrl) => {
    const missing = Object.assign(new Image(), { src: "missing.png" });
    const loading = await refusalOf(missing);
    await missing.decode().catch(() => {});
    const foreign = await imageAt(foreignUrl);
    const tainted = new OffscreenCanvas(4, 4);
    tainted.getContext("2d").drawImage(foreign, 0, 0);
    const bitmap = await createImageBitmap(new ImageData(2, 2));
    const frame = new VideoFrame(bitmap, { timestamp: 0 });
    bitmap.close();
    frame.close();
    return {
      loading,
      missing: await refusalOf(missing),
      foreign: await refusalOf(foreign),
      tainted: await refusalOf(tainted),
      bitmap: await refusalOf(bitmap),
      frame: await refusalOf(frame),
      video: await refusalOf(document.createElement("video")),
      empty: await refusalOf(new OffscreenCanvas(0, 3)),
      text: await refusalOf(new Blob(["<html>"], { type: "text/html" })),
      drawing: await refusalOf(new Blob(["<svg/>"], { type: "image/svg+xml" })),
      element: await refusalOf(document.body),
      later: await refusalOf(await imageAt("turned.jpg")),
    };
  }, `${otherOrigin.url}/photo.jpg`);
  for (const [name, pattern] of Object.entries({
    loading: /^INVALID_ARGUMENT: .*not loaded yet.*decode/,
    missing: /^INVALID_ARGUMENT: .*missing\.png" failed to load/,
    foreign: /^READ_FAILED: The HTMLImageElement .*crossOrigin/,
    tainted: /^READ_FAILED: The OffscreenCanvas .*tainted/,
    bitmap: /^INVALID_ARGUMENT: The ImageBitmap was closed/,
    frame: /^INVALID_ARGUMENT: The VideoFrame was closed/,
    video: /^INVALID_ARGUMENT: The video has no frame/,
    empty: /^INVALID_ARGUMENT: The canvas is 0 by 3/,
    text: /^INVALID_ARGUMENT: .*6 bytes, type "text\/html"/,
    drawing: /^INVALID_ARGUMENT: .*SVG.*<img>/,
    element: /^INVALID_ARGUMENT: .*HTMLBodyElement/,
    later: /^accepted$/,
  })) {
    assert.match(refusals[name], pattern, name);
  }
});
