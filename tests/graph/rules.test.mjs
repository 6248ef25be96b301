import assert from "node:assert/strict";
import { test } from "node:test";
import { failure } from "../js/support/fixtures.mjs";
import { chain, floats, graphOf, run, snapshot, typesOf } from "./support.mjs";

const x = [-2, 3];

/** -relu(x) is min(-x, 0). */
function fuseNegatedRelu(op, builder) {
  const inner = op.type === "Neg" && op.input().producer;
  return inner?.type === "Relu" ? builder.add("Min", [builder.add("Neg", [inner.input()]), 0]) : undefined;
}

test("a rule's result takes the place of an operator, under its name, and what is left over goes", async () => {
  const graph = await chain();
  const [relu] = graph.operators;
  assert.equal(graph.rewrite(fuseNegatedRelu), 1);
  assert.deepEqual(
    graph.operators.map(({ type, name }) => [type, name]),
    [
      ["Neg", "second"],
      ["Min", "second"],
    ],
  );
  assert.equal(relu.isRemoved, true);
  assert.deepEqual(await run(graph, { x }), { y: [0, -3] });
});

test("rules see each other's results, until none applies", async () => {
  const graph = await graphOf((x, graph) => graph.add("Neg", [graph.add("Sub", [0, x])]));
  const subtraction = (op, builder) => (op.type === "Sub" ? builder.add("Neg", [op.input(1)]) : null);
  const twice = (op) =>
    op.type === "Neg" && op.input().producer?.type === "Neg" ? op.input().producer.input() : null;
  assert.equal(graph.rewrite(twice, subtraction), 2);
  assert.deepEqual([typesOf(graph), await run(graph, { x })], [[], { y: x }]);
});

test("a fusion is not applied where the value that it swallows is read elsewhere", async () => {
  const graph = await chain();
  graph.addOutput("hidden");
  assert.equal(graph.rewrite({ apply: fuseNegatedRelu, fuses: true }), 0);
  assert.deepEqual(typesOf(graph), ["Relu", "Neg"]);
  assert.equal(graph.rewrite(fuseNegatedRelu), 1);
  assert.deepEqual(await run(graph, { x }), { y: [0, -3], hidden: [0, 3] });
});

test("a rule that hands back the operator's own outputs has changed nothing", async () => {
  assert.equal(
    (await chain()).rewrite((op) => op.outputs),
    0,
  );
});

const FAULTS = {
  "gives another dtype": [(op, builder) => builder.add("IsNaN", [op.input()]), "bool"],
  "gives what depends on the operator": [(op, builder) => builder.add("Abs", [op.output()]), "cycle"],
  "gives no variable": [() => "hidden", "not a Variable"],
  "gives too many values": [(op) => [op.input(), op.input()], "2 values"],
  "gives a gap": [() => [null], 'nothing for "Y"'],
  "gives a loose value": [(_, __, graph) => graph.variable("loose"), "loose"],
  "edits the graph itself": [(op) => op.replace("Abs"), "only add"],
  "disposes of the graph": [(_, __, graph) => graph.dispose(), "only add"],
  "never ends": [(op, builder) => builder.add("Neg", [op.input()]), "end"],
  "is asynchronous": [async () => {}, "synchronous"],
};

for (const [name, [faulty, part]] of Object.entries(FAULTS)) {
  test(`a rule that ${name} is refused, and earlier rewrites are undone`, async () => {
    const graph = await chain();
    graph.addVariable("loose", floats("count"));
    const before = snapshot(graph);
    const rule = (op, builder) => {
      if (op.type === "Relu") return builder.add("Abs", [op.input()]);
      return op.type === "Neg" ? faulty(op, builder, graph) : null;
    };
    assert.throws(() => graph.rewrite(rule), failure("INVALID_EDIT", part));
    assert.deepEqual(snapshot(graph), before);
    assert.deepEqual(await run(graph, { x }), { y: [0, -3] });
  });
}

test("what a rule throws is the cause, and the message names the node", async () => {
  const graph = await chain();
  const cause = new RangeError("mine");
  const rule = () => {
    throw cause;
  };
  assert.throws(
    () => graph.rewrite(rule),
    (error) => failure("INVALID_EDIT", 'Relu node "first"', "mine")(error) && error.cause === cause,
  );
});
