import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { failure, folderWith, loadFor, serverWith } from "./support/fixtures.mjs";
import { externalDataModel, OFFSETS } from "./support/models.mjs";

async function assertLoads(t, source, options) {
  const model = await loadFor(t, source, options);
  assert.deepEqual((await model.run({ x: tensor([1, 2, 3]) })).y, tensor([11, 22, 33]));
}

test("data beside a file is found", async (t) => {
  const folder = folderWith(t, {
    "model.onnx": externalDataModel("./data/w 1.bin"),
    "data/w 1.bin": OFFSETS,
  });
  await assertLoads(t, join(folder, "model.onnx"));
});

test("data beside a URL or a Response is found, whatever characters its name has", async (t) => {
  const { url } = await serverWith(t, {
    "/models/net.onnx?download=1": externalDataModel("%2e%2e/w#1?.bin"),
    "/models/%252e%252e/w%231%3F.bin": OFFSETS,
  });
  await assertLoads(t, `${url}/models/net.onnx?download=1`);
  await assertLoads(t, await fetch(`${url}/models/net.onnx?download=1`));
});

test("given data wins over the file beside the model, and may be anywhere", async (t) => {
  const folder = folderWith(t, {
    "model.onnx": externalDataModel("w"),
    w: new Uint8Array(12),
    other: OFFSETS,
  });
  await assertLoads(t, join(folder, "model.onnx"), { externalData: { w: join(folder, "other") } });
  await assertLoads(t, externalDataModel("../w"), { externalData: new Map([["../w", new Blob([OFFSETS])]]) });
  await assertLoads(t, externalDataModel("__proto__"), { externalData: { ["__proto__"]: OFFSETS } });
});

test("a location outside the model's folder is refused, though the file exists", async (t) => {
  const folder = folderWith(t, { "secret.bin": OFFSETS });
  const locations = ["../secret.bin", "a/../../secret.bin", "..\\secret.bin", join(folder, "secret.bin")];
  for (const location of locations) {
    const inner = folderWith(t, { "inner/model.onnx": externalDataModel(location), "secret.bin": OFFSETS });
    await assert.rejects(
      load(join(inner, "inner/model.onnx")),
      failure("EXTERNAL_DATA", location, "outside"),
    );
  }
});

test("a location outside the model's URL or origin is never requested", async (t) => {
  const other = await serverWith(t, { "/w.bin": OFFSETS });
  for (const location of ["../w.bin", "/w.bin", `${other.url}/w.bin`, `${other.url.slice(5)}/w.bin`]) {
    const { url, requests } = await serverWith(t, {
      "/a/net": externalDataModel(location),
      "/w.bin": OFFSETS,
    });
    await assert.rejects(load(`${url}/a/net`), failure("EXTERNAL_DATA", location, "outside"));
    assert.deepEqual(requests, ["/a/net"]);
  }
  assert.deepEqual(other.requests, []);
});

test("a link may lead only to the folder that the model itself is in", async (t) => {
  const folder = folderWith(t, {
    "blobs/1": externalDataModel("w"),
    "blobs/2": OFFSETS,
    "blobs2/3": OFFSETS,
  });
  const snapshotWith = (name, data) => {
    mkdirSync(join(folder, name));
    symlinkSync("../blobs/1", join(folder, name, "model.onnx"));
    symlinkSync(data, join(folder, name, "w"));
    return join(folder, name, "model.onnx");
  };
  await assertLoads(t, snapshotWith("hub", "../blobs/2"));
  await assert.rejects(load(snapshotWith("stray", "../blobs2/3")), failure("EXTERNAL_DATA", "outside"));
});

test("missing or short data is named", async (t) => {
  const bytes = externalDataModel("weights.bin");
  const folder = folderWith(t, { "model.onnx": bytes });
  const { url } = await serverWith(t, { "/model.onnx": bytes });
  const missing = (...parts) => failure("EXTERNAL_DATA", "weights.bin", ...parts);
  await assert.rejects(load(join(folder, "model.onnx")), missing("model.onnx"));
  await assert.rejects(load(`${url}/model.onnx`), missing(`${url}/weights.bin`, "status 404"));
  await assert.rejects(load(bytes), missing("externalData"));
  await assert.rejects(load(bytes, { externalData: { "weights.bin": OFFSETS.subarray(4) } }), missing());
});
