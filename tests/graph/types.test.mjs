import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { operatorTable, TABLE_PATH } from "../../tools/build/operator_table.mjs";
import { repositoryRoot } from "../../tools/setup/index.mjs";

const program = (name) => join(repositoryRoot, "node_modules/.bin", name);

test("the operators' types are those of the registry", async () => {
  const options = { input: await operatorTable(), encoding: "utf8", cwd: repositoryRoot };
  const formatted = execFileSync(program("biome"), ["format", `--stdin-file-path=${TABLE_PATH}`], options);
  const advice = "Run `node tools/build/operator_table.mjs`, then `npm run format`.";
  assert.ok(readFileSync(TABLE_PATH, "utf8") === formatted, advice);
});

test("the types accept right calls and refuse wrong ones", () => {
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2023"];
  const { status, stdout } = spawnSync(program("tsc"), [...flags, "tests/graph/typed_calls.ts"], {
    cwd: repositoryRoot,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
});
