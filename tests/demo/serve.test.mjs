import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { serve } from "../../tools/serve.mjs";
import { serveDemo } from "../../tools/serve_demo.mjs";

const root = mkdtempSync(join(tmpdir(), "firecrest-serve-"));
after(() => rmSync(root, { recursive: true }));

const FILES = ["site/index.html", "site/a b.css", "site/lib/x.js", "lib/x.js", "lib/x.wasm", "lib/x.onnx"];
// The folder's name begins like a served one's, which a careless prefix test would let through.
const PRIVATE_FILE = "site-private/notes.txt";
for (const file of [...FILES, PRIVATE_FILE]) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), file);
}
symlinkSync(join(root, PRIVATE_FILE), join(root, "site/link.txt"));

/**
 * Starts a server for one test, and returns a client that sends paths as given; `fetch` would tidy them.
 * @param {import("node:test").TestContext} t
 * @param {Partial<import("../../tools/serve.mjs").ServeOptions>} [options]
 */
async function startSite(t, options) {
  const server = await serve({ routes: { "/": join(root, "site"), "/lib/": join(root, "lib") }, ...options });
  t.after(() => server.close());
  return async (/** @type {string} */ path, /** @type {import("node:http").RequestOptions} */ extra = {}) => {
    const [response] = await once(request(server.url, { path, ...extra }).end(), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
}

/** @param {import("node:test").TestContext} t */
async function takePort(t) {
  const server = await serve({ routes: {} });
  t.after(() => server.close());
  return new URL(server.url).port;
}

test("files come from the longest matching route, with their types", async (t) => {
  const get = await startSite(t);
  for (const { path, file, type } of [
    { path: "/", file: "site/index.html", type: "text/html; charset=utf-8" },
    { path: "/a%20b.css?v=1", file: "site/a b.css", type: "text/css; charset=utf-8" },
    { path: "/lib/x.js", file: "lib/x.js", type: "text/javascript; charset=utf-8" },
    { path: "/lib/x.wasm", file: "lib/x.wasm", type: "application/wasm" },
    { path: "/lib/x.onnx", file: "lib/x.onnx", type: "application/octet-stream" },
  ]) {
    const { status, body, headers } = await get(path);
    assert.deepEqual([status, body, headers["content-type"]], [200, file, type]);
  }
});

test("pages are cross-origin isolated unless that is turned off", async (t) => {
  const isolated = (await (await startSite(t))("/")).headers;
  assert.equal(isolated["cross-origin-opener-policy"], "same-origin");
  assert.equal(isolated["cross-origin-embedder-policy"], "require-corp");
  const plain = (await (await startSite(t, { isolated: false }))("/")).headers;
  assert.equal(plain["cross-origin-opener-policy"], undefined);
  assert.equal(plain["cross-origin-embedder-policy"], undefined);
});

test("no path leads out of a route's folder", async (t) => {
  const get = await startSite(t);
  const steps = ["/../", "/..%2f", "/%2e%2e/", "/lib/..%2f", `/${root}/`];
  for (const path of [...steps.map((step) => step + PRIVATE_FILE), "/link.txt"]) {
    assert.equal((await get(path)).status, 404, path);
  }
});

test("missing files, folders and malformed paths are not found, and the server carries on", async (t) => {
  const get = await startSite(t);
  for (const path of ["/missing.js", "/lib", "/lib/", "/%", "/a%00.css"]) {
    assert.equal((await get(path)).status, 404, path);
  }
  assert.equal((await get("/")).status, 200);
});

test("other methods and other host names are refused", async (t) => {
  const get = await startSite(t);
  assert.equal((await get("/", { method: "POST" })).status, 405);
  assert.equal((await get("/", { headers: { host: "elsewhere.invalid" } })).status, 403);
  assert.equal((await get("/", { headers: { host: "localhost:8080" } })).status, 200);
});

test("onFile hears only of files whose bytes were sent", async (t) => {
  /** @type {string[]} */
  const sent = [];
  const get = await startSite(t, { onFile: (file) => sent.push(basename(file)) });
  await get("/lib/x.wasm");
  await get("/missing.js");
  const head = await get("/lib/x.js", { method: "HEAD" });
  assert.equal(head.headers["content-length"], String("lib/x.js".length));
  assert.deepEqual(sent, ["x.wasm"]);
});

test("the demo moves to a free port when its default is taken", async (t) => {
  const server = await serveDemo(undefined, Number(await takePort(t)));
  t.after(() => server.close());
  assert.equal(new URL(server.url).hostname, "127.0.0.1");
  assert.match(await (await fetch(server.url)).text(), /Draw a digit/);
});

test("a PORT that is taken or is no port is an error that says what to do", async (t) => {
  const taken = await takePort(t);
  await assert.rejects(serveDemo(taken, 0), new RegExp(`Port ${taken} is taken. Set PORT`));
  await assert.rejects(serveDemo("eighty", 0), /PORT is "eighty"; it must be a number/);
  await assert.rejects(serveDemo("65536", 0), /from 0 to 65535/);
});
