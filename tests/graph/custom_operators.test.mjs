import assert from "node:assert/strict";
import { test } from "node:test";
import { load, tensor } from "firecrest";
import { defineOperator, Graph } from "firecrest/graph";
import { failure, loadFor } from "../js/support/fixtures.mjs";
import { oneNodeModel, swappingModel, tensorType } from "../js/support/models.mjs";
import { decomposeSquare, floats, graphOf, run, square, typesOf } from "./support.mjs";

const x = [-2, 3];
const modelWith = (fields, dtype = "float32") =>
  oneNodeModel(tensorType(dtype, ["count"]), { opType: "Square", domain: "com.example", ...fields });

for (const backend of ["cpu", "reference"]) {
  test(`a kernel and a decomposition each make a model run on "${backend}"`, async () => {
    await assert.rejects(load(modelWith()), failure("UNSUPPORTED_MODEL", "Square"));
    for (const operator of [square(), square({ kernel: undefined, decompose: decomposeSquare })])
      assert.deepEqual(await run(modelWith(), { x }, { backend, operators: [operator] }), { y: [4, 9] });
  });
}

test("an operator that ONNX's own domain lacks is supplied", async () => {
  const operators = [square({ domain: "ai.onnx" })];
  assert.deepEqual(await run(modelWith({ domain: "" }), { x }, { operators }), { y: [4, 9] });
});

test("a custom operator is validated as a built-in one is", async () => {
  const refusal = (model, ...parts) =>
    assert.rejects(load(model, { operators: [square()] }), failure(...parts));
  await refusal(modelWith({}, "int32"), "UNSUPPORTED_MODEL", '"y_node"', '"x" is int32', "float64");
  await refusal(modelWith({ attributes: { factor: "2" } }), "INVALID_MODEL", '"factor"');
  await refusal(modelWith({ attributes: { other: 2 } }), "INVALID_MODEL", '"other"');
});

test("a kernel that throws rejects that run alone", async (t) => {
  const kernel = ([x], [y]) => {
    if (x.data[0] < 0) throw new RangeError("It is negative.");
    y.data[0] = Math.sqrt(x.data[0]);
  };
  const model = await loadFor(t, modelWith(), { operators: [square({ kernel })] });
  const [before, failed, after] = [4, -1, 9].map((value) => model.run({ x: tensor([value]) }));
  await assert.rejects(failed, failure("RUN_FAILED", '"y_node"', "It is negative."));
  assert.deepEqual([(await before).y.data[0], (await after).y.data[0]], [2, 3]);
});

const MISUSES = {
  "a kernel that returns its result": [
    { kernel: ([x]) => [x.data.map(Math.abs)] },
    "RUN_FAILED",
    "must write",
  ],
  "an asynchronous kernel": [{ async kernel() {} }, "RUN_FAILED", "synchronous"],
  "a kernel that replaces its output's data": [
    { kernel: (_, [y]) => void Object.assign(y, { data: new Float32Array(2) }) },
    "RUN_FAILED",
    "replaced the data",
  ],
  "a shape that is no list of shapes": [{ shape: ([x]) => x.shape }, "INVALID_MODEL", "array of 1 shapes"],
  "a size that stays unknown": [{ shape: () => [[null]] }, "INVALID_INPUT", "[null]"],
  "a size that contradicts the one at load": [
    { shape: ([x]) => [[x.shape[0] === 2 ? 6 : 5]] },
    "INVALID_INPUT",
    "planned for [5]",
  ],
  "a decomposition of another type": [
    { kernel: undefined, decompose: (op, builder) => builder.add("IsNaN", op.inputs) },
    "INVALID_EDIT",
    "bool",
  ],
  "a decomposition that gives nothing": [{ kernel: undefined, decompose() {} }, "INVALID_EDIT", '"y"'],
};

for (const [name, [fields, code, part]] of Object.entries(MISUSES)) {
  test(`${name} is an error that names the node`, async () => {
    await assert.rejects(
      run(modelWith(), { x }, { operators: [square(fields)] }),
      failure(code, '"y_node"', part),
    );
  });
}

test("sizes pass through a shape function by name, and arithmetic on a name is unknown until the run", async () => {
  const twice = square({
    shape: ([x]) => [[x.shape[0], x.shape[0] * 2]],
    kernel: ([x], [y]) => void y.data.set(x.data),
  });
  const graph = await graphOf((x, graph) => graph.add(twice, [x]));
  assert.deepEqual(graph.outputs[0].shape, ["count", "?"]);
  assert.deepEqual(await run(graph, { x }), { y: [-2, 3, 0, 0, 0, 0, 0, 0] });
});

