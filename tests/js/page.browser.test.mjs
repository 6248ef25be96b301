import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { serve } from "../../tools/serve.mjs";
import { launchChromium, repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "./support/fixtures.mjs";
import {
  binarizerModel,
  echoModel,
  externalDataModel,
  OFFSETS,
  rotationCase,
  rotationModel,
  tensorType,
} from "./support/models.mjs";

const [ROWS, WIDTH, STEPS] = [64, 128, 5];
const { x, y } = rotationCase(ROWS, WIDTH, STEPS);
const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

const browser = await launchChromium();
after(() => browser.close());

/** A page that has the package as `firecrest`, with no bundler and no import map. */
async function openPage(t, { isolated = true, policy = STRICT_POLICY } = {}) {
  const site = folderWith(t, {
    "index.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}">
      <script type="module" src="main.js"></script>`,
    "main.js": 'import * as firecrest from "/package/index.js"; globalThis.firecrest = firecrest;',
    "models/rotation.onnx": rotationModel(WIDTH, STEPS),
    "models/rare.onnx": binarizerModel(),
    "models/external.onnx": externalDataModel("data/offsets.bin"),
    "models/data/offsets.bin": OFFSETS,
    "models/text.onnx": echoModel([["a name of more than sixteen bytes", tensorType("string", [1])]]),
  });
  const sent = [];
  const routes = { "/": site, "/package/": join(repositoryRoot, "dist") };
  const server = await serve({ routes, isolated, onFile: (file) => sent.push(basename(file)) });
  const page = await browser.newPage();
  const uncaught = [];
  page.on("pageerror", (error) => uncaught.push(error));
  t.after(async () => {
    await page.close();
    await server.close();
    assert.deepEqual(uncaught, []);
  });
  await page.goto(server.url);
  return { page, sent, url: server.url };
}

/** Checks the result, and returns the number of threads that computed it. */
async function rotate(page, options) {
  const { threads, values } = await page.evaluate(
    async ({ options, shape, values }) => {
      const model = await firecrest.load("models/rotation.onnx", options);
      const { y } = await model.run({ x: firecrest.tensor(values, shape) });
      await model.dispose();
      return { threads: model.threads, values: [...y.data] };
    },
    { options, shape: x.shape, values: [...x.data] },
  );
  assert.deepEqual(values, [...y.data]);
  return threads;
}

const binariesIn = (sent) => sent.filter((name) => name.endsWith(".wasm"));
const failureOfLoad = (page, source) =>
  page.evaluate(
    (source) => firecrest.load(source).catch(({ code, message }) => `${code} ${message}`),
    source,
  );

for (const simd of ["baseline", "relaxed"]) {
  test(`with isolation, the ${simd} binary is fetched once and runs on one or two threads`, async (t) => {
    const { page, sent } = await openPage(t);
    assert.equal(await rotate(page, { simd, threads: 2 }), 2);
    assert.equal(await rotate(page, { simd, threads: 1 }), 1);
    assert.deepEqual(binariesIn(sent), [`firecrest-${simd}.wasm`]);
  });

  test(`without isolation, the ${simd} binary runs on one thread`, async (t) => {
    const { page, sent } = await openPage(t, { isolated: false });
    assert.equal(await rotate(page, { simd, threads: 2, worker: false }), 1);
    assert.ok(!sent.includes("firecrest-worker.js"));
  });
}

test("no binary is fetched before a load, which then picks relaxed SIMD", async (t) => {
  const { page, sent } = await openPage(t);
  assert.deepEqual(binariesIn(sent), []);
  await rotate(page, {});
  assert.deepEqual(binariesIn(sent), ["firecrest-relaxed.wasm"]);
});

test("a model tells its instruction set", async (t) => {
  const { page } = await openPage(t);
  const simdOf = (simd) =>
    page.evaluate(async (simd) => (await firecrest.load("models/rotation.onnx", { simd })).simd, simd);
  assert.deepEqual([await simdOf("auto"), await simdOf("baseline")], ["relaxed", "baseline"]);
});

test("the full binary is fetched only once a model needs it", async (t) => {
  const { page, sent } = await openPage(t);
  await rotate(page, {});
  assert.deepEqual(binariesIn(sent), ["firecrest-relaxed.wasm"]);
  const values = await page.evaluate(async () => {
    const model = await firecrest.load("models/rare.onnx", { threads: 2 });
    return [...(await model.run({ x: firecrest.tensor([-1, 2]) })).y.data];
  });
  assert.deepEqual(values, [0, 1]);
  assert.deepEqual(binariesIn(sent), ["firecrest-relaxed.wasm", "firecrest-full-relaxed.wasm"]);
});

test("where a policy forbids workers, a model runs on one thread", async (t) => {
  const { page } = await openPage(t, { policy: `${STRICT_POLICY}; worker-src 'none'` });
  assert.equal(await rotate(page, { threads: 2 }), 1);
});

test("dispose ends a model's worker and its threads, time after time", { timeout: 120_000 }, async (t) => {
  const { page } = await openPage(t);
  const ends = [];
  page.on("worker", (worker) => ends.push(worker.waitForEvent("close", { timeout: 0 })));
  for (let round = 0; round < 6; round++) assert.equal(await rotate(page, { threads: 3 }), 3);
  assert.equal((await Promise.all(ends)).length, 18);
});

test("an error that ends a model's worker rejects its calls, and dispose resolves", async (t) => {
  const { page } = await openPage(t);
  const [worker] = await Promise.all([
    page.waitForEvent("worker"),
    page.evaluate(async () => {
      globalThis.model = await firecrest.load("models/rotation.onnx");
    }),
  ]);
  await worker.evaluate(() => {
    self.onmessage = () => {
      throw new Error("broken");
    };
  });
  const codes = await page.evaluate(async () => {
    const calls = await Promise.allSettled([model.stats(), model.reset(), model.dispose()]);
    return calls.map(({ status, reason }) => reason?.code ?? status);
  });
  assert.deepEqual(codes, ["CRASHED", "CRASHED", "fulfilled"]);
});

test("after a download of the binary has stalled and been aborted, the next load starts another", async (t) => {
  const { page } = await openPage(t);
  await page.route("**/*.wasm", () => page.evaluate(() => controller.abort()), { times: 1 });
  const code = await page.evaluate(() => {
    globalThis.controller = new AbortController();
    return firecrest.load("models/rotation.onnx", { signal: controller.signal }).catch(({ code }) => code);
  });
  assert.equal(code, "ABORTED");
  assert.equal(await rotate(page, {}), 1);
});

test("more models come and go than a page could hold at once", async (t) => {
  const { page } = await openPage(t);
  const loaded = await page.evaluate(async () => {
    const bytes = await (await fetch("models/rotation.onnx")).arrayBuffer();
    const disposed = [];
    while (disposed.length < 300) {
      disposed.push(await firecrest.load(bytes));
      await disposed.at(-1).dispose();
    }
    return disposed.length;
  });
  assert.equal(loaded, 300);
});

test("external data comes over HTTP from beside the model", async (t) => {
  const { page } = await openPage(t, { isolated: false });
  const values = await page.evaluate(async () => {
    const model = await firecrest.load("/models/external.onnx?version=1");
    return [...(await model.run({ x: firecrest.tensor([1, 2, 3]) })).y.data];
  });
  assert.deepEqual(values, [11, 22, 33]);
});

test("text is decoded from shared memory", async (t) => {
  const { page } = await openPage(t, { isolated: false });
  const feeds = {
    "a name of more than sixteen bytes": { dtype: "string", shape: [1], data: ["火冠".repeat(20)] },
  };
  const outputs = await page.evaluate(
    async (feeds) => (await firecrest.load("models/text.onnx")).run(feeds),
    feeds,
  );
  assert.deepEqual(outputs, feeds);
});

test("the page's thread instantiates nothing, unless worker is false", async (t) => {
  const { page } = await openPage(t);
  const outcomes = await page.evaluate(async () => {
    WebAssembly.instantiate = () => Promise.reject(new Error("not here"));
    const outcomeOf = (options) =>
      firecrest.load("models/rotation.onnx", options).then(
        (model) => model.worker,
        (error) => error.cause.message,
      );
    return [await outcomeOf({}), await outcomeOf({ worker: false })];
  });
  assert.deepEqual(outcomes, [true, "not here"]);
});

test("a policy that forbids WebAssembly is named", async (t) => {
  const { page } = await openPage(t, { policy: "default-src 'self'" });
  assert.match(await failureOfLoad(page, "models/rotation.onnx"), /^UNAVAILABLE.*Add 'wasm-unsafe-eval'/s);
});

test("an inline run yields to other tasks between its slices", async (t) => {
  const { page } = await openPage(t);
  const outcomes = await page.evaluate(async (shape) => {
    const model = await firecrest.load("models/rotation.onnx", { worker: false });
    const feeds = { x: firecrest.tensor(new Float32Array(shape[0] * shape[1]), shape) };
    // Each step now seems to outlast a slice.
    let now = performance.now();
    performance.now = () => (now += 1000);
    const controller = new AbortController();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => controller.abort();
    port2.postMessage(null);
    const results = await Promise.allSettled([
      model.run(feeds, { signal: controller.signal }),
      model.run(feeds),
    ]);
    return results.map(({ value, reason }) => reason?.code ?? value.y.shape);
  }, x.shape);
  assert.deepEqual(outcomes, ["ABORTED", x.shape]);
});

test("a missing model gives its URL and the status", async (t) => {
  const { page, url } = await openPage(t);
  assert.match(await failureOfLoad(page, "absent.onnx"), new RegExp(`^READ_FAILED.*${url}/absent.onnx.*404`));
});

test("a binary that failed to arrive is fetched again, and its content type does not matter", async (t) => {
  const { page } = await openPage(t);
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  assert.match(await failureOfLoad(page, "models/rotation.onnx"), /^UNAVAILABLE.*\.wasm.*503/);
  const path = join(repositoryRoot, "dist/firecrest-relaxed.wasm");
  await page.route("**/*.wasm", (route) => route.fulfill({ path, contentType: "application/octet-stream" }));
  assert.equal(await rotate(page, {}), 1);
});
