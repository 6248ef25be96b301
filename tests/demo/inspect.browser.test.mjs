import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { classify } from "../../demo/digits/classify.js";
import { decodePixels } from "../../demo/digits/digit_image.js";
import { writeSite } from "../../tools/demo/site.mjs";
import { folderWith, loadFor } from "../js/support/fixtures.mjs";
import {
  arithmeticModel,
  externalDataModel,
  lookupModel,
  modelWithOperators,
  OFFSETS,
  swappingModel,
} from "../js/support/models.mjs";
import { deepModel, modelNamed } from "./support/models.mjs";
import { assertFitsWidth, assertText, click, openPage, press } from "./support/pages.mjs";

const SAMPLES = JSON.parse(readFileSync(new URL("../../demo/samples.json", import.meta.url)));

/** `files` maps names to contents. */
const choose = (page, files) =>
  page.setInputFiles(
    "#files",
    Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) })),
  );

/** Drags files or folders in from the disk. */
async function drop(page, ...files) {
  await page.evaluate(() => scrollTo(0, 0));
  const { x, y } = await page.locator("#drop").boundingBox();
  const devTools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await devTools.send("Input.dispatchDragEvent", { type, x: x + 10, y: y + 10, data });
  }
}

const assertTimed = (page) =>
  assertText(page, "#cpu .status", /^Median of \d+ runs?, with \d+ threads? of the CPU/);
const typesIn = (page) => page.locator("#graph .operator text:first-of-type").allTextContents();
const downloadBy = async (page, action) => (await Promise.all([page.waitForEvent("download"), action()]))[0];

test("the sample shows its signature, graphs, times and memory, and converts without an upload", async (t) => {
  const requests = [];
  const prepare = (page) => page.context().on("request", (request) => requests.push(request));
  const page = await openPage(t, "inspect.html", { prepare });
  await click(page, "Try a sample");
  await assertTimed(page);
  await assertText(page, "#inputs li", /^image\s+float32 \[batch, 1, 28, 28\]/);
  await assertText(page, "#outputs li", /^probabilities\s+float32 \[batch, 10\]/);

  const imported = await typesIn(page);
  assert.equal(imported.filter((type) => type === "BatchNormalization").length, 3);
  assert.equal(await page.innerText("#imported-count"), `${imported.length}`);
  await page.getByLabel("Optimised").check();
  await page.locator("#graph svg").waitFor();
  const optimized = await typesIn(page);
  assert.ok(!optimized.includes("BatchNormalization"));
  assert.equal(await page.innerText("#optimized-count"), `${optimized.length}`);

  assert.match(await page.innerText("#cpu ol"), /Conv\w* × 3\s+[\d.]+ ms/);
  await page.getByRole("radio", { name: "By step" }).check();
  assert.equal(await page.locator("#cpu li", { hasText: /Conv/ }).count(), 3);

  // The first convolution's result is 16 x 28 x 28 floats for each image.
  assert.match(await page.textContent("#memory-chart"), /50\.2 KB/);
  await page.getByLabel("batch").fill("10");
  await page.locator("#memory-chart", { hasText: "502 KB" }).waitFor();
  await assertText(page, "#cpu .status", "Not timed.");
  await page.getByRole("slider").press("End");
  await assertText(page, "#memory-readout", /^Step (\d+) of \1, Softmax/);

  for (const [format, name] of [
    [".crest", "digits.crest"],
    ["ONNX", "digits.optimized.onnx"],
  ]) {
    await page.getByRole("radio", { name: format }).check();
    const download = await downloadBy(page, () => click(page, "Convert and download"));
    assert.equal(download.suggestedFilename(), name);
    const converted = await loadFor(t, await download.path());
    assert.equal((await classify(converted, decodePixels(SAMPLES[6].pixels))).digit, 6);
  }

  const { origin } = new URL(page.url());
  const sent = requests.filter(
    (request) => request.method() !== "GET" || new URL(request.url()).origin !== origin,
  );
  assert.deepEqual(sent, []);
});

test("a split .crest file that the page wrote opens again with its parts", async (t) => {
  const page = await openPage(t, "inspect.html");
  await click(page, "Try a sample");
  await page.getByLabel("Split at").fill("0.07");
  await click(page, "Convert and download");
  await assertText(page, "#convert-status", /^Save each/);
  const files = {};
  for (const link of await page.locator("#downloads a").all()) {
    const download = await downloadBy(page, () => link.click());
    files[download.suggestedFilename()] = readFileSync(await download.path());
  }
  assert.equal(Object.keys(files).length, 2);
  await choose(page, files);
  await assertText(page, "#model-name", "digits.crest");
  await assertTimed(page);
});