test("an input decides the shape, optional ports may be left out, and strings go in and out", async () => {
  const repeat = defineOperator({
    name: "RepeatText",
    inputs: {
      text: { dtype: "string", rank: 0 },
      times: { dtype: "int64", decidesShape: true },
      suffix: { like: "text", optional: true },
    },
    outputs: { copies: "string", hasSuffix: { dtype: "bool", optional: true } },
    shape: ([, times]) => [[times.values?.[0]], []],
    kernel([text, , suffix], [copies, hasSuffix]) {
      copies.data.fill(text.data[0] + (suffix?.data[0] ?? ""));
      if (hasSuffix) hasSuffix.data[0] = suffix ? 7 : 0;
    },
  });
  const graph = await Graph.create({ operators: [repeat] });
  const given = [tensor("é"), graph.addInput("times", { dtype: "int64", shape: [] })];
  graph.addOutput(graph.add("RepeatText", given), "plain");
  const both = graph.addOperator("RepeatText", [...given, tensor("!")], {}, { outputs: 2 });
  graph.addOutput(both.output("copies"), "loud");
  graph.addOutput(both.output("hasSuffix"), "hasSuffix");
  assert.deepEqual(await run(graph, { times: tensor(2n) }), {
    plain: ["é", "é"],
    loud: ["é!", "é!"],
    hasSuffix: [1],
  });
});

test("only an operator that declares it works in place, and never on a value that is still needed", async () => {
  const sharing = async (inPlace, isReadLater) => {
    let isShared;
    const kernel = ([x], [y]) => {
      isShared = x.data.byteOffset === y.data.byteOffset;
      y.data.set(x.data.map((value) => value * value));
    };
    const operator = square({ inputs: { x: { dtype: "float32", inPlace } }, kernel });
    const graph = await graphOf((x, graph) => {
      const size = graph.add("Abs", [x]);
      return graph.add("Add", [graph.add(operator, [size]), isReadLater ? size : 0]);
    });
    assert.deepEqual(await run(graph, { x }), { y: isReadLater ? [6, 12] : [4, 9] });
    return isShared;
  };
  assert.deepEqual(
    [await sharing(true, false), await sharing(true, true), await sharing(false, false)],
    [true, false, false],
  );
});

test("an output starts as zeros on every run", async (t) => {
  const kernel = ([x], [y]) => {
    y.data[0] += x.data[0];
  };
  const model = await loadFor(t, modelWith(), { operators: [square({ kernel })] });
  for (let round = 0; round < 2; round++) assert.equal((await model.run({ x: tensor([3]) })).y.data[0], 3);
});

for (const format of ["onnx", "crest"]) {
  test(`a custom node, in a loop's body too, is saved as .${format} and opened again`, async () => {
    const operators = [square({ version: 3 })];
    const graph = await Graph.open(swappingModel(), { operators });
    const [loop] = graph.operators;
    const { body } = loop.attributes;
    body.outputs[1].insertAfter((value) => body.add("com.example.Square", [value], { factor: 2 }));
    loop.replace("Loop", { ...loop.attributes, body });
    const bytes = await graph.save(format);
    await assert.rejects(Graph.open(bytes), failure("UNSUPPORTED_MODEL", "Square"));
    const feeds = { x: tensor([1, 2], [1, 2]), trips: tensor(2n) };
    assert.deepEqual(await run(await Graph.open(bytes, { operators }), feeds), { y: [8, 128] });
  });
}

test("a custom operator on constants is folded", async () => {
  const graph = await graphOf((x, graph) => graph.add("Add", [x, graph.add(square(), [tensor([3])])]));
  graph.optimize();
  assert.deepEqual([typesOf(graph), await run(graph, { x }, { worker: true })], [["Add"], { y: [7, 12] }]);
});

test("functions cannot cross to a worker", async () => {
  const graph = await graphOf((x, graph) => graph.add(square(), [x]));
  await assert.rejects(load(graph, { worker: true }), failure("INVALID_ARGUMENT", "worker"));
  await assert.rejects(
    load(modelWith(), { worker: true, operators: [square()] }),
    failure("INVALID_ARGUMENT", "worker"),
  );
});

