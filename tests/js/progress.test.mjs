import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { load } from "firecrest";
import { failure, loadFor, serverWith } from "./support/fixtures.mjs";
import { externalDataModel, OFFSETS, rotationModel } from "./support/models.mjs";

const BYTES = rotationModel(256, 1);
const SIZE = BYTES.length;

for (const worker of [false, true]) {
  async function reportsOf(t, source, options) {
    const reports = [];
    await loadFor(t, source, { worker, onProgress: (report) => reports.push(report), ...options });
    for (const [index, { loaded, total }] of reports.entries()) {
      assert.ok(loaded >= (reports[index - 1]?.loaded ?? 0));
      assert.ok(total === null || loaded <= total);
    }
    return reports;
  }
  const totalsUnderway = (reports) => [
    ...new Set(
      reports
        .slice(1)
        .filter(({ loaded }) => loaded < SIZE)
        .map(({ total }) => total),
    ),
  ];
  const where = worker ? "in a worker" : "inline";

  test(`${where}, progress gives the bytes and each phase in turn`, async (t) => {
    const { url } = await serverWith(t, {
      "/model": (response) => response.writeHead(200, { "Content-Length": SIZE }).end(BYTES),
    });
    for (const source of [`${url}/model`, new Blob([BYTES]), BYTES]) {
      const reports = await reportsOf(t, source);
      assert.deepEqual(
        [...new Set(reports.map(({ phase }) => phase))],
        ["download", "optimize", "prepare", "ready"],
      );
      assert.deepEqual(totalsUnderway(reports), source === BYTES ? [] : [SIZE]);
      assert.deepEqual(reports.at(-1), { phase: "ready", loaded: SIZE, total: SIZE });
    }
  });

  test(`${where}, a compressed or length-less response has no total until it ends`, async (t) => {
    const packed = gzipSync(BYTES);
    const { url } = await serverWith(t, {
      "/packed": (response) =>
        response.writeHead(200, { "Content-Encoding": "gzip", "Content-Length": packed.length }).end(packed),
      "/chunked": (response) => response.write(BYTES, () => response.end()),
    });
    for (const path of ["/packed", "/chunked"]) {
      const reports = await reportsOf(t, url + path);
      assert.deepEqual(totalsUnderway(reports), [null]);
      assert.deepEqual(reports.at(-1), { phase: "ready", loaded: SIZE, total: SIZE });
    }
    // As a page sees a compressed response from another origin.
    const hidden = await reportsOf(t, new Response(BYTES, { headers: { "Content-Length": packed.length } }));
    assert.equal(hidden.at(-1).total, SIZE);
  });

  test(`${where}, a .crest file is ready even if its response never ends`, async (t) => {
    const golden = (name) => readFileSync(new URL(`golden/${name}`, import.meta.url));
    const [main, part] = [golden("version1.crest"), golden("version1.crest.part2")];
    const { url } = await serverWith(t, {
      "/version1.crest": main,
      "/version1.crest.part2": (response) => response.write(part),
    });
    const size = main.length + part.length;
    assert.deepEqual((await reportsOf(t, `${url}/version1.crest`)).at(-1), {
      phase: "ready",
      loaded: size,
      total: size,
    });
  });

  test(`${where}, external data counts, and gets the options of fetch`, async (t) => {
    const model = externalDataModel("data");
    const guarded = (bytes) => (response, request) =>
      request.headers.authorization === "Bearer a" ? response.end(bytes) : response.writeHead(401).end();
    const { url } = await serverWith(t, { "/model": guarded(model), "/data": guarded(OFFSETS) });
    await assert.rejects(load(`${url}/model`, { worker }), failure("READ_FAILED", `${url}/model`, "401"));
    const reports = await reportsOf(t, `${url}/model`, { fetch: { headers: { Authorization: "Bearer a" } } });
    assert.equal(reports.at(-1).total, model.length + OFFSETS.length);
  });

  test(`${where}, a listener that throws fails the load, in any phase`, async () => {
    for (const fatal of ["download", "optimize", "ready"]) {
      const onProgress = ({ phase }) => {
        if (phase === fatal) throw new Error("no such element");
      };
      await assert.rejects(
        load(new Blob([BYTES]), { worker, onProgress }),
        failure("INVALID_ARGUMENT", "onProgress threw: no such element"),
      );
    }
  });
}

test("a hash is checked against the model's own file", async (t) => {
  const model = externalDataModel("data");
  const { url } = await serverWith(t, { "/model": model, "/data": OFFSETS });
  const hashOf = (bytes) => ({ integrity: `sha256-${createHash("sha256").update(bytes).digest("base64")}` });
  await loadFor(t, `${url}/model`, { fetch: hashOf(model) });
  await assert.rejects(load(`${url}/model`, { fetch: hashOf(OFFSETS) }), failure("READ_FAILED"));
  await assert.rejects(
    load(`${url}/model`, { fetch: hashOf(model), cache: true }),
    failure("INVALID_ARGUMENT"),
  );
});

test("cache changes nothing where there is no Cache Storage", async (t) => {
  const { url, requests } = await serverWith(t, { "/model": BYTES });
  for (const _ of [1, 2]) await loadFor(t, `${url}/model`, { cache: true });
  assert.deepEqual(requests, ["/model", "/model"]);
});
