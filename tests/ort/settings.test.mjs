// `env`, execution providers, and what they come to in firecrest's `load`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as ours from "firecrest/ort";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { arithmeticModel } from "../js/support/models.mjs";
import { feedsOf, refusedByBoth, sameOnBoth, sessionFor } from "./support.mjs";

const MODEL = arithmeticModel();

/** A fresh copy of the entry point, on the real runtime. `create` resolves to the options of `load` and the model. */
async function watchedOrt(t) {
  const folder = folderWith(t, {
    "package.json": '{ "type": "module" }',
    "ort.js": readFileSync(join(repositoryRoot, "dist/ort.js")),
    "index.js": `import * as real from "${pathToFileURL(join(repositoryRoot, "dist/index.js"))}";
      export const loads = [];
      export async function load(source, options) {
        loads.push({ options, model: await real.load(source, options) });
        return loads.at(-1).model;
      }`,
  });
  const ort = await import(pathToFileURL(join(folder, "ort.js")));
  const { loads } = await import(pathToFileURL(join(folder, "index.js")));
  const create = async (options) => {
    const session = await sessionFor(t, ort, MODEL, options);
    assert.deepEqual((await session.run(feedsOf(ort))).sum.data, Float32Array.of(4, 6));
    return loads.at(-1);
  };
  ort.env.webgpu.adapter = {
    features: new Set(),
    limits: {},
    requestDevice: () => Promise.reject(new Error("No GPU.")),
  };
  return { ort, create };
}

test("the exports are those of ONNX Runtime Web, by name and as the default", async () => {
  const namesOf = (api) =>
    Object.keys(api)
      .filter((name) => name !== "listSupportedBackends")
      .sort();
  await sameOnBoth((ort) => [namesOf(ort), namesOf(ort.default)]);
  assert.equal(ours.default.Tensor, ours.Tensor);
});

test("listSupportedBackends, of onnxruntime-node, marks as bundled only what needs no other package", () => {
  assert.deepEqual(ours.listSupportedBackends(), [
    { name: "cpu", bundled: true },
    { name: "webgpu", bundled: false },
  ]);
});

test("an option that is null is as if absent", async (t) => {
  const names = ["executionProviders", "externalData", "freeDimensionOverrides", "preferredOutputLocation"];
  const options = Object.fromEntries(names.map((name) => [name, null]));
  await sameOnBoth(
    async (ort) => (await (await sessionFor(t, ort, MODEL, options)).run(feedsOf(ort))).sum.data,
  );
});

test("a session runs inline on the CPU by default, and ORT's own settings do no harm", async (t) => {
  const { ort, create } = await watchedOrt(t);
  Object.assign(ort.env.wasm, {
    wasmPaths: "./absent/",
    wasmBinary: new Uint8Array(1),
    initTimeout: 1,
    simd: false,
  });
  const hints = { enableMemPattern: false, executionMode: "parallel", extra: { session: {} }, logId: "a" };
  const { options, model } = await create({ ...hints, preferredOutputLocation: "gpu-buffer" });
  assert.deepEqual(
    [options.backend, options.worker, options.optimize, model.threads],
    ["cpu", false, true, 1],
  );
  assert.equal(ort.env.versions.web, undefined);
});

test("threads, the proxy, SIMD, the runtime's folder and the optimisation level reach the model", async (t) => {
  const { ort, create } = await watchedOrt(t);
  const runtimeFolder = pathToFileURL(join(repositoryRoot, "dist/"));
  Object.assign(ort.env.wasm, { numThreads: 2, proxy: true, simd: "fixed", runtimeFolder });
  const { options, model } = await create({ graphOptimizationLevel: "disabled" });
  assert.deepEqual([model.threads, model.worker], [2, true]);
  assert.deepEqual(
    [options.simd, options.optimize, options.runtimeFolder],
    ["baseline", false, runtimeFolder],
  );

  ort.env.wasm.proxy = false;
  assert.equal((await create({ intraOpNumThreads: 3 })).model.threads, 3);
  ort.env.wasm.numThreads = 0;
  assert.equal((await create({ intraOpNumThreads: 0 })).options.threads, undefined);
});

