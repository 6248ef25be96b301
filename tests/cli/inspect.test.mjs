import assert from "node:assert/strict";
import { test } from "node:test";
import { folderWith } from "../js/support/fixtures.mjs";
import { constant, externalDataModel, modelOf, node, value } from "../js/support/models.mjs";
import { layersModel, WIDTH } from "./support/models.mjs";
import { forEachProgram } from "./support/programs.mjs";

forEachProgram((inFolder) => {
  const withModel = (t, model) => inFolder(folderWith(t, { model }));

  test("text gives the signature, the counts and the costs", async (t) => {
    const text = await withModel(t, layersModel()).succeeds("inspect", "model");
    assert.match(text, /^Input +x +float32 \[batch, 64\]\n/);
    assert.match(text, /Output +y +float32 \[batch, 64\]\n/);
    assert.match(text, /Parameters +8,192 \(32\.8 kB\)\n/);
    assert.match(text, /FLOPs +16,384, with each dynamic size at 1\n/);
    assert.match(text, /Operators +5\n +MatMul +2\n/);
  });

  test("JSON has the same figures before and after converting", async (t) => {
    const { succeeds } = withModel(t, layersModel());
    await succeeds("convert", "model", "-o", "model.crest");
    for (const name of ["model", "model.crest"]) {
      const report = JSON.parse(await succeeds("inspect", name, "--json", "--dim", "batch=10"));
      assert.deepEqual(report.inputs[0], { name: "x", dtype: "float32", shape: [10, WIDTH] });
      assert.equal(report.parameters, 2 * WIDTH * WIDTH);
      assert.equal(report.flops, 2 * 2 * 10 * WIDTH * WIDTH);
      assert.deepEqual([report.unsupported, report.problem], [[], null]);
    }
  });

  test("each multiply-add of a convolution or a Gemm counts twice", async (t) => {
    const flopsOf = async (opType, data, weights) => {
      const inputs = [value("x", data), value("w", weights)];
      const model = modelOf({ nodes: [node(opType, ["x", "w"], "y")], inputs, outputs: [value("y")] });
      const report = JSON.parse(await withModel(t, model).succeeds("inspect", "model", "--json"));
      return [report.flops, report.uncountedOperators];
    };
    assert.deepEqual(await flopsOf("Conv", [1, 2, 7, 7], [4, 2, 3, 3]), [2 * (4 * 5 * 5) * (2 * 3 * 3), 0]);
    assert.deepEqual(await flopsOf("ConvTranspose", [1, 2, 7, 7], [2, 4, 3, 3]), [2 * (2 * 7 * 7) * 36, 0]);
    assert.deepEqual(await flopsOf("Gemm", [2, 3], [3, 5]), [2 * 2 * 3 * 5, 0]);
    assert.deepEqual(await flopsOf("MatMul", undefined, [3, 5]), [0, 1]);
  });

  test("a model with unsupported operators is described as far as it can be", async (t) => {
    const { run } = withModel(
      t,
      modelOf({
        nodes: [node("Warp", ["x", "w"], "a"), node("Warp", ["a"], "b"), node("Relu", ["b"], "y")],
        initializers: [constant("w", [3], [1, 2, 3])],
        inputs: [value("x", ["n"])],
        outputs: [value("y", ["n"])],
      }),
    );
    const { status, stdout, stderr } = await run("inspect", "model", "--json");
    assert.equal(status, 1);
    assert.match(stderr, /does not support: Warp/);
    const report = JSON.parse(stdout);
    assert.deepEqual(report.outputs, [{ name: "y", dtype: "float32", shape: ["n"] }]);
    assert.deepEqual(report.operators, { Warp: 2, Relu: 1 });
    assert.deepEqual([report.parameters, report.flops], [3, null]);
    assert.match((await run("inspect", "model")).stdout, /Unsupported\n +Warp \(.*2 nodes\)/);
    assert.equal((await run("inspect", "model", "--dot")).stdout.match(/color=red/g).length, 2);
  });

  test("a model without its external data is still described", async (t) => {
    const { status, stdout, stderr } = await withModel(t, externalDataModel("gone")).run("inspect", "model");
    assert.equal(status, 1);
    assert.match(stdout, /Parameters +3 /);
    assert.match(stderr, /External data "gone"/);
  });

  test("the drawing joins each value's producer to its readers", async (t) => {
    const dot = await withModel(t, layersModel()).succeeds("inspect", "model", "--dot");
    const labels = Object.fromEntries(
      [...dot.matchAll(/^ {2}(n\d+) \[label="(\w+)/gm)].map((m) => m.slice(1)),
    );
    const edges = [...dot.matchAll(/(n\d+) -> (n\d+)/g)].map(
      ([, from, to]) => `${labels[from]}>${labels[to]}`,
    );
    const expected = "Add>y Identity>MatMul MatMul>Add MatMul>Relu Relu>MatMul shift>Add x>Identity";
    assert.equal(edges.sort().join(" "), expected);
  });

  test("a model's names stay text everywhere", async (t) => {
    const name = 'a"]; b [\\N &lt;\n\u001b[2J\u009b\u202e é#';
    const model = Buffer.from(
      modelOf({
        nodes: [node("Relu", [name], "y", name)],
        inputs: [value(name, [name])],
        outputs: [value("y")],
      }),
    );
    // Each "#" of the name becomes a byte that no UTF-8 has.
    for (let at = model.indexOf("é#"); at >= 0; at = model.indexOf("é#")) model[at + 2] = 0xff;
    const { succeeds, run } = withModel(t, model);

    const shown = String.raw`a"]; b [\N &lt;\u000a\u001b[2J\u009b\u202e é${"\ufffd"}`;
    assert.ok((await succeeds("inspect", "model")).includes(`${shown}  float32 [${shown}]\n`));
    assert.ok((await succeeds("compare", "model", "model")).includes(shown));
    assert.ok((await run("inspect", "model", "--dim", "n=1")).stderr.includes(shown));

    const json = await succeeds("inspect", "model", "--json");
    assert.match(json, /^[\n -~]+$/);
    assert.equal(JSON.parse(json).inputs[0].name, name.replace("#", "\ufffd"));

    const label = String.raw`a\"]; b [\\N &amp;lt;\\u000a\\u001b[2J\\u009b\\u202e é${"\ufffd"}`;
    assert.ok((await succeeds("inspect", "model", "--dot")).includes(`[label="Relu\\n${label}"];\n`));
  });
});
