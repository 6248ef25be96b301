// What a fused operator means is part of the .crest format. golden/generate.mjs writes the file of a new one.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { describeOperators, Graph } from "firecrest/graph";
import { findDifference } from "../../tools/conformance/compare.mjs";
import { loadFor } from "./support/fixtures.mjs";
import { FUSED_FOLDER, GOLDEN_FOLDER, readValues } from "./support/golden.mjs";

const modelsIn = (folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".crest") ? join(folder, name) : []));

for (const path of modelsIn(FUSED_FOLDER)) {
  const name = basename(path, ".crest");
  test(`a version 1 file with ${name} gives its outputs on both backends`, async (t) => {
    assert.equal(readFileSync(path).readBigUInt64LE(8), 1n);
    const { inputs, outputs } = readValues(name);
    for (const backend of ["cpu", "reference"]) {
      const results = await (await loadFor(t, path, { backend })).run(inputs);
      assert.deepEqual(Object.keys(results), Object.keys(outputs));
      for (const [output, value] of Object.entries(outputs))
        assert.equal(findDifference(results[output], value), undefined, `${output} on ${backend}`);
    }
  });
}

test("every fused operator is in a golden file", async () => {
  const graphs = await Promise.all(
    [FUSED_FOLDER, GOLDEN_FOLDER].flatMap(modelsIn).map((path) => Graph.open(path)),
  );
  const held = new Set(graphs.flatMap(({ operators }) => operators.map(({ type }) => type)));
  const fused = (await describeOperators()).filter(({ domain }) => domain === "ai.firecrest");
  assert.ok(fused.length > 0);
  assert.deepEqual(
    fused.map(({ type }) => type).filter((type) => !held.has(type)),
    [],
  );
});