test("graphs may have different operators of one type, but one graph or model may not", async () => {
  const negating = square({ kernel: ([x], [y]) => void y.data.set(x.data.map((value) => -value)) });
  const [first, second] = await Promise.all(
    [square(), negating].map((each) => Graph.open(modelWith(), { operators: [each] })),
  );
  assert.deepEqual([await run(first, { x }), await run(second, { x })], [{ y: [4, 9] }, { y: [2, -3] }]);
  await assert.rejects(first.join(second).save("onnx"), failure("INVALID_ARGUMENT", "two custom operators"));
  await assert.rejects(
    load(first, { operators: [negating] }),
    failure("INVALID_ARGUMENT", "two custom operators"),
  );
  const operators = [square({ domain: "", name: "Relu" })];
  await assert.rejects(load(modelWith(), { operators }), failure("INVALID_EDIT", "built-in"));
});

test("a callback cannot keep its handles, or change the graph that is calling it", async () => {
  let kept;
  const decompose = (op, builder) => {
    kept = op;
    return decomposeSquare(op, builder);
  };
  const graph = await graphOf((x, graph) => graph.add(square({ decompose }), [x]));
  await graph.save("onnx");
  assert.throws(() => kept.type, failure("INVALID_EDIT", "until it returns"));
  const meddling = square({ name: "Meddling", shape: () => graph.addInput("more", floats(1)) });
  assert.throws(() => graph.add(meddling, graph.inputs), failure("INVALID_EDIT", "in use"));
});

const FAULTY_DEFINITIONS = [
  [{ kernel: undefined }, "kernel or a decompose"],
  [{ shape: undefined }, "needs shape"],
  [{ kernal() {} }, '"kernal"'],
  [{ domain: "ai.firecrest" }, "optimiser"],
  [{ inputs: { x: "float" } }, '"float"'],
  [{ inputs: { x: {} } }, "dtype or like"],
  [{ inputs: { x: { dtype: "float32", optional: true } } }, "required input"],
  [{ inputs: { x: { dtype: "float32", variadic: true }, z: "bool" } }, "last"],
  [{ outputs: {} }, "no outputs"],
  [{ outputs: { y: ["float32", "int32"] } }, "a dtype"],
  [{ attributes: { factor: { kind: "double" } } }, '"double"'],
  [{ inputs: { x: "float32", "a b": "bool" }, wgsl: "return 0.0;" }, '"a b"'],
];

test("a faulty definition is refused at once", () => {
  for (const [fields, part] of FAULTY_DEFINITIONS)
    assert.throws(() => square(fields), failure("INVALID_ARGUMENT", part));
});

test("a size that JavaScript has made of a name is not believed", async () => {
  for (const half of [(size) => size >> 1, (size) => (size >= 4 ? 3 : 0), (size) => Math.min(3, size)]) {
    const operator = square({ shape: ([x]) => [[half(x.shape[0])]] });
    const graph = await graphOf((x, graph) => graph.add("Shape", [graph.add(operator, [x])]));
    assert.deepEqual(await run(graph, { x: [1, 2, 3, 4, 5, 6] }), { y: [3n] });
  }
});

test("a shape function that compares two names is asked again with numbers", async () => {
  const shape = ([x, z]) => (x.shape[0] === z.shape[0] ? [x.shape] : assert.fail("They differ."));
  const operator = square({ inputs: { x: "float32", z: "float32" }, shape });
  const graph = await graphOf((x, graph) => graph.add(operator, [x, graph.addInput("z", floats("other"))]));
  assert.deepEqual(await run(graph, { x, z: x }), { y: [4, 9] });
  await assert.rejects(run(graph, { x, z: [1] }), failure("INVALID_INPUT", "They differ."));
});

test("a definition that was refused is corrected under the same name", async () => {
  const graph = await graphOf((x, graph) => {
    assert.throws(() => graph.add(square({ shape: () => [] }), [x]), failure("INVALID_EDIT", "shapes"));
    return graph.add(square(), [x]);
  });
  assert.deepEqual(await run(graph, { x }), { y: [4, 9] });
});

test("a decomposition may bring in another custom operator, but not itself for ever", async () => {
  const into = (inner) =>
    square({
      name: "Outer",
      kernel: undefined,
      decompose: (op, builder) => builder.add(inner ?? op.type, op.inputs),
    });
  const graph = await graphOf((x, graph) => graph.add(into(square()), [x]));
  assert.deepEqual(await run(graph, { x }), { y: [4, 9] });
  graph.optimize();
  assert.deepEqual([typesOf(graph), await run(graph, { x })], [["com.example.Square"], { y: [4, 9] }]);
  await assert.rejects(
    load(await graphOf((x, graph) => graph.add(into(), [x]))),
    failure("INVALID_EDIT", "end"),
  );
});
