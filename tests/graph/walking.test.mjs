import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { failure, folderWith, outputOfScript, serverWith } from "../js/support/fixtures.mjs";
import {
  echoModel,
  externalDataModel,
  modelWithOperators,
  OFFSETS,
  swappingModel,
  tensorType,
} from "../js/support/models.mjs";
import { chain, DIGITS, floats, graphOf, run, typesOf } from "./support.mjs";

test("a model shows its operators in order, with named inputs, attributes, dtypes and shapes", async () => {
  const graph = await Graph.open(DIGITS);
  const [image] = graph.inputs;
  assert.deepEqual([image.name, image.dtype, image.shape], ["image", "float32", ["batch", 1, 28, 28]]);
  assert.deepEqual(typesOf(graph).slice(0, 4), ["Conv", "BatchNormalization", "Relu", "MaxPool"]);

  const [convolution, normalization] = graph.operators;
  assert.equal(convolution.input("X"), image);
  assert.deepEqual(image.users, [convolution]);
  assert.equal(normalization.input().producer, convolution);
  assert.deepEqual(convolution.attributes.kernel_shape, [3, 3]);
  assert.equal(convolution.attributes.auto_pad, "NOTSET");
  const { name, arity, like } = convolution.descriptor.inputs.at(-1);
  assert.deepEqual([name, arity, like], ["B", "optional", 0]);
  assert.equal(inspect(image), "<image: float32 [batch, 1, 28, 28]>");

  const weights = convolution.input("W");
  assert.equal(graph.variable(weights.name), weights);
  assert.deepEqual([weights.isConstant, weights.producer, image.read()], [true, null, null]);
  assert.deepEqual(weights.read().shape, weights.shape);
  assert.equal(graph.outputs[0], graph.operators.at(-1).output());
  assert.equal(graph.outputs[0].name, "probabilities");
});

test("every value has a name of its own, by which it is found", async () => {
  const graph = await graphOf((x, graph) => {
    const twins = [1, 2].map((value) => graph.constant(tensor(value), "twin"));
    graph.constant(tensor(3), "x");
    return graph.add("Sum", [x, ...twins, graph.add("Neg", [x]), graph.constant(tensor(4), "y")]);
  });
  assert.equal(new Set(graph.variables.map(({ name }) => name)).size, 6);
  for (const value of graph.variables) assert.equal(graph.variable(value.name), value);
  assert.throws(() => graph.variable("twine"), failure("INVALID_EDIT", '"twine"', "twin"));
});

test("a value that is an input and two outputs has each of its names", async () => {
  const graph = await Graph.open(echoModel([["__proto__", tensorType("float32", [1])]]));
  graph.addOutput(graph.inputs[0], "again");
  assert.deepEqual(
    graph.outputs.map(({ name }) => name),
    ["__proto__", "again"],
  );
  assert.equal(graph.outputs[1], graph.variable("again"));
  graph.outputs[1].rename("once more");
  const outputs = await run(graph, Object.fromEntries([["__proto__", [5]]]));
  assert.deepEqual(Object.entries(outputs), [
    ["__proto__", [5]],
    ["once more", [5]],
  ]);
});

test("attributes of each kind are read as they were given", async () => {
  const graph = await Graph.create();
  const words = graph.addInput("words", { dtype: "string", shape: [2] });
  const given = { keys_strings: ["é", "\uFEFFb"], values_int64s: [1, 2n ** 63n - 1n], default_int64: -5 };
  const { attributes } = graph.addOperator("LabelEncoder", [words], given);
  assert.deepEqual({ ...attributes, ...given }, { ...attributes });
  const value = tensor([7], [1], "int16");
  assert.deepEqual(graph.addOperator("ConstantOfShape", [[2]], { value }).attributes.value, value);
});

test("a loop's body is read as a graph, and an edited one takes its place", async () => {
  const graph = await Graph.open(swappingModel());
  const [loop] = graph.operators;
  const { body } = loop.attributes;
  body.operators
    .find(({ type }) => type === "MatMul")
    .output()
    .insertAfter((value) => body.add("Neg", [value]));
  const feeds = { x: tensor([1, 2], [1, 2]), trips: tensor(3n) };
  assert.deepEqual(await run(graph, feeds), { y: [2, 1] });
  loop.replace("Loop", { ...loop.attributes, body });
  assert.deepEqual(await run(graph, feeds), { y: [-2, -1] });
});

