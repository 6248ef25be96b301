import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { describeOperators, eager } from "firecrest/graph";
import { failure } from "../js/support/fixtures.mjs";
import { graphOf, run, square } from "./support.mjs";

const ops = await eager({ operators: [square()] });

test("every registered operator is a function", async () => {
  const types = (await describeOperators()).map(({ type }) => type);
  assert.ok(types.includes("com.microsoft.Attention"));
  assert.deepEqual(Object.keys(ops), [...types, "com.example.Square"]);
});

test("an operator gives a tensor, or an array if it has several results", () => {
  const x = tensor([3, 1, 2, 0], [2, 2]);
  assert.deepEqual(ops.MatMul([x, x]), tensor([11, 3, 6, 2], [2, 2]));
  assert.deepEqual(ops.Reshape([x, [-1]]), tensor([3, 1, 2, 0]));
  assert.deepEqual(ops.TopK([x, [1]]), [tensor([3, 2], [2, 1]), tensor([0n, 0n], [2, 1])]);
  assert.deepEqual(ops.Split([x], { num_outputs: 1 }), [x]);
  assert.deepEqual(ops.Unique([tensor([2, 2, 1])], {}, { outputs: ["Y", "counts"] }), [
    tensor([1, 2]),
    tensor([1n, 2n]),
  ]);
  assert.deepEqual(ops["com.example.Square"]([x], { factor: 2 }), tensor([18, 2, 8, 0], [2, 2]));
});

test("strings, empty tensors, sequences and maps go through", () => {
  assert.deepEqual(ops.StringConcat([tensor(["a", "é"]), tensor("!")]), tensor(["a!", "é!"]));
  assert.deepEqual(ops.NonZero([tensor([0, 0])]), tensor([], [1, 0], "int64"));
  const pieces = ops.SplitToSequence([tensor([1, 2])]);
  assert.deepEqual(pieces, [tensor([1]), tensor([2])]);
  assert.deepEqual(ops.SequenceInsert([ops.SequenceEmpty([]), tensor([1n])]), [tensor([1n])]);
  assert.deepEqual(ops.ConcatFromSequence([pieces], { axis: 0 }), tensor([1, 2]));
  assert.deepEqual(ops.ZipMap([tensor([0.5], [1, 1])], { classlabels_strings: ["a"] }), [
    new Map([["a", 0.5]]),
  ]);
});

test("a result is written into a tensor, in place, or added to it", () => {
  const all = Float32Array.of(9, 1, 2, 9);
  const into = tensor(all.subarray(1, 3));
  assert.equal(ops.Neg([tensor([5, 6])], {}, { into }), into);
  assert.deepEqual([...all], [9, -5, -6, 9]);
  ops.CumSum([into, 0n], {}, { into });
  assert.deepEqual([...all], [9, -5, -11, 9]);
  ops.Mul([into, 2], {}, { into, mode: "add" });
  assert.deepEqual([...all], [9, -15, -33, 9]);
});

test("a call that fails says why, and leaves its target alone", () => {
  const into = tensor([1, 2]);
  const refused = (call, ...parts) => assert.throws(call, failure(...parts));
  refused(
    () => ops.Neg([tensor([1])], {}, { into, mode: "add" }),
    "INVALID_ARGUMENT",
    "float32 [2]",
    "float32 [1]",
  );
  refused(() => ops.TopK([into, [2]], {}, { into }), "INVALID_ARGUMENT", "gives 2");
  refused(() => ops.Neg([into], {}, { mode: "add" }), "INVALID_ARGUMENT", "into");
  refused(() => ops.Add([into, tensor([1, 2, 3])]), "INVALID_ARGUMENT", "Add", "[3]");
  refused(() => ops.Neg(into), "INVALID_ARGUMENT", "not an array");
  refused(() => ops.Neg([{ ...into, shape: [3] }]), "INVALID_ARGUMENT", 'Input "X" of Neg', "length 2");
  refused(() => ops.Gather([into, [0, 5]], {}, { into }), "INVALID_ARGUMENT", /^Gather node: Index 5/);
  assert.deepEqual([...into.data], [1, 2]);
});

test("a custom kernel is written with eager calls, in a model and while a graph is folded", async () => {
  const operator = square({ name: "Outer", kernel: ([x], [into]) => ops.Mul([x, x], {}, { into }) });
  const graph = await graphOf((x, graph) =>
    graph.add("Add", [graph.add(operator, [x]), graph.add(operator, [tensor([10])])]),
  );
  graph.optimize();
  assert.deepEqual(await run(graph, { x: [2] }), { y: [104] });
});

test("a kernel that calls itself is an error, which other graphs survive", async () => {
  const operator = square({ kernel: ([x], [into]) => own[operator.type]([x], {}, { into }) });
  const own = await eager({ operators: [operator] });
  assert.throws(() => own[operator.type]([tensor([1])]), /calling itself/);
  assert.deepEqual(ops.Neg([tensor([1])]), tensor([-1]));
});
