import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, readdirSync, rmSync, symlinkSync, truncateSync, watch } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../js/support/fixtures.mjs";
import { hubCache, modelsThatReachOut, pathThroughLink } from "../js/support/folders.mjs";
import { externalConstant, externalDataModel, modelOf, OFFSETS, value } from "../js/support/models.mjs";
import { layersModel } from "./support/models.mjs";
import { contentsOf, execute, forEachProgram } from "./support/programs.mjs";

forEachProgram((inFolder, command) => {
  const withFiles = (t, files) => inFolder(folderWith(t, files));

  test("paths may have spaces and any letters, and need no extension", async (t) => {
    const { succeeds } = withFiles(t, {
      "мои модели/模型 1": externalDataModel("données\\poids 🙂"),
      "мои модели/données/poids 🙂": OFFSETS,
    });
    assert.match(await succeeds("convert", "мои модели/模型 1", "-o", "мои модели/é 2.crest"), /é 2\.crest/);
    await succeeds("compare", "мои модели/模型 1", "мои модели/é 2.crest");
  });

  test("a path that is no file is refused with its cause", async (t) => {
    await withFiles(t, {}).fails(/Cannot read none: No such file/, "inspect", "none");
    await withFiles(t, {}).fails(/It is a folder/, "inspect", ".");
  });

  test("external data never comes from outside the model's folder", async (t) => {
    const { fails } = withFiles(t, {});
    for (const { model } of modelsThatReachOut(t))
      await fails(/outside the model's folder/, "convert", model, "-o", "out.crest");
  });

  test("a link may lead only to the folder that the model itself is in, as in a hub's cache", async (t) => {
    const { succeeds, fails } = withFiles(t, {});
    const { hub, stray } = hubCache(t);
    await succeeds("convert", hub, "-o", "out.crest");
    await fails(/outside the model's folder/, "compare", "out.crest", stray);
  });

  test("after a link in the model's path, .. leads the data where it leads the model", async (t) => {
    const { succeeds } = withFiles(t, { model: externalDataModel("data"), data: OFFSETS });
    await succeeds("compare", "model", pathThroughLink(t));
  });

  test("the output never replaces the input or its data, by whatever name", async (t) => {
    const { folder, fails } = withFiles(t, { "m/model": externalDataModel("data"), "m/data": OFFSETS });
    symlinkSync("m/model", join(folder, "soft"));
    linkSync(join(folder, "m/data"), join(folder, "hard"));
    for (const output of ["m/model", "m/../m/model", join(folder, "m/data"), "soft", "hard"])
      await fails(/same file as the input/, "convert", "m/model", "-o", output, "--format", "onnx");
  });

  /** Converts into parts, and gives their names. */
  async function split({ folder, succeeds }) {
    await succeeds("convert", "model.onnx", "-o", "out.crest", "--split", "12kB");
    return readdirSync(folder).filter((name) => name.startsWith("out.crest") && name !== "out.crest");
  }

  test("a part never replaces the input, and an earlier output survives the refusal", async (t) => {
    const program = withFiles(t, { "model.onnx": layersModel() });
    const last = join(program.folder, (await split(program)).at(-1));
    rmSync(last);
    linkSync(join(program.folder, "model.onnx"), last);
    await program.fails(
      /same file/,
      "convert",
      "model.onnx",
      "-o",
      "out.crest",
      "--split",
      "12kB",
      "--skip",
      "no-ops",
    );
  });

  test("converting again replaces all parts and leaves nothing else", async (t) => {
    const program = withFiles(t, { "model.onnx": layersModel() });
    await split(program);
    const first = contentsOf(program.folder);
    truncateSync(join(program.folder, (await split(program))[0]), 1);
    await split(program);
    assert.deepEqual(contentsOf(program.folder), first);
  });

  test("an output that cannot be made is refused", async (t) => {
    const { fails } = withFiles(t, { "model.onnx": layersModel(), "a.crest/file": "" });
    await fails(/a\.crest: It is a folder/, "convert", "model.onnx", "-o", "a.crest");
    await fails(/folder does not exist/, "convert", "model.onnx", "-o", "none/a.crest");
  });

  test("an earlier output survives a write that fails halfway", async (t) => {
    const folder = folderWith(t, { "model.onnx": layersModel(), "out.crest": "earlier" });
    const before = contentsOf(folder);
    const limited = ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh", ...command];
    const { status, stderr } = await execute(
      [...limited, "convert", "model.onnx", "-o", "out.crest"],
      folder,
    );
    assert.match(stderr, /Cannot write out\.crest: File too large/);
    assert.equal(status, 2);
    assert.deepEqual(contentsOf(folder), before);
  });

  for (const signal of ["SIGINT", "SIGTERM"]) {
    test(`${signal} leaves an earlier output, and no temporary file`, async (t) => {
      // Weights that take long to write and no room on the disk.
      const count = 2 ** 22;
      const initializers = Array.from({ length: 16 }, (_, index) =>
        externalConstant(`w${index}`, [count - index], "zeros"),
      );
      const outputs = initializers.map(({ name, dims }) => value(name, dims));
      const source = folderWith(t, { model: modelOf({ initializers, outputs }), zeros: "" });
      truncateSync(join(source, "zeros"), 4 * count);
      const folder = folderWith(t, { "out.crest": "earlier" });

      const [file, ...args] = [...command, "convert", join(source, "model"), "-o", "out.crest"];
      const watcher = watch(folder, () => child.kill(signal));
      const child = spawn(file, args, { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
      const ending = await once(child, "exit").finally(() => watcher.close());
      assert.deepEqual(ending, [null, signal]);
      assert.deepEqual(contentsOf(folder), { "out.crest": Buffer.from("earlier") });
    });
  }
});
