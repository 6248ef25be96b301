import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launchChromium, repositoryRoot, sha256 } from "../../tools/setup/index.mjs";
import { serverWith } from "./support/fixtures.mjs";
import { externalDataModel, OFFSETS } from "./support/models.mjs";

const MODEL = externalDataModel("data");
const OTHER_OFFSETS = new Uint8Array(Float32Array.of(40, 50, 60).buffer);
const [FIRST, SECOND] = ["11,22,33", "41,52,63"];

const browser = await launchChromium();
after(() => browser.close());

/** A page, and a host of two files. `host.sent` lists those whose bytes it has sent. */
async function openSite(t, { isElsewhere = false } = {}) {
  const host = {
    files: { "/model": MODEL, "/data": OFFSETS },
    sent: [],
    headersOf: (bytes) => ({ ETag: `"${sha256(bytes)}"` }),
    faults: {},
  };
  const answer = (response, request) => {
    if (host.faults[request.url]) return host.faults[request.url](response, request);
    const bytes = host.files[request.url];
    const headers = host.headersOf(bytes);
    if (headers.ETag && request.headers["if-none-match"] === headers.ETag)
      return response.writeHead(304).end();
    if (request.method === "GET") host.sent.push(request.url);
    const cors = { "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "ETag" };
    response.writeHead(200, { ...headers, ...cors, "Content-Length": bytes.length }).end(bytes);
  };
  const paths = { "/": "<!doctype html>", "/model": answer, "/data": answer };
  const { url } = await serverWith(t, paths);
  const model = `${isElsewhere ? (await serverWith(t, paths)).url : url}/model`;
  const context = await browser.newContext();
  t.after(() => context.close());
  const page = await context.newPage();
  await page.route("**/dist/*", (route) =>
    route.fulfill({ path: join(repositoryRoot, new URL(route.request().url()).pathname) }),
  );
  await page.goto(url);
  /** The result or the code of the error, and then the files that were downloaded for it. */
  const run = async (cache = true) => {
    host.sent.length = 0;
    const outcome = await page.evaluate(
      async ({ model, cache }) => {
        const { load, tensor } = await import("/dist/index.js");
        try {
          const loaded = await load(model, { cache });
          const { y } = await loaded.run({ x: tensor([1, 2, 3]) });
          await loaded.dispose();
          return y.data.join();
        } catch (error) {
          return error.code;
        }
      },
      { model, cache },
    );
    return [outcome, ...host.sent];
  };
  assert.deepEqual(await run(), [FIRST, "/model", "/data"]);
  return { host, page, context, run, url };
}

for (const isElsewhere of [false, true]) {
  test(`from ${isElsewhere ? "another" : "the page's"} origin, only a file that has changed is downloaded again`, async (t) => {
    const { host, run } = await openSite(t, { isElsewhere });
    assert.deepEqual(await run(), [FIRST]);
    host.files["/data"] = OTHER_OFFSETS;
    assert.deepEqual(await run(), [SECOND, "/data"]);
    assert.deepEqual(await run(), [SECOND]);
  });
}

test("each name is a cache of its own, and false uses none", async (t) => {
  const { page, run } = await openSite(t);
  assert.deepEqual(await run("mine"), [FIRST, "/model", "/data"]);
  assert.deepEqual(await run(false), [FIRST, "/model", "/data"]);
  assert.deepEqual(await page.evaluate(() => caches.keys()), ["firecrest", "mine"]);
});

test("a file with no sign of its version is never taken for unchanged", async (t) => {
  const { host, run } = await openSite(t);
  host.headersOf = () => ({});
  await run();
  host.files["/data"] = OTHER_OFFSETS;
  assert.deepEqual(await run(), [SECOND, "/model", "/data"]);
});

test("a stored model loads offline, in an outage, and from a server that never answers", async (t) => {
  const { host, context, run } = await openSite(t);
  await context.setOffline(true);
  assert.deepEqual(await run(), [FIRST]);
  await context.setOffline(false);
  for (const fault of [(response) => response.writeHead(503).end(), () => {}]) {
    host.faults = { "/model": fault, "/data": fault };
    assert.deepEqual(await run(), [FIRST]);
  }
});

test("a model that the server now refuses is not taken from the cache", async (t) => {
  const { host, run } = await openSite(t);
  host.faults["/model"] = (response) => response.writeHead(403).end();
  assert.deepEqual(await run(), ["READ_FAILED"]);
});

test("a new graph never runs on stored weights that could not be checked", async (t) => {
  const { host, run } = await openSite(t);
  host.files["/model"] = externalDataModel("./data");
  host.faults["/data"] = (response) => response.destroy();
  assert.deepEqual(await run(), ["EXTERNAL_DATA", "/model"]);
});

test("a graph that could not be checked never runs on downloaded weights", async (t) => {
  const { host, page, run } = await openSite(t);
  await page.evaluate(async () => (await caches.open("firecrest")).delete("/data"));
  host.files["/data"] = OTHER_OFFSETS;
  host.faults["/model"] = (response) => response.writeHead(503).end();
  assert.deepEqual(await run(), ["EXTERNAL_DATA", "/data"]);
});

test("another origin's compressed file is recognised by its date", async (t) => {
  const { host, run } = await openSite(t, { isElsewhere: true });
  host.files = { "/model": gzipSync(MODEL), "/data": gzipSync(OFFSETS) };
  host.headersOf = () => ({ "Last-Modified": new Date(0).toUTCString(), "Content-Encoding": "gzip" });
  assert.deepEqual(await run(), [FIRST, "/model", "/data"]);
  assert.deepEqual(await run(), [FIRST]);
});

test("what is no model does not replace a stored one", async (t) => {
  const { host, context, run } = await openSite(t);
  host.files["/model"] = Buffer.from("<!doctype html><title>Sign in to this network</title>");
  assert.deepEqual(await run(), ["INVALID_MODEL", "/model"]);
  await context.setOffline(true);
  assert.deepEqual(await run(), [FIRST]);
});

test("a damaged entry is downloaded again and mended", async (t) => {
  const { page, run } = await openSite(t);
  for (const damage of ["one bit", "the end", "the headers"]) {
    await page.evaluate(async (damage) => {
      const cache = await caches.open("firecrest");
      const entry = await cache.match("/data");
      const bytes = new Uint8Array(await entry.arrayBuffer());
      if (damage === "one bit") bytes[3] ^= 1;
      const headers = damage === "the headers" ? { ETag: entry.headers.get("ETag") } : entry.headers;
      await cache.put("/data", new Response(damage === "the end" ? bytes.slice(0, 4) : bytes, { headers }));
    }, damage);
    assert.deepEqual(await run(), [FIRST, "/data"], damage);
    assert.deepEqual(await run(), [FIRST], damage);
  }
});

test("with the quota full a model still loads, and no outdated copy stays", async (t) => {
  const { host, page, context, run, url } = await openSite(t);
  await (await context.newCDPSession(page)).send("Storage.overrideQuotaForOrigin", {
    origin: url,
    quotaSize: 1,
  });
  host.files["/data"] = Buffer.concat([OTHER_OFFSETS, Buffer.alloc(1 << 20)]);
  assert.deepEqual(await run(), [SECOND, "/data"]);
  await context.setOffline(true);
  assert.deepEqual(await run(), ["EXTERNAL_DATA"]);
});

test("storage that refuses to open is done without", async (t) => {
  const { page, run } = await openSite(t);
  await page.evaluate(() => {
    caches.open = () => Promise.reject(new DOMException("denied", "SecurityError"));
  });
  assert.deepEqual(await run(), [FIRST, "/model", "/data"]);
});

test("a range of a file is neither stored nor taken from the cache", async (t) => {
  const { host, page, run } = await openSite(t);
  const parts = { "bytes=0-11": OFFSETS, "bytes=12-23": OTHER_OFFSETS };
  host.faults["/data"] = (response, { headers }) =>
    response.writeHead(206, host.headersOf(OFFSETS)).end(parts[headers.range]);
  const sums = await page.evaluate(
    async ({ model, ranges }) => {
      const { load, tensor } = await import("/dist/index.js");
      const sums = [];
      for (const range of ranges) {
        const options = { cache: true, externalData: { data: "/data" }, fetch: { headers: { range } } };
        sums.push((await (await load(model, options)).run({ x: tensor([1, 2, 3]) })).y.data.join());
      }
      return sums;
    },
    { model: MODEL, ranges: Object.keys(parts) },
  );
  assert.deepEqual(sums, [FIRST, SECOND]);
  host.faults = {};
  assert.deepEqual(await run(), [FIRST]);
});

test("an entry of the documented form is used", async (t) => {
  const { host, page, run } = await openSite(t);
  const digest = `1:${Buffer.from(sha256(Buffer.from(sha256(OTHER_OFFSETS), "hex")), "hex").toString("base64")}`;
  host.files["/data"] = OTHER_OFFSETS;
  const headers = { ...host.headersOf(OTHER_OFFSETS), "Content-Length": "12", "Firecrest-Digest": digest };
  await page.evaluate(
    async ({ bytes, headers }) =>
      (await caches.open("firecrest")).put("/data", new Response(bytes, { headers })),
    { bytes: OTHER_OFFSETS, headers },
  );
  assert.deepEqual(await run(), [SECOND]);
});
