// dist/ort.js in a page with no bundler, beside ONNX Runtime Web.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium, repositoryRoot, SOFTWARE_WEBGPU_FLAGS } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { arithmeticModel } from "../js/support/models.mjs";
import { openServedPage } from "../js/support/pages.mjs";

const browser = await launchChromium(SOFTWARE_WEBGPU_FLAGS);
after(() => browser.close());

const MAIN = `
  import * as ours from "/ours/ort.js";
  import * as theirs from "/theirs/ort.wasm.min.mjs";
  const bytes = Uint8ClampedArray.from({ length: 4 * 6 }, (_, index) => (index % 4 === 3 ? 255 : 10 * index));
  Object.assign(globalThis, { ours, theirs, pixels: new ImageData(bytes, 3, 2) });`;

async function openPage(t) {
  const site = folderWith(t, {
    "index.html": '<!doctype html><script type="module" src="main.js"></script>',
    "main.js": MAIN,
    "model.onnx": arithmeticModel(),
  });
  return openServedPage(t, browser, {
    routes: {
      "/": site,
      "/ours/": join(repositoryRoot, "dist"),
      "/theirs/": join(repositoryRoot, "node_modules/onnxruntime-web/dist"),
    },
  });
}

for (const provider of ["wasm", "webgpu"]) {
  for (const proxy of [false, true]) {
    test(`concurrent runs work on ${provider}, ${proxy ? "in a worker" : "inline"}`, async (t) => {
      const page = await openPage(t);
      const results = await page.evaluate(
        async ({ provider, proxy }) => {
          ours.env.wasm.proxy = proxy;
          globalThis.session = await ours.InferenceSession.create("model.onnx", {
            executionProviders: [provider],
          });
          const feeds = [1, 2].map((value) => new ours.Tensor("float32", [value, 3], [1, 2]));
          const outputs = await Promise.all(feeds.map((a) => session.run({ a, b: a })));
          return [...outputs.map(({ product }) => product), ...feeds].flatMap(({ data }) => [...data]);
        },
        { provider, proxy },
      );
      assert.deepEqual(results, [1, 9, 4, 9, 1, 3, 2, 3]);
      assert.equal(page.workers().length, Number(proxy));
    });
  }
}

test("outputs that are to stay on the GPU overrule the proxy", async (t) => {
  const results = await (await openPage(t)).evaluate(async () => {
    ours.env.wasm.proxy = true;
    const options = { executionProviders: ["webgpu"], preferredOutputLocation: "gpu-buffer" };
    const session = await ours.InferenceSession.create("model.onnx", options);
    const a = new ours.Tensor("float32", [2, 3], [1, 2]);
    const { sum } = await session.run({ a, b: a });
    const { product } = await session.run({ a: sum, b: a });
    return [
      sum.gpuBuffer instanceof GPUBuffer,
      ours.env.webgpu.device instanceof GPUDevice,
      ...(await product.getData()),
    ];
  });
  assert.deepEqual(results, [true, true, 8, 18]);
});

test("fromImage gives the numbers that ONNX Runtime Web gives", async (t) => {
  const [ourTensors, theirTensors] = await (await openPage(t)).evaluate(async () => {
    const url = (await theirs.Tensor.fromImage(pixels)).toDataURL();
    const element = Object.assign(new Image(), { src: url });
    await element.decode();
    const bitmap = await createImageBitmap(pixels);
    const norm = { mean: [2, 4, 8], bias: [-1, 0, 1] };
    const cases = [pixels, element, bitmap, url].flatMap((image) =>
      [
        {},
        { norm },
        { norm: { mean: 1, bias: -128 } },
        { dataType: "uint8" },
        { resizedWidth: 2, resizedHeight: 3 },
      ]
        .concat(
          image === element ? [] : ["RGBA", "BGR", "RBG"].map((tensorFormat) => ({ tensorFormat, norm })),
        )
        .map((options) => [image, options]),
    );
    const convert = async (ort, [image, options]) => {
      const { type, dims, data } = await ort.Tensor.fromImage(image, { ...options });
      return [String(image).slice(0, 25), options, type, dims, [...data]];
    };
    return Promise.all([ours, theirs].map((ort) => Promise.all(cases.map((each) => convert(ort, each)))));
  });
  assert.equal(ourTensors.length, 29);
  assert.deepEqual(ourTensors, theirTensors);
});

test("toImageData and toDataURL give the pixels that ONNX Runtime Web gives", async (t) => {
  const [ourImages, theirImages] = await (await openPage(t)).evaluate(() =>
    Promise.all(
      [ours, theirs].map(async (ort) => {
        const rgb = await ort.Tensor.fromImage(pixels);
        const rgba = await ort.Tensor.fromImage(pixels, { tensorFormat: "RGBA" });
        const images = [
          rgb.toImageData(),
          rgb.toImageData({ format: "RGB", norm: { mean: [100, 200, 300], bias: 0.1 } }),
          rgba.toImageData({ format: "RGBA" }),
          new ort.Tensor("float32", [0, 0.5], [1, 1, 1, 2]).toImageData(),
          await ort.Tensor.fromImage(rgb.toDataURL()),
        ];
        return images.map(({ width, height, data }) => [width, height, ...data]);
      }),
    ),
  );
  assert.deepEqual(ourImages, theirImages);
});

test("an image comes back unchanged through each layout and format", async (t) => {
  const page = await openPage(t);
  const original = await page.evaluate(() => [...pixels.data]);
  for (const [tensorLayout, format, dims, start] of [
    ["NHWC", "RGB", [1, 2, 3, 3], [0, 10, 20]],
    ["NHWC", "BGR", [1, 2, 3, 3], [20, 10, 0]],
    ["NCHW", "RBG", [1, 3, 2, 3], [0, 40, 80]],
  ]) {
    const seen = await page.evaluate(
      async ({ format, ...options }) => {
        const tensor = await ours.Tensor.fromImage(pixels, { ...options, tensorFormat: format });
        return [
          tensor.dims,
          [...tensor.data.slice(0, 3)],
          [...tensor.toImageData({ ...options, format }).data],
        ];
      },
      { tensorLayout, format, norm: { mean: 1 } },
    );
    assert.deepEqual(seen, [dims, start, original]);
  }
});

test("what is no image is refused with its cause", async (t) => {
  const page = await openPage(t);
  for (const [call, message] of [
    [() => ours.Tensor.fromImage("/absent.png"), /The image \/absent.png could not be read/],
    [() => ours.Tensor.fromImage([]), /not an Array/],
    [() => ours.Tensor.fromImage(pixels, { tensorFormat: "CMYK" }), /"CMYK" is none of/],
    [() => new ours.Tensor("float32", [1]).toImageData(), /rank 4, not \[1\]/],
    [async () => (await ours.Tensor.fromImage(pixels)).toImageData({ format: "RGBA" }), /with 3 channels/],
  ])
    await assert.rejects(page.evaluate(call), message);
});
