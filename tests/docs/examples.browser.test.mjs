import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { launchChromium, repositoryRoot, SOFTWARE_WEBGPU_FLAGS } from "../../tools/setup/index.mjs";
import { DIGITS, floats } from "../graph/support.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { openServedPage } from "../js/support/pages.mjs";
import { BROWSER_PAGES, blocksOf, examplesOf } from "./examples.mjs";

/** A stand-in with the inputs and outputs that an example expects of its model. */
async function modelOf(shapes, build) {
  const graph = await Graph.create();
  const inputs = Object.entries(shapes).map(([name, shape]) => graph.addInput(name, floats(...shape)));
  for (const [name, value] of Object.entries(build(graph, ...inputs))) graph.addOutput(value, name);
  return graph.save("onnx");
}

const MODELS = {
  "digits.onnx": readFileSync(DIGITS),
  "resnet50.onnx": readFileSync(DIGITS),
  "decoder.onnx": await modelOf({ x: [1, "tokens"], "past_key_values.0": [1, "past"] }, (graph, x, past) => {
    const present = graph.add("Concat", [past, x], { axis: 1 });
    return { logits: graph.add("Softmax", [present]), "present.0": present };
  }),
  "vad.onnx": await modelOf({ hidden: [2] }, (graph, hidden) => ({
    hidden_next: graph.add("Neg", [hidden]),
  })),
  "iris.onnx": await modelOf({ X: [1, 4] }, (graph, x) => ({
    output_label: graph.add("ArgMax", [x]),
    output_probability: graph.add("ZipMap", [x], { classlabels_strings: ["setosa", "b", "c", "d"] }),
  })),
  "classifier.onnx": await modelOf({ pixels: [1, 3, 224, 224] }, (graph, x) => ({
    logits: graph.add("ReduceSum", [x]),
  })),
  "detector.onnx": await modelOf({ images: [1, 3, 640, 640] }, (graph) => ({
    boxes: graph.constant(tensor([200, 200, 400, 400])),
  })),
  "style.onnx": await modelOf({ frame: [1, 3, 256, 256] }, (graph, x) => ({ styled: graph.add("Neg", [x]) })),
};

/** What the examples take for granted. */
const SETTINGS = {
  "docs/api.md": `
    const [pixels, url, show] = [new Float32Array(784), "/digits.onnx", () => {}];
    const [promptFeeds, nextTokenFeeds] = [[1, 2], [3]].map((x) => ({ x: tensor(x, [1, x.length]) }));
    const model = await load("/iris.onnx");`,
  "docs/image.md": `
    const context = Object.assign(document.createElement("canvas"), { width: 320, height: 240 }).getContext("2d");
    const video = context.canvas;
    const photo = Object.assign(new Image(), { src: video.toDataURL() });
    await photo.decode();
    const [model, detector] = [await load("/classifier.onnx"), await load("/detector.onnx")];
    const input = await toTensor(photo, { width: 8, height: 8, fit: "letterbox" });
    const mask = tensor(new Float32Array(64), [8, 8]);`,
  "docs/migrating.md": "const pixels = new Float32Array(784);",
  "docs/webgpu.md": `
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const [frameBuffer, styledBuffer] = [0, 1].map(() => device.createBuffer({ size: 3 * 256 * 256 * 4, usage }));`,
};

const IMPORT_MAP = JSON.stringify({
  imports: {
    firecrest: "/dist/index.js",
    "firecrest/image": "/dist/image.js",
    "firecrest/ort": "/dist/ort.js",
  },
});

/** Each example has a scope of its own, within the setting. */
function moduleFor(page, example) {
  const importLine = /^import .*$/gm;
  const imports = (example.match(importLine) ?? []).join("\n");
  const code = example.replaceAll(importLine, "").replace("export default", "const configuration =");
  return `${imports}
    import * as everything from "firecrest";
    import * as images from "firecrest/image";
    Object.assign(globalThis, everything, images);
    ${SETTINGS[page]}
    { ${code} }
    export const hasRun = true;`;
}

const browser = await launchChromium(SOFTWARE_WEBGPU_FLAGS);
after(() => browser.close());

for (const name of BROWSER_PAGES) {
  test(`the examples of ${name} run in a page`, async (t) => {
    const modules = examplesOf(name).map((example, index) => [
      `example${index}.js`,
      moduleFor(name, example),
    ]);
    assert.ok(modules.length > 0);
    const index = `<!doctype html><script type="importmap">${IMPORT_MAP}</script>`;
    const site = folderWith(t, { "index.html": index, ...MODELS, ...Object.fromEntries(modules) });
    const page = await openServedPage(t, browser, {
      routes: { "/": site, "/dist/": join(repositoryRoot, "dist") },
    });
    for (const [file] of modules)
      assert.equal(await page.evaluate(async (url) => (await import(url)).hasRun, `/${file}`), true);
  });
}

test("the page of docs/getting-started.md reads its digit", async (t) => {
  const [{ code }] = blocksOf("docs/getting-started.md", "html");
  const project = folderWith(t, { "index.html": code, "demo/digits.onnx": MODELS["digits.onnx"] });
  const page = await openServedPage(t, browser, {
    routes: { "/": project, "/node_modules/firecrest/dist/": join(repositoryRoot, "dist") },
  });
  await page.getByText("It is a").waitFor();
  assert.equal((await page.textContent("body")).trim(), "It is a 1.");
});
