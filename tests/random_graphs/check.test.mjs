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

/** Where that operator gives an output, with rows long enough to tell one result from another. */
function firstSeedWith(type) {
  for (let seed = 0; ; seed++) {
    const { nodes, outputs } = randomGraph(seed);
    const shows = (value) => outputs.includes(value) && value.shape?.at(-1) > 3;
    if (nodes.some((node) => node.type === type && shows(node.outputs[0]))) return seed;
  }
}

async function reportOn(first, target) {
  const { reports } = await checkSeeds({ first, count: 1 }, [target]);
  assert.equal(reports.length, 1);
  return reports[0];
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
    const seed = firstSeedWith(type);
    const report = await reportOn(seed, miscomputing(type, change));
    assert.match(report, new RegExp(`^Seed ${seed} fails on a faulty target. In run 0, \\w+ has `));
    assert.deepEqual(report.match(/(?<= = )\w+/g), [type], report);
  });
}

test("a result that is left over from the last run is reported with two runs", async () => {
  const run = async (graph) => (await cpu.run(graph)).map((outputs, at, all) => all[at - 1] ?? outputs);
  assert.match(await reportOn(0, { name: "a stale target", run }), /In run 1, /);
});

test("a target that rejects a graph fails", async () => {
  const seed = firstSeedWith("Sub");
  const report = await reportOn(
    seed,
    miscomputing("Sub", () => ({ type: "Subtract" })),
  );
  assert.match(report, /It fails with UNSUPPORTED_MODEL/);
});
