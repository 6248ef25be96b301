import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { InferenceSession, Tensor } from "firecrest/ort";
import { failure, folderWith, serverWith } from "./support/fixtures.mjs";
import { hubCache, modelsThatReachOut, pathThroughLink } from "./support/folders.mjs";
import { externalDataModel, OFFSETS } from "./support/models.mjs";

const SUM = [11, 22, 33];

async function sumOf(source, options) {
  const model = await load(source, options);
  const { y } = await model.run({ x: tensor([1, 2, 3]) });
  await model.dispose();
  return [...y.data];
}

const assertLoads = async (source, options) => assert.deepEqual(await sumOf(source, options), SUM);

test("data beside a file is found", async (t) => {
  const folder = folderWith(t, {
    "model.onnx": externalDataModel("./data/w 1.bin"),
    "data/w 1.bin": OFFSETS,
  });
  await assertLoads(join(folder, "model.onnx"));
});

test("data beside a URL or a Response is found, whatever characters its name has", async (t) => {
  const { url } = await serverWith(t, {
    "/models/net.onnx?download=1": externalDataModel("%2e%2e/w#1?.bin"),
    "/models/%252e%252e/w%231%3F.bin": OFFSETS,
  });
  await assertLoads(`${url}/models/net.onnx?download=1`);
  await assertLoads(await fetch(`${url}/models/net.onnx?download=1`));
});

test("given data wins over the file beside the model, and may be anywhere", async (t) => {
  const folder = folderWith(t, {
    "model.onnx": externalDataModel("w"),
    w: new Uint8Array(12),
    other: OFFSETS,
  });
  await assertLoads(join(folder, "model.onnx"), { externalData: { w: join(folder, "other") } });
  await assertLoads(externalDataModel("../w"), { externalData: new Map([["../w", new Blob([OFFSETS])]]) });
  await assertLoads(externalDataModel("__proto__"), { externalData: { ["__proto__"]: OFFSETS } });
});

test("a leading ./ counts neither in the model nor in the name of given data", async () => {
  await assertLoads(externalDataModel("./w"), { externalData: { w: OFFSETS } });
  await assertLoads(externalDataModel("w"), { externalData: { "./w": OFFSETS } });
});

/** Each way to read a model. It resolves to what adding the offsets to [1, 2, 3] gives. */
const READERS = {
  load: sumOf,
  "load in a worker": (source) => sumOf(source, { worker: true }),
  "Graph.open": async (source) => sumOf(await Graph.open(source)),
  async "the drop-in"(source) {
    const session = await InferenceSession.create(source);
    const { y } = await session.run({ x: new Tensor("float32", [1, 2, 3]) });
    await session.release();
    return [...y.data];
  },
};

const redirectTo = (Location) => (response) => response.writeHead(302, { Location }).end();

for (const [reader, read] of Object.entries(READERS)) {
  const assertReads = async (source) => assert.deepEqual(await read(source), SUM);
  const assertRefuses = (source, location) =>
    assert.rejects(read(source), failure("EXTERNAL_DATA", location, "outside"));

  describe(reader, () => {
    test("paths may have spaces and any letters, and any extension or none", async (t) => {
      const model = externalDataModel("données\\poids 🙂");
      const names = ["мои модели/模型 1", "мои модели/模型 1.ONNX", "мои модели/100% #1?.crest"];
      const folder = folderWith(t, {
        ...Object.fromEntries(names.map((name) => [name, model])),
        "мои модели/données/poids 🙂": OFFSETS,
      });
      for (const name of names) await assertReads(join(folder, name));
    });

    test("a location outside the model's folder is refused, though the file exists", async (t) => {
      for (const { location, model } of modelsThatReachOut(t)) await assertRefuses(model, location);
    });

    test("a location outside the model's URL or origin is never requested", async (t) => {
      const other = await serverWith(t, { "/w.bin": OFFSETS });
      const elsewhere = [other.url, other.url.slice(5), other.url.slice(5).replaceAll("/", "\\")];
      for (const location of ["..", "b/../..", "", ...elsewhere].map((start) => `${start}/w.bin`)) {
        const { url, requests } = await serverWith(t, {
          "/a/net": externalDataModel(location),
          "/w.bin": OFFSETS,
        });
        await assertRefuses(`${url}/a/net`, location);
        assert.deepEqual(requests, ["/a/net"]);
      }
      assert.deepEqual(other.requests, []);
    });

    test("a URL is judged before redirects, which may lead each file anywhere", async (t) => {
      const store = await serverWith(t, {
        "/1?signature=a": externalDataModel("poids é"),
        "/2?signature=b": OFFSETS,
      });
      const hub = await serverWith(t, {
        "/main/net.onnx?download=true": redirectTo(`${store.url}/1?signature=a`),
        "/main/poids%20%C3%A9": redirectTo(`${store.url}/2?signature=b`),
      });
      await assertReads(`${hub.url}/main/net.onnx?download=true#top`);
      assert.deepEqual(store.requests, ["/1?signature=a", "/2?signature=b"]);
    });

    test("a link may lead only to the folder that the model itself is in", async (t) => {
      const { hub, stray } = hubCache(t);
      await assertReads(hub);
      await assertRefuses(stray, "data");
    });

    test("after a link in the model's path, .. leads the data where it leads the model", async (t) => {
      await assertReads(pathThroughLink(t));
    });
  });
}

test("bytes may be a view at an odd offset, for a model and for its data", async (t) => {
  const atOddOffset = (bytes) => Buffer.from(Uint8Array.of(255, ...bytes, 255).buffer, 1, bytes.length);
  const [model, w] = [externalDataModel("w"), OFFSETS].map(atOddOffset);
  for (const worker of [false, true]) await assertLoads(model, { externalData: { w }, worker });
  await assertLoads(await Graph.open(model, { externalData: { w } }));
  const session = await InferenceSession.create(model, { externalData: [{ path: "w", data: w }] });
  t.after(() => session.release());
  const x = new Tensor("float32", Float32Array.of(0, 1, 2, 3, 0).subarray(1, 4));
  assert.deepEqual([...(await session.run({ x })).y.data], SUM);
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