test("the CPU stands in for providers that are absent, with a warning that the log level silences", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const { ort, create } = await watchedOrt(t);
  const warningOf = async (executionProviders, options) => {
    warn.mock.resetCalls();
    assert.equal((await create({ executionProviders, ...options })).model.backend, "cpu");
    return warn.mock.calls.map((call) => call.arguments[0]).join();
  };
  for (const providers of [[], ["wasm"], ["cpu"], [{ name: "xnnpack" }]])
    assert.equal(await warningOf(providers), "");
  assert.match(await warningOf(["cuda", "webgpu", "cpu"]), /\[cuda\] .* \[webgpu\] No GPU/);
  assert.match(await warningOf([{ name: "webnn" }, "webgl"]), /uses the CPU: \[webnn\]/);
  assert.equal(await warningOf(["cuda"], { logSeverityLevel: 3 }), "");
  ort.env.logLevel = "error";
  assert.equal(await warningOf(["cuda"]), "");
});

test("a list with only WebGPU, where there is none, or only a misspelt name is refused", async (t) => {
  const { create } = await watchedOrt(t);
  await assert.rejects(
    create({ executionProviders: ["webgpu"] }),
    /no available backend found. \[webgpu\] No GPU/,
  );
  const misspelt = (ort) => ort.InferenceSession.create(MODEL, { executionProviders: ["wsam"] });
  await refusedByBoth(misspelt, /no available backend found. \[wsam\]/);
  await assert.rejects(
    create({ preferredOutputLocation: { sum: "ml-tensor" } }),
    /"ml-tensor", but firecrest has only/,
  );
});

test("a tensor on a device is refused by a session that cannot reach it", async (t) => {
  const session = await sessionFor(t, ours, MODEL);
  const a = ours.Tensor.fromGpuBuffer({}, { dims: [1, 2] });
  await assert.rejects(session.run({ ...feedsOf(ours), a }), /Input "a" has the location "gpu-buffer"/);
});

test("a registered backend serves its name, and is the default above priority 10", async (t) => {
  const { ort, create } = await watchedOrt(t);
  const init = t.mock.fn(async () => {});
  const handler = {
    outputNames: ["y"],
    run: async () => ({ y: { type: "int32", dims: [1], data: Int32Array.of(7) } }),
    dispose: async () => {},
  };
  const backend = { init, createInferenceSessionHandler: async () => handler };
  const runOn = async (options) => (await (await sessionFor(t, ort, MODEL, options)).run({})).y;

  ort.registerBackend("mine", backend, 1);
  ort.registerBackend("wasm", backend, 1);
  assert.equal((await create({ executionProviders: ["wasm"] })).model.backend, "cpu");
  assert.equal((await create()).model.backend, "cpu");
  assert.ok((await runOn({ executionProviders: ["mine"] })) instanceof ort.Tensor);
  await runOn({ executionProviders: ["mine"] });
  assert.deepEqual(
    init.mock.calls.map((call) => call.arguments),
    [["mine"]],
  );

  assert.throws(() => ort.registerBackend("mine", { ...backend }, 1), /Another backend has the name "mine"/);
  assert.throws(() => ort.registerBackend("other", {}, 1), TypeError);
  ort.registerBackend("mine", backend, 11);
  assert.equal((await runOn()).data[0], 7);
});

test("env checks its log level and its device, and can be copied without side effects", async () => {
  await refusedByBoth((ort) => Object.assign(ort.env, { logLevel: "loud" }), /cannot be "loud"/);
  assert.throws(() => Object.assign(ours.env.webgpu, { device: {} }), /must be a GPUDevice/);
  const copy = JSON.parse(JSON.stringify(ours.env));
  assert.deepEqual([copy.logLevel, Object.keys(copy.webgpu)], ["warning", ["profiling"]]);
});

test("the TRACE functions make ONNX Runtime's marks, only while tracing", async (t) => {
  const marks = [];
  for (const name of ["timeStamp", "time", "timeEnd"])
    t.mock.method(console, name, (label) => marks.push([name, label]));
  function work(ort) {
    ort.TRACE("GPU", "a");
    ort.TRACE_FUNC_BEGIN("b");
    ort.TRACE_FUNC_END();
    ort.TRACE_EVENT_BEGIN("c");
    ort.TRACE_EVENT_END("c");
    return marks.splice(0);
  }
  const seen = await sameOnBoth((ort) =>
    [true, false].map((trace) => {
      ort.env.trace = trace;
      return work(ort);
    }),
  );
  assert.deepEqual(
    seen.map(({ length }) => length),
    [5, 0],
  );
});
