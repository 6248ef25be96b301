import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import * as ort from "onnxruntime-web";
import { findDifference } from "../../tools/conformance/compare.mjs";
import { failure, folderWith, loadFor } from "../js/support/fixtures.mjs";
import { arithmeticModel } from "../js/support/models.mjs";
import {
  chain,
  DIGITS,
  decomposeSquare,
  digitLogits,
  floats,
  graphOf,
  run,
  snapshot,
  square,
  typesOf,
  wave,
} from "./support.mjs";

const x = [-2, 3];
const image = wave([2, 1, 28, 28]);
const namesOf = (values) => values.map(({ name }) => name);

async function assertSameOnOrtWeb(t, graph, feeds) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await graph.save("onnx"));
  t.after(() => session.release());
  const given = Object.entries(feeds).map(([name, { dtype, data, shape }]) => [
    name,
    new ort.Tensor(dtype, data, shape),
  ]);
  const theirs = await session.run(Object.fromEntries(given));
  const ours = await (await loadFor(t, graph)).run(feeds);
  assert.deepEqual(Object.keys(theirs).sort(), Object.keys(ours).sort());
  for (const [name, { type, dims, data }] of Object.entries(theirs))
    assert.equal(findDifference(ours[name], { dtype: type, shape: dims, data }), undefined, name);
}

test("an edited model, saved as ONNX, gives the same results on ORT Web", async (t) => {
  const graph = await Graph.open(DIGITS);
  const original = await run(graph, { image });
  for (const op of graph.operators.filter((op) => op.type === "Relu"))
    op.replace("LeakyRelu", { alpha: 0.1 });
  const logits = graph.operators.at(-1).input();
  graph.addOutput(logits, "logits");
  graph.addOutput(graph.add(square({ decompose: decomposeSquare }), [logits], { factor: 3 }), "squares");
  assert.notDeepEqual((await run(graph, { image })).probabilities, original.probabilities);
  await assertSameOnOrtWeb(t, graph, { image });
  graph.optimize();
  await assertSameOnOrtWeb(t, graph, { image });
});

test("a backward graph, saved as ONNX, gives the same results on ORT Web", async (t) => {
  const graph = await digitLogits();
  const backward = graph.gradient({ of: "logits", wrt: ["image", graph.operators[0].input("W")] });
  await assertSameOnOrtWeb(t, backward, { image, logits_grad: wave([2, 10]) });
});

test("the halves of a cut, joined again, are the whole", async () => {
  const graph = await Graph.open(DIGITS);
  const middle = graph.operators[3].output();
  const [front, back] = [graph.cut({ outputs: middle }), graph.cut({ inputs: middle })];
  assert.deepEqual(typesOf(front), typesOf(graph).slice(0, 4));
  assert.deepEqual(namesOf(back.inputs), [middle.name]);
  assert.deepEqual(await run(front.join(back), { image }), await run(graph, { image }));
  assert.throws(
    () => graph.cut({ inputs: "probabilities", outputs: middle }),
    failure("INVALID_EDIT", "No output"),
  );
});

test("preprocessing goes inside a model, also inside an optimised one", async () => {
  const preprocessing = await Graph.create();
  const pixels = preprocessing.addInput("pixels", { dtype: "uint8", shape: ["count", 28, 28] });
  const scaled = preprocessing.add("Div", [preprocessing.add("Cast", [pixels], { to: 1 }), 256]);
  preprocessing.addOutput(preprocessing.add("Unsqueeze", [scaled, [1]]));
  const bytes = Uint8Array.from(image.data, (value) => value * 100 + 100);
  const model = await Graph.open(DIGITS);
  model.optimize();
  const joined = preprocessing.join(model);
  assert.deepEqual(joined.outputs[0].shape, ["count", 10]);
  const expected = await run(model, {
    image: tensor(
      Float32Array.from(bytes, (byte) => byte / 256),
      image.shape,
    ),
  });
  assert.deepEqual(await run(joined, { pixels: tensor(bytes, [2, 28, 28]) }), expected);
});

test("join keeps what is not linked, and makes inputs of one name into one", async () => {
  const arithmetic = await Graph.open(arithmeticModel());
  const second = arithmetic.clone();
  second.outputs[1].rename("result");
  const joined = arithmetic.join(second, { sum: "a" });
  assert.deepEqual(namesOf(joined.inputs), ["a", "b"]);
  const feeds = { a: tensor([1, 2], [1, 2]), b: tensor([3, 4], [1, 2]) };
  assert.deepEqual(await run(joined, feeds), { product: [3, 8], sum: [7, 10], result: [12, 24] });
  assert.deepEqual((await run(arithmetic.join(second, { sum: ["a", "b"] }), feeds)).result, [16, 36]);
  assert.throws(() => arithmetic.join(second), failure("INVALID_EDIT", "links", '"sum"', '"a"'));
  assert.throws(() => arithmetic.join(second, { sun: "a" }), failure("INVALID_EDIT", '"sun"'));
  assert.throws(() => arithmetic.join(arithmetic, { sum: "a" }), failure("INVALID_EDIT", '"product"'));
});

