import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { decode, encode } from "../../tools/conformance/schema.mjs";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { layersModel } from "./support/models.mjs";
import { execute, forEachProgram } from "./support/programs.mjs";

const manifest = JSON.parse(readFileSync(join(repositoryRoot, "package.json"), "utf8"));

forEachProgram((inFolder, command) => {
  const { succeeds } = inFolder(repositoryRoot);

  test("docs/operators.md is what the registry generates", async () => {
    assert.equal(
      readFileSync(join(repositoryRoot, "docs/operators.md"), "utf8"),
      await succeeds("ops", "--markdown"),
      "The page is stale. Run: npx firecrest ops --markdown > docs/operators.md",
    );
  });

  test("ops gives each operator's opset, ports and defaults", async () => {
    const list = await succeeds("ops");
    const entry = (name) => list.split("\n\n").find((text) => text.startsWith(`${name} (ai.onnx, since`));
    assert.match(entry("Gemm"), /input +A: .*rank 2/);
    assert.match(entry("Gemm"), /input +C\?: as A/);
    assert.match(entry("Gemm"), /attribute +alpha = 1\n/);
    assert.match(entry("If"), /output +\w+\*: any/);
    assert.match(list, /Constant nodes become constants at import/);
  });

  test("help and version succeed, and a missing or unknown command points to the help", async (t) => {
    assert.equal(await succeeds("--version"), `${manifest.version}\n`);
    assert.match(await succeeds("convert", "--help"), /--cut-input/);
    const { fails } = inFolder(folderWith(t, {}));
    await fails(/--help/);
    await fails(/--help/, "fly");
  });

  test("output that cannot be written is an error", async () => {
    const { status, stderr } = await execute(["sh", "-c", 'exec "$@" > /dev/full', "sh", ...command, "ops"]);
    assert.match(stderr, /Cannot write to the standard output/);
    assert.equal(status, 2);
  });
});

test("the packed package's program converts a model", async (t) => {
  // Without the scripts, which would build the package again.
  const source = folderWith(t, { "package.json": JSON.stringify({ ...manifest, scripts: {} }) });
  cpSync(join(repositoryRoot, "dist"), join(source, "dist"), { recursive: true });
  const folder = folderWith(t, { "model.onnx": layersModel() });
  const packed = await execute(
    ["npm", "pack", "--offline", "--silent", "--pack-destination", folder],
    source,
  );
  await execute(["tar", "-xf", packed.stdout.trim()], folder);
  const program = join(folder, "package", manifest.bin.firecrest);
  const { status, stdout, stderr } = await execute(
    [program, "convert", "model.onnx", "-o", "m.crest"],
    folder,
  );
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Wrote +m\.crest/);
});

forEachProgram((inFolder) => {
  test("a newer opset is refused by number, and tried with --allow-newer-opset", async (t) => {
    const model = encode("Model", { ...decode("Model", layersModel()), opsets: [{ version: 99 }] });
    const { fails, succeeds } = inFolder(folderWith(t, { "new.onnx": model }));
    await fails(/opset 99 .*--allow-newer-opset/, "convert", "new.onnx", "-o", "a.crest");
    await succeeds("convert", "new.onnx", "-o", "a.crest", "--allow-newer-opset");
    await succeeds("compare", "new.onnx", "a.crest", "--allow-newer-opset");
    await succeeds("inspect", "new.onnx", "--allow-newer-opset");
  });
});
