import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { buildFolder, compile, configure } from "../../tools/build/cmake.mjs";
import { repositoryRoot } from "../../tools/setup/index.mjs";

// The GoogleTest suite builds this preset too, so the core is compiled only once.
const PRESET = "native-sanitize";

before(async () => {
  await configure(PRESET, { tests: true });
  await compile(PRESET, "firecrest_cli");
});

/** @param {string[]} args */
function firecrest(...args) {
  const result = spawnSync(join(buildFolder(PRESET), "bin/firecrest"), args, { encoding: "utf8" });
  assert.ifError(result.error);
  return result;
}

test("docs/operators.md is what the registry generates", () => {
  assert.equal(
    readFileSync(join(repositoryRoot, "docs/operators.md"), "utf8"),
    firecrest("ops", "--markdown").stdout,
    "The page is stale. Run: build/native-sanitize/bin/firecrest ops --markdown > docs/operators.md",
  );
});

test("ops gives each operator's opset, ports and defaults", () => {
  const { status, stdout } = firecrest("ops");
  assert.equal(status, 0);
  const gemm = stdout.split("\n\n").find((entry) => entry.startsWith("Gemm (ai.onnx, since opset 1)")) ?? "";
  assert.match(gemm, /input +A: .*rank 2/);
  assert.match(gemm, /input +C\?: as A/);
  assert.match(gemm, /attribute +alpha = 1\n/);
  assert.match(stdout, /Constant nodes become constants at import/);
});

test("a missing or unknown command fails and points to the help", () => {
  for (const args of [[], ["fly"]]) {
    const { status, stderr } = firecrest(...args);
    assert.notEqual(status, 0);
    assert.match(stderr, /--help/);
  }
});
