import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCase } from "../../tools/conformance/run_case.mjs";
import { BROKEN_MODELS } from "../js/support/broken_models.mjs";
import { casesOf } from "../js/support/cases.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { layersModel } from "./support/models.mjs";
import { COMMANDS, contentsOf, forEachProgram, programIn } from "./support/programs.mjs";

const valid = await casesOf("valid");
const refused = await casesOf("refused");

forEachProgram((inFolder) => {
  for (const { name, folder } of valid) {
    test(`${name} gives its expected outputs as .crest and as ONNX`, async (t) => {
      const program = inFolder(folderWith(t, {}));
      for (const output of ["out.crest", "out.onnx"]) {
        await program.succeeds("convert", join(folder, "model.onnx"), "-o", output);
        const { status, detail } = await runCase(folder, { threads: 1 }, join(program.folder, output));
        assert.equal(status, "passed", `As ${output}: ${detail}`);
      }
    });
  }

  for (const { name, folder } of refused) {
    test(`${name} is refused with its cause, and nothing is written`, async (t) => {
      const cause = new RegExp(JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")).message, "i");
      const scratch = folderWith(t, {});
      // From inside the case's folder, which is named after the cause, so that the path cannot match.
      const { fails, run } = inFolder(folder);
      await fails(cause, "convert", "model.onnx", "-o", join(scratch, "out.crest"));
      assert.deepEqual(contentsOf(scratch), {});
      const { status, stderr } = await run("inspect", "model.onnx");
      assert.match(stderr, cause);
      assert.notEqual(status, 0);
    });
  }

  test("a .crest file that is cut, altered or newer is refused, and nothing is written", async (t) => {
    const { succeeds, fails, folder } = inFolder(folderWith(t, { "m.onnx": layersModel() }));
    await succeeds("convert", "m.onnx", "-o", "m.crest");
    const whole = Uint8Array.from(readFileSync(join(folder, "m.crest")));
    for (const [bytes, cause] of [
      [whole.subarray(0, -1), /truncated/],
      [whole.with(-1, whole.at(-1) ^ 1), /checksum/],
      [whole.with(8, 2), /version 2/],
    ]) {
      writeFileSync(join(folder, "m.crest"), bytes);
      await fails(cause, "convert", "m.crest", "-o", "out.onnx");
    }

    // Every command catches an altered weight, and names the file.
    writeFileSync(join(folder, "m.crest"), whole);
    writeFileSync(join(folder, "b.crest"), whole.with(-100, whole.at(-100) ^ 1));
    const cause = /Cannot read b\.crest: .* fails its checksum/;
    await fails(cause, "inspect", "b.crest");
    await fails(cause, "compare", "m.crest", "b.crest");
    await fails(cause, "convert", "b.crest", "-o", "c.onnx");
  });

  test("inspect counts and draws the operators in bodies", async () => {
    const { succeeds } = inFolder(valid.find(({ name }) => name === "loop_capture").folder);
    const { operators } = JSON.parse(await succeeds("inspect", "model.onnx", "--json"));
    assert.deepEqual([operators.Loop, operators.Neg], [1, 1]);
    assert.match(await succeeds("inspect", "model.onnx", "--dot"), /subgraph cluster_0 \{[^}]*"Neg\\n/);
  });
});

// tests/js gives them to the same code as WebAssembly.
for (const { fault, bytes, message } of BROKEN_MODELS) {
  test(`natively, a model with ${fault} is refused by name, and nothing is written`, async (t) => {
    const { fails } = programIn(COMMANDS.native, folderWith(t, { "m.onnx": bytes }));
    await fails(message, "convert", "m.onnx", "-o", "out.crest");
  });
}
