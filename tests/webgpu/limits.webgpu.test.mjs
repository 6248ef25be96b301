import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "firecrest";
import { sample } from "../backends/support/samples.mjs";
import { assertSameResults, referenceResults, runModel, SAMPLES } from "../backends/support/suite.mjs";
import { failure } from "../js/support/fixtures.mjs";
import { watchedDevice } from "./support/devices.mjs";

async function runWithin(t, limits, { model, runs }) {
  const { device } = await watchedDevice(t, { limits });
  return runModel(load, { source: model, options: { device }, runs });
}

async function assertRunsWithin(t, limits, subject) {
  const { results, steps } = await runWithin(t, limits, subject);
  assertSameResults(results, await referenceResults(subject));
  assert.deepEqual([steps.cpu, steps.reference], [0, 0]);
}

const layers = sample(
  (g) => {
    const rows = g.op("Gather", [g.constant([90, 32]), g.input(["n"], { dtype: "int64", range: [0, 90] })]);
    return g.op("Softmax", [g.op("MatMul", [rows, g.constant([32, 60])])]);
  },
  [{ n: 3 }, { n: 45 }, { n: 20 }],
);

test("weights and values that are larger than a binding are split", (t) =>
  assertRunsWithin(t, { maxStorageBufferBindingSize: 5000 }, layers));

test("weights that no shader could bind stay on the CPU, and such values are refused by name", async (t) => {
  const limits = { maxStorageBufferBindingSize: 1024 };
  const few = { ...layers, runs: layers.runs.slice(0, 1) };
  const { results, steps } = await runWithin(t, limits, few);
  assertSameResults(results, await referenceResults(few));
  assert.ok(steps.cpu > 0);
  const long = sample((g) => g.op("Neg", [g.input(["n"])]), [{ n: 2000 }]);
  await assert.rejects(
    runWithin(t, limits, long),
    failure("OUT_OF_MEMORY", 'Neg node "node0"', "binds only 8"),
  );
});

test("more workgroups than one dimension takes are spread over all three", (t) =>
  assertRunsWithin(t, { maxComputeWorkgroupsPerDimension: 5 }, layers));

test("no workgroup is larger than a device in compatibility mode takes", async (t) => {
  const { device, state } = await watchedDevice(t);
  await runModel(load, { source: layers.model, options: { device }, runs: layers.runs });
  const sizes = state.sources.map((source) => Number(/@workgroup_size\((\d+)\)/.exec(source)[1]));
  assert.equal(Math.max(...sizes), 128);
});

test("a concatenation of more inputs than there are bindings is split", (t) =>
  assertRunsWithin(t, {}, SAMPLES["concatenation of bool"]));

test("a concatenation of more inputs than a bind group takes is split", (t) =>
  assertRunsWithin(t, { maxBindingsPerBindGroup: 6 }, SAMPLES["concatenation of bool"]));

test("a chain of more operands than there are bindings is taken apart", (t) => {
  const chain = sample((g) =>
    Array.from({ length: 5 }).reduce(
      (x) => g.op("Where", [g.input([99], { dtype: "bool" }), x, g.input([99])]),
      g.input([99]),
    ),
  );
  return assertRunsWithin(t, {}, chain);
});
