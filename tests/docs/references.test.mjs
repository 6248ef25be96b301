// What the docs name and quote must be in the tree.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { ALL_PAGES, blocksOf, textOf } from "./examples.mjs";

const sourcePathsIn = (text) => text.match(/(?<=`)(?:core|js|tests|tools|wasm|webgpu)\/[\w./-]+(?=`)/g) ?? [];

test("each source file or folder that a page names exists", () => {
  const named = ALL_PAGES.flatMap((page) => sourcePathsIn(textOf(page)).map((path) => ({ page, path })));
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter(({ path }) => !existsSync(join(repositoryRoot, path))),
    [],
  );
});

test("each C++ block of docs/extending.md is in the file that was named last before it", () => {
  const withoutSpace = (code) => code.replaceAll(/\s/g, "");
  const blocks = blocksOf("docs/extending.md", "cpp");
  assert.ok(blocks.length > 0);
  for (const { code, before } of blocks) {
    const source = sourcePathsIn(before).at(-1);
    assert.ok(withoutSpace(textOf(source)).includes(withoutSpace(code)), `${source} lacks:\n${code}`);
  }
});
