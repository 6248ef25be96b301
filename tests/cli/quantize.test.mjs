import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../js/support/fixtures.mjs";
import { constant, modelOf, node, value } from "../js/support/models.mjs";
import { identityModel, layersModel } from "./support/models.mjs";
import { forEachProgram } from "./support/programs.mjs";

forEachProgram((inFolder) => {
  test("each scheme shrinks the file, and reports the error that compare finds", async (t) => {
    const { succeeds, folder } = inFolder(folderWith(t, { "model.onnx": layersModel() }));
    const bytesOf = (name) => statSync(join(folder, name)).size;
    for (const [scheme, output, share] of [
      ["int8", "a.crest", 0.33],
      ["int8-dynamic", "b.onnx", 0.33],
      ["INT4", "c.crest", 0.22],
    ]) {
      const summary = await succeeds("convert", "model.onnx", "-o", output, "--quantize", scheme);
      assert.match(summary, /All 2 tensors +8,192 +0\.\d+\n/);
      assert.ok(bytesOf(output) < share * bytesOf("model.onnx"), `${scheme}: ${bytesOf(output)} bytes`);
      const reported = Number(summary.match(/^y +\S+ +(\S+)$/m)[1]);
      const comparison = await succeeds("compare", "model.onnx", output, "--tolerance", "0.2");
      const measured = Number(comparison.match(/(\S+) +ok$/m)[1]);
      assert.ok(measured > 0 && Math.abs(reported / measured - 1) < 0.02, `${reported}, ${measured}`);
    }
  });

  test("the report says when there is nothing to quantise, or no run to measure", async (t) => {
    const needsSeven = modelOf({
      nodes: [node("Reshape", ["x", "shape"], "rows"), node("MatMul", ["rows", "w"], "y")],
      initializers: [constant("shape", [2], [1n, 7n], "int64"), constant("w", [7, 200], Array(1400).fill(1))],
      inputs: [value("x", ["length"])],
      outputs: [value("y", [1, 200])],
    });
    const files = { "plain.onnx": identityModel("float32"), "seven.onnx": needsSeven };
    const { succeeds } = inFolder(folderWith(t, files));
    const convert = (input) => succeeds("convert", input, "-o", "a.crest", "--quantize", "int8");
    assert.match(await convert("plain.onnx"), /Nothing was quantised/);
    assert.match(await convert("seven.onnx"), /was not measured.*Reshape[\s\S]*Wrote/);
  });

  test("an unknown scheme or block size is refused", async (t) => {
    const { fails } = inFolder(folderWith(t, { "model.onnx": layersModel() }));
    const convert = ["convert", "model.onnx", "-o", "a.crest"];
    await fails(/int3.*int4/, ...convert, "--quantize", "int3");
    await fails(/--block-size.*24/, ...convert, "--quantize", "int4", "--block-size", "24");
    await fails(/--block-size.*--quantize/, ...convert, "--block-size", "64");
  });
});
