import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { checkSize } from "../../tools/build/size_check.mjs";

/** Checks a package of incompressible files with these sizes in bytes. */
function checkPackage(context, sizes) {
  context.mock.method(console, "log", () => {});
  const folder = mkdtempSync(join(tmpdir(), "firecrest-dist-"));
  context.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "cli"));
  for (const [file, size] of Object.entries(sizes)) writeFileSync(join(folder, file), randomBytes(size));
  checkSize(folder);
}

test("the size check names only what is over its budget", (context) => {
  checkPackage(context, { "a.wasm": 100, "index.js": 100 });
  assert.throws(
    () => checkPackage(context, { "a.wasm": 100, "b.wasm": 5e6, "index.js": 100 }),
    /: b\.wasm\.$/,
  );
  assert.throws(() => checkPackage(context, { "a.wasm": 100, "index.js": 1e6 }), /: index\.js/);
});

test("the size check leaves out the command line", (context) => {
  const page = { "a.wasm": 100, "index.js": 100 };
  assert.doesNotThrow(() => checkPackage(context, { ...page, "cli/a.wasm": 5e6, "cli/main.mjs": 1e6 }));
});

test("the size check fails on a package without binaries", (context) => {
  assert.throws(() => checkPackage(context, { "index.js": 100 }), /lacks its binaries/);
});
