import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { decode } from "../../tools/conformance/schema.mjs";
import { folderWith, loadFor } from "../js/support/fixtures.mjs";
import { layersModel, WIDTH } from "./support/models.mjs";
import { contentsOf, forEachProgram } from "./support/programs.mjs";

const shapesOf = (signatures) => Object.fromEntries(signatures.map(({ name, shape }) => [name, shape]));

forEachProgram((inFolder) => {
  function setUp(t) {
    const program = inFolder(folderWith(t, { "model.onnx": layersModel() }));
    return {
      ...program,
      convert: (output, ...options) => program.succeeds("convert", "model.onnx", "-o", output, ...options),
      refuses: (cause, ...options) =>
        program.fails(cause, "convert", "model.onnx", "-o", "a.crest", ...options),
      inspect: async (name) => JSON.parse(await program.succeeds("inspect", name, "--json")),
      loaded: (name) => loadFor(t, join(program.folder, name), { backend: "reference" }),
    };
  }

  test("the extension, in any case, or else --format chooses the format", async (t) => {
    const { convert, inspect, fails } = setUp(t);
    for (const [format, ...args] of [
      ["crest", "a.CREST"],
      ["onnx", "a.Onnx"],
      ["crest", "plain", "--format", "crest"],
      ["onnx", "b.crest", "--format", "ONNX"],
    ]) {
      await convert(...args);
      assert.equal((await inspect(args[0])).format, format);
    }
    await fails(/neither \.crest nor \.onnx.*--format/, "convert", "model.onnx", "-o", "a.bin");
  });

  test("a .crest file converts back to standard ONNX", async (t) => {
    const { convert, succeeds, folder } = setUp(t);
    await convert("a.crest");
    await succeeds("convert", "a.crest", "-o", "back.onnx");
    await succeeds("compare", "model.onnx", "back.onnx");
    const { opsets } = decode("Model", readFileSync(join(folder, "back.onnx")));
    assert.ok(opsets.every(({ domain }) => !domain));
  });

  test("the summary has operators, size and memory before and after, unless --quiet", async (t) => {
    const { convert } = setUp(t);
    const summary = await convert("a.crest", "--dim", "batch=1000");
    assert.match(summary, /Operators +5 +3\n/);
    assert.match(summary, /Size +33\.\d kB +3\d\.\d kB\n/);
    assert.match(summary, /Working memory +\d{3}\.\d kB +\d{3}\.\d kB\n/);
    assert.equal(await convert("a.crest", "--quiet"), "");
  });

  test("progress goes to stderr, and its line is wiped at the end", async (t) => {
    const { stderr } = await setUp(t).run("convert", "model.onnx", "-o", "a.crest", "--progress");
    assert.match(stderr, /Reading.*Optimising \d+%.*Writing 100%\r +\r$/s);
  });

  test("dimensions are fixed by name and by shape", async (t) => {
    const { convert, loaded, refuses } = setUp(t);
    await convert("a.crest", "--dim", "batch=3");
    assert.deepEqual(shapesOf((await loaded("a.crest")).inputs), { x: [3, WIDTH], shift: [3, 1] });
    await convert("b.onnx", "--shape", `x=2x${WIDTH}`, "--shape", "shift=[?, 1]");
    assert.deepEqual(shapesOf((await loaded("b.onnx")).inputs), { x: [2, WIDTH], shift: ["batch", 1] });
    await refuses(/no dimension "bach"\. It has "batch"/, "--dim", "bach=1");
    await refuses(/Expected --dim NAME=SIZE/, "--dim", "batch=-1");
    await refuses(/"batch" is given twice/, "--dim", "batch=1", "--dim", "batch=2");
    await refuses(/Expected --shape INPUT=SHAPE/, "--shape", "x=1x");
    await refuses(/"x" has shape \[batch, 64\], so it cannot be given \[1, 3\]/, "--shape", "x=1,3");
  });

  test("the two sides of a cut compute what the whole does", async (t) => {
    const { convert, loaded } = setUp(t);
    await convert("front.crest", "--cut-output", "hidden");
    await convert("back.onnx", "--cut-input", "hidden");
    const [whole, front, back] = await Promise.all(["model.onnx", "front.crest", "back.onnx"].map(loaded));
    assert.deepEqual(shapesOf(front.inputs), { x: ["batch", WIDTH] });
    assert.deepEqual(shapesOf(back.inputs), { hidden: ["batch", WIDTH], shift: ["batch", 1] });
    const x = { dtype: "float32", shape: [1, WIDTH], data: new Float32Array(WIDTH).fill(0.5) };
    const shift = { dtype: "float32", shape: [1, 1], data: Float32Array.of(7) };
    const { y } = await back.run({ ...(await front.run({ x })), shift });
    assert.deepEqual(y.data, (await whole.run({ x, shift })).y.data);
  });

  test("sizes may name the model's inputs or those of the cut", async (t) => {
    const { convert, loaded, refuses } = setUp(t);
    await convert("a.crest", "--cut-input", "hidden", "--shape", "x=5x?");
    assert.deepEqual((await loaded("a.crest")).inputs[0].shape, [5, WIDTH]);
    await convert("b.crest", "--cut-input", "hidden", "--shape", "hidden=6x?");
    assert.deepEqual((await loaded("b.crest")).inputs[0].shape, [6, WIDTH]);
    await refuses(/no value "hiden"\. The nearest are "hidden"/, "--cut-output", "hiden");
  });

  test("passes and rules are skipped by the names that `passes` lists, at load too", async (t) => {
    const { convert, inspect, loaded, succeeds, refuses } = setUp(t);
    assert.match(await succeeds("passes"), /^fuse-layers: .*\n( {2}\w+\n)* {2}make_linear\n/m);
    await convert("a.crest", "--skip", "fuse-layers,remove_no_op");
    assert.deepEqual((await inspect("a.crest")).operators, { MatMul: 2, Add: 1, Identity: 1, Relu: 1 });
    assert.equal((await (await loaded("a.crest")).stats()).operators.optimized, 5);
    await refuses(
      /called "fold-all" or "x"\. The passes are .*fold/,
      "--skip",
      "fold-all,fold",
      "--skip",
      "x",
    );
  });

  test("rewriting stops after a count, and says where", async (t) => {
    const { convert, refuses } = setUp(t);
    assert.match(await convert("a.crest", "--stop-after", "0"), /Operators +5 +5\n.*stopped after 0\n/s);
    assert.match(
      await convert("a.crest", "--stop-after", "1"),
      /Operators +5 +4\n.*stopped after 1; the last was remove_no_op at Identity node "same_node"/s,
    );
    assert.match(await convert("a.crest", "--stop-after", "1000"), /Rewrites: \d\n/);
    await refuses(/--stop-after/, "--stop-after", "-1");
  });

  for (const extension of ["crest", "onnx"]) {
    test(`float16 halves the weights of a .${extension} file`, async (t) => {
      const { convert, folder, run } = setUp(t);
      const name = `half.${extension}`;
      await convert(name, "--float16");
      assert.ok(readFileSync(join(folder, name)).length < 0.55 * layersModel().length);
      assert.equal((await run("compare", "model.onnx", name, "--tolerance", "1e-5")).status, 1);
      assert.equal((await run("compare", "model.onnx", name, "--tolerance", "2e-3")).status, 0);
    });

    test(`a .${extension} file is split under a size`, async (t) => {
      for (const [size, bytes] of Object.entries({ "20KiB": 20480, "0.02 MB": 20000, 19000: 19000 })) {
        const { convert, folder, succeeds } = setUp(t);
        await convert(`split.${extension}`, "--split", size);
        const { "model.onnx": _, ...parts } = contentsOf(folder);
        assert.ok(Object.keys(parts).length > 1);
        for (const part of Object.values(parts)) assert.ok(part.length <= bytes);
        await succeeds("compare", "model.onnx", `split.${extension}`);
      }
    });
  }

  test("a size that makes no sense is refused", async (t) => {
    for (const size of ["0", "-5MB", "25 pages", "many"]) await setUp(t).refuses(/--split/, "--split", size);
  });
});
