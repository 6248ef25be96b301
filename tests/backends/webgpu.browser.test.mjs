import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { after, test } from "node:test";
import { serve } from "../../tools/serve.mjs";
import { launchChromium, repositoryRoot, SOFTWARE_WEBGPU_FLAGS } from "../../tools/setup/index.mjs";
import { casesOf } from "../js/support/cases.mjs";
import { rotationModel } from "../js/support/models.mjs";
import { sample } from "./support/samples.mjs";
import { defineSuite, runModel } from "./support/suite.mjs";

const site = mkdtempSync(join(tmpdir(), "firecrest-"));
writeFileSync(join(site, "index.html"), "<!doctype html>");
// Large enough for "auto" to ask for an adapter.
writeFileSync(join(site, "large.onnx"), rotationModel(3000, 1));
const withoutShaders = sample((g) =>
  g.op("MatMul", [g.input([1, 2100], { dtype: "float64" }), g.constant([2100, 2100], { dtype: "float64" })]),
);
writeFileSync(join(site, "doubles.onnx"), withoutShaders.model);
const cases = dirname((await casesOf("valid"))[0].folder);
const sent = [];
const routes = { "/": site, "/package/": join(repositoryRoot, "dist"), "/cases/": cases };
const server = await serve({ routes, onFile: (file) => sent.push(basename(file)) });
const browser = await launchChromium(SOFTWARE_WEBGPU_FLAGS);
after(async () => {
  await browser.close();
  await server.close();
  rmSync(site, { recursive: true });
});

async function openPage() {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.evaluate(
    `import("/package/index.js").then(({ load }) => Object.assign(globalThis, { load, runModel: ${runModel} })).then(() => {})`,
  );
  return page;
}

const suitePage = await openPage();
// Models on one device share their shaders, which SwiftShader takes seconds to compile.
await suitePage.evaluate(async () => {
  globalThis.device = await (await navigator.gpu.requestAdapter()).requestDevice();
});
await defineSuite("webgpu", async ({ source, options, runs }) => {
  // Feeds and outputs cross as entries, since Playwright drops a key named __proto__.
  const { results, steps } = await suitePage.evaluate(
    async ({ source, options, runs }) => {
      const job = { source, options: { ...options, device }, runs: runs.map(Object.fromEntries) };
      const { results, steps } = await runModel(load, job);
      return { results: results.map(Object.entries), steps };
    },
    {
      source: typeof source === "string" ? `/cases/${relative(cases, source)}` : source,
      options,
      runs: runs.map(Object.entries),
    },
  );
  return { results: results.map(Object.fromEntries), steps };
});

/** The backend that a large model gets or its error, and whether the chunk was fetched. `prepare` reaches no worker. */
async function outcomeOf(backend, prepare, file = "large.onnx") {
  const page = await openPage();
  sent.length = 0;
  await page.evaluate(prepare);
  const outcome = await page.evaluate(
    ({ backend, file }) =>
      load(file, { backend, worker: false }).then(
        (model) => model.backend,
        (error) => `${error.code} ${error.message}`,
      ),
    { backend, file },
  );
  await page.close();
  return [outcome, sent.includes("firecrest-webgpu.js")];
}

const POSE_AS_HARDWARE = `void Object.defineProperty(GPUAdapter.prototype, "info", { get: () => ({ vendor: "acme", description: "" }) });`;

test("auto leaves a software adapter alone, and fetches no chunk", async () => {
  assert.deepEqual(await outcomeOf("auto", "0"), ["cpu", false]);
});

test("auto takes real hardware for a large model", async () => {
  assert.deepEqual(await outcomeOf("auto", POSE_AS_HARDWARE), ["webgpu", true]);
});

test("auto falls back to the CPU where the weights do not fit the GPU", async () => {
  const fillMemory = `{
    const pop = GPUDevice.prototype.popErrorScope;
    GPUDevice.prototype.popErrorScope = function () { return pop.call(this).then(() => ({ message: "full" })); };
  }`;
  assert.deepEqual(await outcomeOf("auto", `${POSE_AS_HARDWARE} ${fillMemory}; 0`), ["cpu", true]);
});

test("auto leaves a model on the CPU if its operators have no shaders", async () => {
  assert.deepEqual(await outcomeOf("auto", POSE_AS_HARDWARE, "doubles.onnx"), ["cpu", true]);
});

test("webgpu without an adapter says so", async () => {
  const [outcome, hasFetched] = await outcomeOf(
    "webgpu",
    "navigator.gpu.requestAdapter = async () => null; 0",
  );
  assert.match(outcome, /^UNAVAILABLE .*WebGPU is not available: there is no adapter/);
  assert.equal(hasFetched, false);
});
