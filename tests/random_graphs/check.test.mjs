// The check itself: it must find faults that are planted in a target, and say where they are.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkSeeds } from "./support/check.mjs";
import { targetWith } from "./support/compare.mjs";
import { randomGraph } from "./support/generate.mjs";
import { toJob } from "./support/graphs.mjs";

const cpu = targetWith("cpu", { backend: "cpu", threads: 1 });

/** A target that gets one type of operator wrong. */
function miscomputing(type, change) {
  const changed = (node) => (node.type === type ? { ...node, ...change(node) } : node);
  return { name: "a faulty target", run: (graph) => cpu.run({ ...graph, nodes: graph.nodes.map(changed) }) };
}

/** The first few seeds in whose graph that operator gives an output. */
function* seedsWith(type) {
  for (let seed = 0, found = 0; found < 5; seed++) {
    const { nodes, outputs } = randomGraph(seed);
    if (!nodes.some((node) => node.type === type && outputs.includes(node.outputs[0]))) continue;
    found++;
    yield seed;
  }
}

/** A fault need not change every graph's results: the norm of equal numbers is 0 for any epsilon. */
async function firstFailure(seeds, target) {
  for (const seed of seeds) {
    const [report] = (await checkSeeds({ first: seed, count: 1 }, [target])).reports;
    if (report) return { seed, report };
  }
  assert.fail("The fault went unnoticed.");
}

test("a seed gives the same model and feeds each time, and the next seed gives others", () => {
  assert.deepEqual(toJob(randomGraph(7)), toJob(randomGraph(7)));
  const typesOf = (seed) => randomGraph(seed).nodes.map(({ type }) => type);
  assert.notDeepEqual(typesOf(7), typesOf(8));
});

const FAULTS = {
  Sub: ({ inputs }) => ({ inputs: inputs.toReversed() }),
  Round: () => ({ type: "Floor" }),
  // The two forms differ by less than 0.0005.
  Gelu: () => ({ attributes: { approximate: "tanh" } }),
  LayerNormalization: ({ attributes }) => ({
    attributes: { ...attributes, epsilon: attributes.epsilon.real * 1.01 },
  }),
};

for (const [type, change] of Object.entries(FAULTS)) {
  test(`a wrong ${type} is reported with its seed, and shrunk to that operator`, async () => {
    const { seed, report } = await firstFailure(seedsWith(type), miscomputing(type, change));
    assert.match(report, new RegExp(`^Seed ${seed} fails on a faulty target. In run 0, \\w+ has `));
    assert.deepEqual(report.match(/(?<= = )\w+/g), [type], report);
  });
}

test("a result that is left over from the last run is reported", async () => {
  const run = async (graph) => (await cpu.run(graph)).map((outputs, at, all) => all[at - 1] ?? outputs);
  const { report } = await firstFailure([0], { name: "a stale target", run });
  assert.match(report, /In run 1, /);
});

test("a target that rejects a graph fails", async () => {
  const target = miscomputing("Sub", () => ({ type: "Subtract" }));
  const { report } = await firstFailure(seedsWith("Sub"), target);
  assert.match(report, /It fails with UNSUPPORTED_MODEL/);
});
