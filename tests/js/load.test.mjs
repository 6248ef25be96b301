import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { load, tensor } from "firecrest";
import { failure, folderWith, loadFor, serverWith } from "./support/fixtures.mjs";
import { arithmeticModel, modelWithOperators, rotationModel } from "./support/models.mjs";

const BYTES = arithmeticModel();

async function assertAdds(model) {
  const { sum } = await model.run({ a: tensor([1, 2], [1, 2]), b: tensor([3, 4], [1, 2]) });
  assert.deepEqual(sum, tensor([4, 6], [1, 2]));
}

test("a model loads from every kind of source", async (t) => {
  const path = join(folderWith(t, { "модель #1%20.ONNX": BYTES }), "модель #1%20.ONNX");
  const { url } = await serverWith(t, {
    "/model?version=2": BYTES,
    "/moved": (response) => response.writeHead(302, { Location: "/model?version=2" }).end(),
  });
  const padded = Uint8Array.of(255, ...BYTES, 255);
  const shared = new SharedArrayBuffer(BYTES.length);
  new Uint8Array(shared).set(BYTES);
  const sources = {
    path,
    "relative path": relative(".", path),
    "file URL": pathToFileURL(path),
    "file URL as text": pathToFileURL(path).href,
    "HTTP URL": new URL(`${url}/model?version=2`),
    redirect: `${url}/moved`,
    "data URL": `data:application/octet-stream;base64,${Buffer.from(BYTES).toString("base64")}`,
    ArrayBuffer: BYTES.buffer,
    SharedArrayBuffer: shared,
    "Buffer at an odd offset": Buffer.from(padded.buffer, 1, BYTES.length),
    "DataView at an odd offset": new DataView(padded.buffer, 1, BYTES.length),
    Blob: new Blob([BYTES]),
    Response: new Response(BYTES),
  };
  for (const [kind, source] of Object.entries(sources)) {
    await t.test(kind, async (t) => assertAdds(await loadFor(t, source)));
  }
});

test("a model describes its inputs and outputs, which cannot be changed", async (t) => {
  const model = await loadFor(t, BYTES);
  const described = (...names) => names.map((name) => ({ name, dtype: "float32", shape: ["batch", 2] }));
  assert.deepEqual(model.inputs, described("a", "b"));
  assert.deepEqual(model.outputs, described("sum", "product"));
  assert.throws(() => model.inputs[0].shape.fill(1), TypeError);
});

test("the backend is cpu unless the reference one is asked for", async (t) => {
  const bytes = rotationModel(8, 2);
  const tuned = await loadFor(t, bytes, { cache: false, worker: false, threads: undefined });
  assert.equal(tuned.backend, "cpu");
  assert.deepEqual((await tuned.stats()).steps, { cpu: 2, webgpu: 0, reference: 0 });

  const plain = await loadFor(t, bytes, { backend: "reference", threads: 2 });
  assert.deepEqual([plain.backend, plain.threads], ["reference", 1]);
  assert.deepEqual((await plain.stats()).steps, { cpu: 0, webgpu: 0, reference: 2 });
});

test("optimize: false keeps the operators of the file", async (t) => {
  const digits = new URL("../../demo/digits.onnx", import.meta.url);
  const operatorsWith = async (options) => {
    const model = await loadFor(t, digits, options);
    const steps = await model.profile({ image: tensor(new Float32Array(784), [1, 1, 28, 28]) });
    return steps.map(({ operator }) => operator);
  };
  assert.ok((await operatorsWith({ optimize: false })).includes("Relu"));
  assert.ok(!(await operatorsWith({})).includes("Relu"));
});