test("external data is found beside a path and a URL, and can be given", async (t) => {
  const model = externalDataModel("offsets.bin");
  const folder = folderWith(t, { "m.onnx": model, "offsets.bin": OFFSETS });
  const { url } = await serverWith(t, { "/m.onnx": model, "/offsets.bin": OFFSETS });
  const graphs = await Promise.all([
    Graph.open(join(folder, "m.onnx")),
    Graph.open(`${url}/m.onnx`),
    Graph.open(new Blob([model]), { externalData: { "offsets.bin": OFFSETS } }),
  ]);
  for (const graph of graphs) assert.deepEqual(await run(graph, { x: [1, 2, 3] }), { y: [11, 22, 33] });
});

test("the bytes may be reused as soon as open has been called", async () => {
  const bytes = readFileSync(DIGITS);
  const opening = Graph.open(bytes);
  bytes.fill(0);
  assert.deepEqual(await (await opening).save("onnx"), await (await Graph.open(DIGITS)).save("onnx"));
});

test("what cannot be opened is refused with its cause", async () => {
  await assert.rejects(
    Graph.open(new TextEncoder().encode("<!doctype html>")),
    failure("INVALID_MODEL", "HTML"),
  );
  await assert.rejects(Graph.open(modelWithOperators(["Nope"])), failure("UNSUPPORTED_MODEL", "Nope"));
  await assert.rejects(Graph.open("missing.onnx"), failure("READ_FAILED", "missing.onnx"));
  await assert.rejects(Graph.open(externalDataModel("gone.bin")), failure("EXTERNAL_DATA", "gone.bin"));
  await assert.rejects(Graph.open(DIGITS, { threads: 2 }), failure("INVALID_ARGUMENT", "threads"));
  await assert.rejects(Graph.open(DIGITS, { signal: AbortSignal.abort() }), failure("ABORTED"));
  assert.throws(() => new Graph(), failure("INVALID_ARGUMENT", "Graph.open"));
});

test("a disposed graph refuses its handles, and what was made of it lives on", async () => {
  const graph = await chain();
  const [op] = graph.operators;
  const copy = graph.clone();
  graph.dispose();
  graph.dispose();
  assert.throws(() => op.type, failure("DISPOSED"));
  await assert.rejects(graph.save("onnx"), failure("DISPOSED"));
  assert.deepEqual(await run(copy, { x: [2] }), { y: [-2] });
});

test("a forgotten graph lets go of its file, and a handle keeps its graph", async () => {
  const script = `
    import { setTimeout } from "node:timers/promises";
    import { Graph } from "firecrest/graph";
    import { rotationModel } from "./tests/js/support/models.mjs";
    const bytes = rotationModel(1024, 1);
    const [op] = (await Graph.open(bytes)).operators;
    for (let round = 0; round < 30; round++) await Graph.open(bytes);
    const megabytes = () => process.memoryUsage().arrayBuffers / 2 ** 20;
    for (let round = 0; round < 100 && (round < 3 || megabytes() > 60); round++) {
      gc();
      await setTimeout(20);
    }
    console.log(op.input(1).read().data[1], megabytes() <= 60);`;
  assert.equal(await outputOfScript(script, ["--expose-gc"]), "1 true");
});

test("the memory plan gives no slot to two values at once", async () => {
  const graph = await Graph.open(DIGITS);
  const plan = graph.fixSizes({ dimensions: { batch: 4 } }).memoryPlan();
  assert.ok(plan.steps.length < graph.operators.length);
  assert.equal(plan.values.find(({ name }) => name === "image").bytes, 4 * 28 * 28 * 4);
  const slots = [];
  for (const value of plan.values.toSorted((a, b) => a.first - b.first)) {
    const earlier = slots[value.slot] ?? { last: 0, bytes: 0 };
    assert.ok(earlier.last <= value.first && value.first <= value.last && value.last < plan.steps.length);
    slots[value.slot] = { last: value.last, bytes: Math.max(earlier.bytes, value.bytes) };
  }
  assert.equal(
    slots.reduce((sum, { bytes }) => sum + bytes, 0),
    plan.workingBytes,
  );
  assert.ok(plan.workingBytes < plan.unplannedBytes);
});

test("an impossible type is refused", async () => {
  const graph = await Graph.create();
  assert.throws(
    () => graph.addInput("x", { dtype: "float", shape: [] }),
    failure("INVALID_ARGUMENT", '"float"'),
  );
  assert.throws(() => graph.addInput("x", floats(-1)), failure("INVALID_ARGUMENT", "[-1]"));
  assert.throws(() => graph.addInput("x", floats(...Array(40).fill(1))), failure("INVALID_EDIT", "rank"));
  assert.deepEqual(graph.inputs, []);
});
