import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { failure, folderWith, loadFor, outputOfScript } from "./support/fixtures.mjs";
import { binarizerModel, oneNodeModel, tensorType } from "./support/models.mjs";

const floats = tensorType("float32", [2]);

/** Runs the model on [-1, 2] in a fresh process. Gives the result, and the binaries that were read. */
async function runAlone(t, bytes) {
  const path = join(folderWith(t, { "model.onnx": bytes }), "model.onnx");
  const script = `
    import fs from "node:fs";
    import { basename } from "node:path";
    import { load, tensor } from "firecrest";
    const binaries = [];
    const { readFileSync } = fs;
    fs.readFileSync = (file, ...rest) => {
      if (String(file).endsWith(".wasm")) binaries.push(basename(String(file)));
      return readFileSync(file, ...rest);
    };
    const model = await load(${JSON.stringify(path)}, { simd: "baseline" });
    const { y } = await model.run({ x: tensor([-1, 2]) });
    console.log(JSON.stringify({ y: [...y.data], binaries }));`;
  return JSON.parse(await outputOfScript(script));
}

const LEAN = "firecrest-baseline.wasm";
const FULL = "firecrest-full-baseline.wasm";

test("a common model never takes the full binary", async (t) => {
  assert.deepEqual(await runAlone(t, oneNodeModel(floats, { opType: "Relu" })), {
    y: [0, 2],
    binaries: [LEAN],
  });
});

test("a rare operator, or a rare form of a common one, takes the full binary", async (t) => {
  assert.deepEqual(await runAlone(t, binarizerModel()), { y: [0, 1], binaries: [LEAN, FULL] });
  const toText = oneNodeModel(floats, { opType: "Cast", attributes: { to: 8 } });
  assert.deepEqual(await runAlone(t, toText), { y: ["-1", "2"], binaries: [LEAN, FULL] });
});

test("a newer opset is refused by number, and runs with allowNewerOpset", async (t) => {
  const bytes = oneNodeModel(floats, { opType: "Relu", opset: 99 });
  await assert.rejects(load(bytes), failure("UNSUPPORTED_MODEL", "opset 99", "allowNewerOpset"));
  const model = await loadFor(t, bytes, { allowNewerOpset: true });
  assert.deepEqual(await model.run({ x: tensor([-1, 2]) }), { y: tensor([0, 2]) });
});
