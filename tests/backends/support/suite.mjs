// The suite that every backend passes, wherever it runs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { load } from "firecrest";
import { findDifference } from "../../../tools/conformance/compare.mjs";
import { readDataSets } from "../../../tools/conformance/data_sets.mjs";
import { casesOf } from "../../js/support/cases.mjs";
import { ATTENTION_SAMPLES, decoderSample } from "./attention_samples.mjs";
import { ELEMENTWISE_SAMPLES } from "./elementwise_samples.mjs";
import { MOVEMENT_SAMPLES } from "./movement_samples.mjs";
import { PRODUCT_SAMPLES } from "./product_samples.mjs";
import { sample } from "./samples.mjs";
import { SET_SAMPLES } from "./set_samples.mjs";

export const SAMPLES = {
  ...ELEMENTWISE_SAMPLES,
  ...MOVEMENT_SAMPLES,
  ...SET_SAMPLES,
  ...PRODUCT_SAMPLES,
  ...ATTENTION_SAMPLES,
};

/** Also runs in a page, so it uses nothing from around it. */
export async function runModel(load, { source, options, runs }) {
  const model = await load(source, options);
  try {
    const results = [];
    for (const feeds of runs) results.push(await model.run(feeds));
    return { results, steps: (await model.stats()).steps };
  } finally {
    await model.dispose();
  }
}

export function assertSameResults(actual, expected) {
  assert.equal(actual.length, expected.length);
  const differences = expected.flatMap((outputs, run) =>
    Object.entries(outputs).flatMap(([name, value]) => {
      const difference = findDifference(actual[run][name], value);
      return difference ? `In run ${run}, "${name}" ${difference}.` : [];
    }),
  );
  assert.deepEqual(differences, []);
}

export async function referenceResults({ model, runs }) {
  return (await runModel(load, { source: model, options: { backend: "reference" }, runs })).results;
}

/** The results of a decoder whose cache the caller carries along. */
export async function decodeByHand({ model, runs }) {
  const reference = await load(model, { backend: "reference" });
  const results = [];
  let cache = {};
  for (const feeds of runs) {
    const outputs = await reference.run({ ...feeds, ...cache });
    cache = { "past.key": outputs["present.key"], "past.value": outputs["present.value"] };
    results.push({ y: outputs.y });
  }
  await reference.dispose();
  return results;
}

/** `execute` is `runModel` in the host, where `source` is bytes or the path of a file. */
export async function defineSuite(backend, execute) {
  for (const [name, subject] of Object.entries(SAMPLES)) {
    test(`${name}: ${backend} agrees with the reference`, async () => {
      const { results, steps } = await execute({
        source: subject.model,
        options: { backend },
        runs: subject.runs,
      });
      assertSameResults(results, await referenceResults(subject));
      if (backend === "webgpu") assert.deepEqual([steps.cpu, steps.reference], [0, 0]);
    });
  }

  test(`a cache that ${backend} keeps gives what feeding it gives`, async () => {
    const decoder = decoderSample([5, 1, 1, 70, 1]);
    const runs = decoder.runs.map(({ x0 }) => ({ x0 }));
    const { results } = await execute({ source: decoder.model, options: { backend, state: true }, runs });
    assertSameResults(results, await decodeByHand(decoder));
  });

  test(`a state that ${backend} replaces on each run gives what feeding it gives`, async () => {
    const { model, runs } = sample((g) => ({
      h_out: g.op("Add", [g.input([99]), g.input([99], { name: "h" })]),
      y: g.op("Neg", ["h"]),
    }));
    const { x0 } = runs[0];
    const { results } = await execute({
      source: model,
      options: { backend, state: true },
      runs: [{ x0 }, { x0 }, { x0 }],
    });
    assertSameResults(
      results,
      [0, 1, 2].map((count) => ({ y: { ...x0, data: x0.data.map((value) => -count * value) } })),
    );
  });

  for (const { name, folder } of await casesOf("valid")) {
    test(`${name} gives its expected outputs on ${backend}, optimised or not`, async () => {
      const dataSets = readDataSets(folder);
      const runs = dataSets.map(({ inputs }) => inputs);
      for (const optimize of [true, false]) {
        const { results } = await execute({
          source: join(folder, "model.onnx"),
          options: { backend, optimize },
          runs,
        });
        assertSameResults(
          results,
          dataSets.map(({ outputs }) => outputs),
        );
      }
    });
  }
}