test("strings keep their meaning in a graph that is included from another file", async () => {
  const greeter = async (word) => {
    const graph = await Graph.create();
    graph.addOutput(
      graph.add("StringConcat", [graph.addInput("x", { dtype: "string", shape: [1] }), tensor([word])]),
      "y",
    );
    return Graph.open(await graph.save("onnx"));
  };
  const joined = (await greeter("b")).join(await greeter("c"));
  assert.deepEqual(await run(joined, { x: tensor(["a"]) }), { y: ["abc"] });
});

test("a graph is included twice, and one that does not fit changes nothing", async () => {
  const part = await chain();
  const graph = await graphOf((x, graph) => {
    const [once, negated] = [x, graph.add("Neg", [x])].map((value) => graph.include(part, { x: value }).y);
    return graph.add("Add", [once, negated]);
  });
  assert.deepEqual(await run(graph, { x }), { y: [-2, -3] });
  const matrix = graph.addInput("matrix", floats(2, 2));
  const before = snapshot(graph);
  assert.throws(() => graph.include(part, { x: matrix }), failure("INVALID_EDIT", "[2, 2]"));
  assert.throws(() => graph.include(part, {}), failure("INVALID_EDIT", '"x"'));
  assert.throws(() => graph.include(graph, {}), failure("INVALID_EDIT", "itself"));
  assert.deepEqual(snapshot(graph), before);
});

test("passes run all together or by name, and a saved .crest needs them no more", async () => {
  const graph = await Graph.open(DIGITS);
  const expected = await run(graph, { image });
  const count = graph.operators.length;
  assert.equal(graph.optimize({ only: ["strength"] }), 0);
  graph.optimize({ skip: ["fuse-layers"] });
  assert.ok(typesOf(graph).includes("BatchNormalization"));
  assert.ok(graph.optimize() > 0 && graph.operators.length < count);
  assert.throws(
    () => graph.optimize({ only: ["fuse"] }),
    failure("INVALID_ARGUMENT", '"fuse"', "fuse-layers"),
  );

  const phasesOf = async (source) => {
    const phases = new Set();
    const outputs = await run(source, { image }, { onProgress: ({ phase }) => phases.add(phase) });
    assert.equal(findDifference(tensor(outputs.probabilities), tensor(expected.probabilities)), undefined);
    return phases;
  };
  assert.equal((await phasesOf(await graph.save("crest"))).has("optimize"), false);
  graph.outputs[0].insertAfter((value) => graph.add("Identity", [value]));
  assert.equal((await phasesOf(await graph.save("crest"))).has("optimize"), true);
});

for (const format of ["onnx", "crest"]) {
  test(`a graph is saved as several .${format} files, or with narrower weights`, async (t) => {
    const graph = await Graph.open(DIGITS);
    const files = await graph.saveFiles(`net.${format}`, { maxFileBytes: 50_000 });
    assert.ok(files.size > 2 && [...files.values()].every(({ length }) => length <= 50_000));
    const path = join(folderWith(t, Object.fromEntries(files)), `net.${format}`);
    assert.deepEqual(await run(await Graph.open(path), { image }), await run(graph, { image }));
    const [narrow, wide] = await Promise.all([graph.save(format, { float16: true }), graph.save(format)]);
    assert.ok(narrow.length < 0.6 * wide.length);
  });
}

test("the extension chooses the format in any case", async () => {
  const graph = await chain();
  assert.deepEqual(await graph.saveFiles("NET.Crest"), new Map([["NET.Crest", await graph.save("crest")]]));
});

test("an unknown format is refused", async () => {
  const graph = await chain();
  await assert.rejects(graph.save("tflite"), failure("INVALID_ARGUMENT", "tflite"));
  await assert.rejects(graph.saveFiles("../net.onnx"), failure("INVALID_ARGUMENT", "folder"));
});

test("fixed sizes reach the outputs, and a model that has them refuses others", async () => {
  const fixed = (await chain()).fixSizes({ shapes: { x: [3] } });
  assert.deepEqual(fixed.outputs[0].shape, [3]);
  const model = await load(fixed);
  await assert.rejects(model.run({ x: tensor(x) }), failure("INVALID_INPUT", "[3]"));
  await model.dispose();
});
