import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { failure, folderWith, loadFor, serverWith } from "./support/fixtures.mjs";
import { GOLDEN_FOLDER } from "./support/golden.mjs";

// These files were written once and are never made again: they prove that version 1 stays readable. The model
// has a fused convolution, float16 weights, size expressions, a premise and an If with weights. ONNX Runtime
// computed version1.json from the original; all its numbers are exact in float32.
const MAIN = readFileSync(join(GOLDEN_FOLDER, "version1.crest"));
const PART_NAME = "version1.crest.part2";
const PART = readFileSync(join(GOLDEN_FOLDER, PART_NAME));
const EXPECTED = JSON.parse(readFileSync(join(GOLDEN_FOLDER, "version1.json"), "utf8"));

async function assertLoads(t, source, options) {
  const model = await loadFor(t, source, options);
  const x = tensor(
    Float32Array.from({ length: 108 }, (_, index) => (index % 7) - 3),
    [3, 4, 3, 3],
  );
  assert.deepEqual(await model.run({ x, flag: tensor(true) }), {
    y: tensor(EXPECTED.y, [3, 16]),
    z: tensor(EXPECTED.z, [3, 4]),
    count: tensor([4n]),
  });
  return model;
}

const changedAt = (bytes, position) => Uint8Array.from(bytes).with(position, bytes.at(position) ^ 1);

test("a version 1 file gives its results on both backends, and its weights are packed", async (t) => {
  const path = join(GOLDEN_FOLDER, "version1.crest");
  await assertLoads(t, path, { backend: "reference" });
  const model = await assertLoads(t, path);
  assert.deepEqual(model.outputs[0], { name: "y", dtype: "float32", shape: ["batch", 16] });
  assert.equal((await model.stats()).steps.reference, 0);
});

test("a .crest file is told by its content, from any source and under any name", async (t) => {
  const folder = folderWith(t, { "renamed.onnx": MAIN, [PART_NAME]: PART });
  const { url } = await serverWith(t, { "/m/latest?v=2": MAIN, [`/m/${PART_NAME}`]: PART });
  await assertLoads(t, join(folder, "renamed.onnx"));
  await assertLoads(t, `${url}/m/latest?v=2`);
  await assertLoads(t, await fetch(`${url}/m/latest?v=2`));
  for (const source of [MAIN, new Blob([MAIN]), new Response(MAIN)]) {
    await assertLoads(t, source, { externalData: { [PART_NAME]: new Blob([PART]) } });
  }
});

test("a fault in a part is named, from a folder and from a server", async (t) => {
  const faults = [
    [undefined, /ENOENT|404/],
    [PART.subarray(0, -1), "truncated"],
    [changedAt(PART, 8), "another model"],
    [changedAt(PART, 64), "checksum"],
    // These bytes are the weights of the If.
    [changedAt(PART, -1), "checksum"],
    ["<!doctype html>", "error page"],
  ];
  for (const [part, cause] of faults) {
    const folder = folderWith(t, { "m.crest": MAIN, ...(part && { [PART_NAME]: part }) });
    const { url } = await serverWith(t, { "/m.crest": MAIN, [`/${PART_NAME}`]: part });
    for (const source of [join(folder, "m.crest"), `${url}/m.crest`]) {
      await assert.rejects(load(source), failure("EXTERNAL_DATA", PART_NAME, cause));
    }
  }
});

test("a fault in the main file is named, from bytes and from a stream", async () => {
  const faults = [
    [MAIN.subarray(0, 30), "INVALID_MODEL", "truncated"],
    [MAIN.subarray(0, 500), "INVALID_MODEL", "truncated"],
    [MAIN.subarray(0, -1), "INVALID_MODEL", "truncated"],
    [changedAt(MAIN, 500), "INVALID_MODEL", "checksum"],
    [Uint8Array.from(MAIN).with(8, 2), "UNSUPPORTED_MODEL", "version 2"],
    [PART, "INVALID_MODEL", "Load the main file"],
  ];
  for (const [bytes, code, cause] of faults) {
    for (const source of [bytes, new Response(bytes)]) {
      await assert.rejects(load(source, { externalData: { [PART_NAME]: PART } }), failure(code, cause));
    }
  }
});