test("a bad option or source is named", async () => {
  await assert.rejects(load(BYTES, { thread: 2 }), failure("INVALID_ARGUMENT", '"thread"', "threads"));
  await assert.rejects(load(BYTES, "cpu"), failure("INVALID_ARGUMENT", '"cpu"'));
  await assert.rejects(load(42), failure("INVALID_ARGUMENT", "42"));
  await assert.rejects(load("http://"), failure("INVALID_ARGUMENT", "URL"));
  const badValues = [
    ["backend", "cuda"],
    ["threads", 0],
    ["threads", 1.5],
    ["threads", "2"],
    ["optimize", 1],
    ["simd", true],
    ["signal", new AbortController()],
    ["externalData", []],
  ];
  for (const [name, value] of badValues) {
    await assert.rejects(load(BYTES, { [name]: value }), failure("INVALID_ARGUMENT", name));
  }
});

test("options that cannot go together are refused", async () => {
  const device = { createComputePipelineAsync() {} };
  await assert.rejects(load(BYTES, { device, worker: true }), failure("INVALID_ARGUMENT", "cannot cross"));
  const fetch = { signal: AbortSignal.abort() };
  await assert.rejects(load(BYTES, { fetch }), failure("INVALID_ARGUMENT", "no signal"));
});

test("a source that cannot be read is named, with the cause", async (t) => {
  const folder = folderWith(t, {});
  const { url } = await serverWith(t, { "/cut": (response) => response.destroy() });
  await assert.rejects(load(join(folder, "absent.onnx")), failure("READ_FAILED", "absent.onnx", "ENOENT"));
  await assert.rejects(load(folder), failure("READ_FAILED", folder, "folder"));
  await assert.rejects(load(`${url}/absent`), failure("READ_FAILED", `${url}/absent`, "status 404"));
  await assert.rejects(load(await fetch(`${url}/absent`)), failure("READ_FAILED", "/absent", "status 404"));
  await assert.rejects(load(`${url}/cut`), failure("READ_FAILED", `${url}/cut`));
});

test("bytes that are detached during loading fail the load", async () => {
  const bytes = BYTES.slice();
  const loading = load(bytes);
  structuredClone(bytes, { transfer: [bytes.buffer] });
  await assert.rejects(loading, failure("READ_FAILED", "detached"));
});

test("a file that is no model is named, and later models load", async (t) => {
  const folder = folderWith(t, { "net.onnx": "<!DOCTYPE html><html><body>Not found</body></html>" });
  await assert.rejects(load(join(folder, "net.onnx")), failure("INVALID_MODEL", "net.onnx", /html/i));
  await assert.rejects(load(new Uint8Array()), failure("INVALID_MODEL", /empty/i));
  await assert.rejects(load(BYTES.subarray(0, 40)), failure("INVALID_MODEL"));
  await assertAdds(await loadFor(t, BYTES));
});

test("unsupported operators are listed together", async () => {
  const bytes = modelWithOperators(["Warp", "Relu", "Blend"]);
  await assert.rejects(load(bytes), failure("UNSUPPORTED_MODEL", "Warp", "Blend"));
});

test("aborting a load ends its download", async (t) => {
  const controller = new AbortController();
  let closed;
  const { url } = await serverWith(t, {
    "/endless": (response) => {
      closed = once(response, "close");
      response.writeHead(200).write(BYTES, () => controller.abort("enough"));
    },
  });
  const loading = load(`${url}/endless`, { signal: controller.signal });
  await assert.rejects(loading, failure("ABORTED"));
  await assert.rejects(loading, { cause: "enough" });
  await closed;
  await assert.rejects(load(BYTES, { signal: controller.signal }), failure("ABORTED"));
});

test("files are closed after a load, failed or not", { skip: !existsSync("/dev/fd") }, async (t) => {
  const folder = folderWith(t, { good: BYTES, bad: "<html>" });
  const before = readdirSync("/dev/fd").length;
  await loadFor(t, join(folder, "good"));
  await assert.rejects(load(join(folder, "bad")), failure("INVALID_MODEL"));
  assert.ok(readdirSync("/dev/fd").length <= before);
});
