import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { FirecrestError, load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { failure } from "../js/support/fixtures.mjs";
import { chain, floats, graphOf, run, snapshot, typesOf } from "./support.mjs";

const x = [-2, 3];

test("a graph is built from nothing, with literals as constants", async () => {
  const graph = await Graph.create();
  const input = graph.addInput("x", floats("batch", 2));
  const product = graph.add("MatMul", [input, tensor([1, 2, 3, 4], [2, 2])]);
  const clipped = graph.add("Clip", [graph.add("Mul", [product, 0.5]), null, 4]);
  const total = graph.add("ReduceSum", [clipped, [1]], { keepdims: false });
  assert.deepEqual(total.shape, ["batch"]);
  graph.addOutput(total, "total");
  assert.deepEqual(await run(graph, { x: tensor([1, 2, 0, 0], [2, 2]) }), { total: [7.5, 0] });
});

test("numbers take the dtype that their port calls for", async () => {
  const graph = await Graph.create();
  const [bool, float16, float32, int32, uint8] = ["bool", "float16", "float32", "int32", "uint8"].map(
    (dtype) => graph.addInput(dtype, { dtype, shape: [2] }),
  );
  const dtypesOf = (...parameters) =>
    graph
      .addOperator(...parameters)
      .inputs.map((input) => input?.dtype)
      .join();
  assert.equal(dtypesOf("Add", [1, int32]), "int32,int32");
  assert.equal(dtypesOf("Add", [float32, [1, 2]]), "float32,float32");
  assert.equal(dtypesOf("Where", [bool, 0.5, float16]), "bool,float16,float16");
  assert.equal(dtypesOf("Gather", [float32, 0]), "float32,int64");
  assert.equal(dtypesOf("Pow", [int32, 0.5]), "int32,float32");
  assert.equal(dtypesOf("DequantizeLinear", [uint8, 0.5, 128]), "uint8,float32,uint8");
  assert.equal(dtypesOf("Resize", [float32, null, [2]]), "float32,,float32");
  assert.deepEqual(graph.addOperator("Mul", [float16, 0.5]).input(1).read().data, Uint16Array.of(0x3800));
  assert.throws(
    () => graph.add("Add", [uint8, 0.5]),
    failure("INVALID_ARGUMENT", '"B" of Add', "0.5", "uint8"),
  );
  assert.throws(() => graph.add("Div", [float16, 70000]), failure("INVALID_ARGUMENT", "70000", "float16"));
});

test("an operator gets its required outputs, or those that are asked for", async () => {
  const graph = await Graph.create();
  const input = graph.addInput("x", floats(1, 1, 6));
  const count = (...parameters) => graph.addOperator(...parameters).outputs.length;
  assert.equal(count("TopK", [input, [2]]), 2);
  assert.equal(count("Split", [input], { axis: 2, num_outputs: 3 }), 3);
  assert.equal(count("Split", [input], { axis: 2, num_outputs: 3n }), 3);
  assert.equal(count("Split", [input, [2, 4]], { axis: 2 }), 2);
  assert.equal(count("MaxPool", [input], { kernel_shape: [2] }), 1);
  assert.equal(count("MaxPool", [input], { kernel_shape: [2] }, { outputs: ["Y", "Indices"] }), 2);
});

test("a replaced operator hands on its name, its inputs and its very outputs", async () => {
  const graph = await chain();
  const [relu] = graph.operators;
  const hidden = relu.output();
  const leaky = relu.replace("LeakyRelu", { alpha: 0.5 });
  assert.deepEqual([leaky.name, leaky.output(), hidden.producer], ["first", hidden, leaky]);
  assert.equal(relu.isRemoved, true);
  assert.throws(() => relu.type, failure("INVALID_EDIT", '"first"', "removed"));
  assert.throws(() => relu.replace("Abs"), failure("INVALID_EDIT", "removed"));
  assert.deepEqual(await run(graph, { x }), { y: [1, -3] });
});

test("a model is the graph as it was when load was called", async () => {
  const graph = await chain();
  const loading = run(graph, { x });
  graph.operators[0].replace("Abs");
  assert.deepEqual(await loading, { y: [0, -3] });
  assert.deepEqual(await run(graph, { x }, { worker: true }), { y: [-2, -3] });
});

test("inputs are appended, replaced and removed", async () => {
  const graph = await graphOf((x, graph) => graph.add("Sum", [x, 10]));
  const [sum] = graph.operators;
  sum.appendInput(sum.descriptor.inputs[0].name, graph.constant(tensor(100)));
  assert.deepEqual(await run(graph, { x }), { y: [108, 113] });
  sum.replaceInput(2, graph.constant(tensor(1000)));
  sum.removeInput(1);
  assert.deepEqual(await run(graph, { x }), { y: [998, 1003] });
});

test("outputs are appended, replaced and removed", async () => {
  const graph = await Graph.create();
  const pool = graph.addOperator("MaxPool", [graph.addInput("x", floats(1, 1, 2))], { kernel_shape: [2] });
  graph.edit(() => {
    pool.appendOutput("Indices", graph.addVariable("where", { dtype: "int64", shape: null }));
    pool.replaceOutput("Y", graph.addVariable("largest", floats(1, 1, 1)));
    for (const output of pool.outputs) graph.addOutput(output);
  });
  const feeds = { x: tensor(x, [1, 1, 2]) };
  assert.deepEqual(await run(graph, feeds), { largest: [3], where: [1n] });
  graph.removeOutput("where");
  pool.removeOutput("Indices");
  assert.deepEqual([pool.outputs.length, await run(graph, feeds)], [1, { largest: [3] }]);
});

test("an operator is bypassed, detached and copied", async () => {
  const graph = await chain();
  const [relu, negation] = graph.operators;
  graph.edit(() => {
    const hidden = relu.output();
    relu.detach();
    hidden.replaceAllUses(graph.inputs[0]);
  });
  graph.addOutput(negation.copy().output(), "twin");
  assert.deepEqual(await run(graph, { x }), { y: [2, -3], twin: [2, -3] });
});

test("an inner value is exposed, and operators are put after a value that is an output too", async () => {
  const graph = await chain();
  graph.addOutput("hidden");
  graph.variable("hidden").insertAfter((value) => graph.add("Add", [value, 1]));
  assert.deepEqual(await run(graph, { x }), { y: [-1, -4], hidden: [1, 4] });
});

test("a weight becomes an input under its own name, and an input becomes a constant", async () => {
  const graph = await graphOf((x, graph) => graph.add("Add", [x, graph.constant(tensor([1]), "bias")]));
  graph.variable("bias").replaceAllUses(graph.addInput("bias", floats(1)));
  graph.edit(() => {
    graph.variable("x").replaceAllUses(graph.constant(tensor(x)));
    graph.removeInput("x");
  });
  assert.deepEqual(await run(graph, { bias: [10] }), { y: [8, 13] });
});

test("renaming changes the signature, and keeps the order", async () => {
  const graph = await chain();
  graph.addOutput("hidden");
  graph.inputs[0].rename("pixels");
  graph.outputs[0].rename("x");
  assert.throws(() => graph.variable("hidden").rename("pixels"), failure("INVALID_EDIT", "input", "pixels"));
  assert.deepEqual(Object.entries(await run(graph, { pixels: x })), [
    ["x", [0, -3]],
    ["hidden", [0, 3]],
  ]);
});

test("a change of type must be asked for, and then flows downstream", async () => {
  const graph = await chain();
  const cast = (options) => graph.operators[0].replace("Cast", { to: "int32" }, options);
  assert.throws(cast, failure("INVALID_EDIT", "float32", "int32"));
  cast({ anyType: true });
  assert.equal(graph.outputs[0].dtype, "int32");
  assert.deepEqual(await run(graph, { x }), { y: [2, -3] });
});

test("pruning removes what no output needs, and its handles then say so", async () => {
  const graph = await chain();
  const result = graph.outputs[0];
  graph.addOutput("hidden");
  graph.removeOutput(result);
  assert.equal(graph.prune(), 1);
  assert.deepEqual([typesOf(graph), result.isRemoved], [["Relu"], true]);
  assert.throws(() => graph.add("Abs", [result]), failure("INVALID_EDIT", "removed"));
});

const FAILURES = {
  "an unknown type": [(graph) => graph.operators[0].replace("Rellu"), "Rellu", "Relu"],
  "an unknown attribute": [(graph) => graph.operators[0].replace("Elu", { beta: 1 }), "beta", "alpha"],
  "an attribute of the wrong kind": [
    (graph) => graph.operators[0].replace("Elu", { alpha: "1" }),
    "a number",
  ],
  "a sequence for a tensor": [(graph) => graph.add("Relu", [[tensor([1])]]), "expected a tensor"],
  "a missing input": [(graph) => graph.operators[0].replace("Add"), "missing"],
  "an unknown port": [(graph) => graph.operators[0].removeInput("W"), '"W"', "X"],
  "a required input taken away": [(graph) => graph.operators[0].removeInput(0), "missing"],
  "a cycle": [(graph) => graph.operators[0].replaceInput(0, graph.outputs[0]), "cycle"],
  "a value that nothing produces": [(graph) => graph.operators[0].detach(), "hidden"],
  "an input that is still read": [(graph) => graph.removeInput("x"), '"x"'],
  "a second producer": [(graph) => graph.operators[0].replaceOutput(0, graph.outputs[0]), "second producer"],
  "a name that is taken": [(graph) => graph.addOutput("hidden", "x"), '"x"'],
  "another graph's value": [(graph) => graph.add("Abs", graph.clone().inputs), "another graph"],
  "a whole-graph call within an edit": [(graph) => graph.edit(() => graph.prune()), "within an edit"],
  "a dtype that a later operator refuses": [
    (graph) => graph.operators[0].replace("IsNaN", {}, { anyType: true }),
    '"second"',
    "bool",
  ],
  "a part whose failure is caught": [
    (graph) =>
      graph.edit(() => {
        assert.throws(() => graph.variable("hidden").insertAfter(() => graph.add("Nope", [])));
      }),
    "halfway",
  ],
};

for (const [name, [edit, ...parts]] of Object.entries(FAILURES)) {
  test(`${name} is refused, and changes nothing`, async () => {
    const graph = await chain();
    const before = snapshot(graph);
    assert.throws(() => edit(graph), failure("INVALID_EDIT", ...parts));
    assert.deepEqual(snapshot(graph), before);
    assert.deepEqual(await run(graph, { x }), { y: [0, -3] });
  });
}

test("an edit whose function throws, or is asynchronous, is undone", async () => {
  const graph = await chain();
  const before = snapshot(graph);
  const [relu] = graph.operators;
  const mine = new Error("mine");
  let added;
  const change = () => {
    graph.addOutput(relu.replace("Abs").output(), "extra");
    added = graph.addInput("hidden", floats(1));
    assert.equal(graph.variable("hidden"), added);
  };
  const failing = () => {
    change();
    throw mine;
  };
  assert.throws(() => graph.edit(failing), mine);
  assert.throws(() => graph.edit(async () => change()), failure("INVALID_ARGUMENT", "synchronous"));
  assert.deepEqual([snapshot(graph), relu.isRemoved, added.isRemoved], [before, false, true]);
  assert.equal(graph.variable("hidden"), relu.output());
});

test("a graph with no outputs is not loaded", async () => {
  await assert.rejects(load(await Graph.create()), failure("INVALID_EDIT", "no outputs"));
});

test("no series of calls crashes, and one that fails changes nothing", async () => {
  const junk = [undefined, null, -1, 1.5, 2 ** 40, "", "X", {}, [], [null], Symbol.iterator, () => 1];
  const calls = [
    (_, op, value) => op.replaceInput(0, value, { anyType: true }),
    (_, op, value) => op.replaceOutput(0, value),
    (_, op, value) => op.appendInput("inputs", value),
    (_, op, value) => op.removeInput(value),
    (_, op) => op.detach(),
    (_, op) => op.copy(),
    (_, op, value) => op.replace("Add", value),
    (_, op) => op.replace("Shape", {}, { anyType: true }),
    (_, op, value) => op.output().replaceAllUses(value, { anyType: true }),
    (graph, op, value) => graph.add("Concat", [op.output(), value], { axis: 0 }),
    (graph, _, value) => graph.addOutput(value, "extra"),
    (graph, _, value) => graph.removeOutput(value),
    (graph, _, value) => graph.removeInput(value),
    (graph) => graph.addVariable("loose", floats(2)),
    (graph, _, value) => graph.rewrite(() => value),
    (graph, _, value) => graph.cut({ inputs: value }),
    (graph, _, value) => graph.gradient({ of: "y", wrt: value }),
    (graph) => graph.prune(),
    (graph) => graph.optimize(),
  ];
  const step = fc.tuple(fc.constantFrom(...calls), fc.nat(), fc.nat(), fc.integer({ min: 0, max: 3 }));
  const original = await chain();
  const property = fc.property(fc.array(fc.array(step, { maxLength: 3 }), { maxLength: 12 }), (edits) => {
    const graph = original.clone();
    const [operators, values] = [new Set(), new Set()];
    const apply = ([call, opIndex, valueIndex, kind]) => {
      for (const op of graph.operators) operators.add(op);
      for (const value of graph.variables) values.add(value);
      const pick = (items, index) => [...items][index % [...items].length];
      const result = call(graph, pick(operators, opIndex), pick(kind === 0 ? junk : values, valueIndex));
      if (result?.isConstant === false) values.add(result);
    };
    for (const steps of edits) {
      const before = snapshot(graph);
      try {
        if (steps.length === 1) apply(steps[0]);
        else graph.edit(() => steps.forEach(apply));
      } catch (error) {
        assert.ok(error instanceof FirecrestError && error.code.startsWith("INVALID_"), error);
        assert.deepEqual(snapshot(graph), before);
      }
    }
    graph.clone().dispose();
    graph.dispose();
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});