test("a graph of 1,200 operators can be searched, walked, zoomed and dragged", async (t) => {
  const page = await openPage(t, "inspect.html");
  await choose(page, { "deep.onnx": deepModel(300) });
  await page.locator("#graph svg").waitFor();
  assert.equal((await typesIn(page)).length, 1200);
  const selected = page.locator("#graph [aria-selected]");
  const frame = await page.locator("#graph").boundingBox();

  await page.fill("#find", "BLOCK250/");
  await assertText(page, "#matches", "1 of 4");
  await press(page, "Enter");
  await assertText(page, "#details", /^Tanh[\s\S]*block250\/Tanh[\s\S]*product250\s+float32 \[.*rows.*, 2\]/);
  const box = await selected.boundingBox();
  assert.ok(box.y > frame.y && box.y < frame.y + frame.height && box.height >= 30);

  await page.locator("#details button", { hasText: "from MatMul" }).click();
  await assertText(page, "#details", /constant float32 \[2, 2\]: 0, 1, 1, 0/);
  await press(page, "ArrowUp");
  await assertText(page, "#details code", "block249/Add");
  await press(page, "ArrowDown", "ArrowRight");
  await assertText(page, "#details code", "block250/Tanh");
  await press(page, "+");
  assert.ok((await selected.boundingBox()).height > 1.3 * box.height);

  const before = await selected.boundingBox();
  await page.mouse.move(frame.x + 20, frame.y + 200);
  await page.mouse.down();
  await page.mouse.move(frame.x + 20, frame.y + 170, { steps: 2 });
  await page.mouse.up();
  assert.equal(Math.round(before.y - (await selected.boundingBox()).y), 30);
  await page.locator('[aria-label="Mul block250/Mul"]').click();
  await assertText(page, "#details code", "block250/Mul");
  // Its edge from the mask, a thousand rows above, is now drawn whole.
  assert.ok((await page.locator("#graph .far.attached").evaluate((path) => path.getTotalLength())) > 10_000);

  await page.click("#zoom-fit");
  assert.ok((await page.locator("#graph svg").boundingBox()).height <= frame.height);
  await page.fill("#find", "absent");
  await assertText(page, "#matches", "No match");
});

test("external data comes from a dropped folder, or is asked for and added", async (t) => {
  const page = await openPage(t, "inspect.html");
  const folder = folderWith(t, {
    "a.onnx": externalDataModel("weights/offsets.bin"),
    "weights/offsets.bin": OFFSETS,
    "b.onnx": swappingModel(),
  });
  await drop(page, folder);
  await assertTimed(page);
  await page.getByLabel("Find in the graph").fill("offsets");
  await assertText(page, "#details", /10, 20, 30/);
  await page.locator("#model-choice").selectOption({ index: 1 });
  await page.getByRole("option", { name: "Loop" }).click();
  await assertText(page, "#details", /body\s+a graph of MatMul/);

  await choose(page, { "c.onnx": externalDataModel("offsets.bin") });
  await assertText(page, "#open-error", /"offsets\.bin"[\s\S]*Add that file/);
  await drop(page, join(folder, "weights/offsets.bin"));
  await assertText(page, "#model-name", "c.onnx");
  await assertTimed(page);
});

test("bad files and bad feeds are explained in place, and the page carries on", async (t) => {
  const page = await openPage(t, "inspect.html");
  for (const [files, message] of [
    [{ "page.onnx": "<!doctype html><html>" }, /page\.onnx.*HTML/],
    [{ "odd.onnx": modelWithOperators(["Frobnicate"]) }, /Frobnicate/],
    [{ "a.txt": "a", "b.txt": "b" }, /no \.onnx or \.crest file/],
  ]) {
    await choose(page, files);
    await assertText(page, "#open-error", message);
  }
  await choose(page, { "lookup.onnx": lookupModel() });
  await assertTimed(page);
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.getByLabel("Values of index").fill("7");
  await click(page, "Time on CPU");
  await assertText(page, "#cpu .error", /Gather/);
});

test("a model that is still opening can be cancelled, or replaced", async (t) => {
  const page = await openPage(t, "inspect.html");
  const held = [];
  await page.route("**/digits.onnx", (route) => held.push(route));
  await click(page, "Try a sample");
  await click(page, "Cancel");
  assert.equal(await page.textContent("#open-status"), "");
  await click(page, "Try a sample");
  await choose(page, { "deep.onnx": deepModel(300) });
  await choose(page, { "small.onnx": arithmeticModel() });
  await assertText(page, "#model-name", "small.onnx");
  for (const route of held) await route.continue();
  await assertTimed(page);
  assert.deepEqual((await typesIn(page)).sort(), ["Add", "Mul"]);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a model is timed on WebGPU", async (t) => {
  const page = await openPage(t, "inspect.html", { webgpu: true });
  await choose(page, { "small.onnx": arithmeticModel() });
  await click(page, "Time on WebGPU");
  await assertText(page, "#webgpu .status", /with 2 of 2 steps on the GPU/);
  assert.equal(await page.locator("#webgpu li").count(), 2);
});

test("on a phone with no WebGPU, the page says so, and names from a model stay text", async (t) => {
  const prepare = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
  const page = await openPage(t, "inspect.html", { width: 320, prepare });
  const name = `<img/src=x><b>${"long".repeat(30)}`;
  await choose(page, { "<img src=x>.onnx": modelNamed(name) });
  await assertTimed(page);
  await page.getByRole("radio", { name: "By step" }).check();
  await page.locator("#graph").press("Home");
  await press(page, "ArrowDown");
  for (const part of ["#inputs", "#outputs", "#sizes", "#details", "#cpu ol", "#memory-values"]) {
    assert.ok((await page.textContent(part)).includes(name), part);
  }
  assert.equal(await page.locator("main img").count(), 0);
  await click(page, "Time on WebGPU");
  await assertText(page, "#webgpu .error", /This browser has no WebGPU/);
  await assertFitsWidth(page);
});

test("the exported site works from a subfolder of a host that sends no special headers", async (t) => {
  const site = join(folderWith(t, {}), "site");
  writeSite(site);
  assert.throws(() => writeSite(site), /is not empty/);
  const page = await openPage(t, "a/b/inspect.html", { routes: { "/a/b/": site }, isolated: false });
  await click(page, "Try a sample");
  await assertTimed(page);
  assert.ok((await typesIn(page)).includes("Conv"));
  await page.getByRole("link", { name: "Search" }).click();
  await page.waitForURL(/search/);
  assert.ok(await page.evaluate(async () => "Tokenizer" in (await import("@huggingface/tokenizers"))));
});
