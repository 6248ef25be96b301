// Measures one model, in one configuration, against its stored cases. It needs a process of its own, because
// the package reads each of its binaries only once.
import fs from "node:fs";
import { mock } from "node:test";
import { load } from "firecrest";
import { replay } from "./replay.mjs";
import { straySteps } from "./verdict.mjs";

/** @import { Model } from "firecrest" */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {Record<string, string>} files The file of each model that the cases run.
 * @property {"cpu" | "webgpu"} backend
 * @property {"baseline" | "relaxed"} simd
 * @property {number} threads
 */

/**
 * @typedef {object} Findings
 * @property {(number | null)[]} errors One for each case. Null for NaN, which JSON lacks.
 * @property {"lean" | "full"} binary
 * @property {import("firecrest").Stats} stats
 * @property {string[]} strayOperators The types of the profiled steps that did not run on the backend.
 */

/**
 * @param {import("./zoo.mjs").CachedModel & Job} job
 * @returns {Promise<Findings>}
 */
export default async function check({ name, files, folder, cases, backend, simd, threads }) {
  /** @type {import("firecrest").LoadOptions} */
  const options = { backend, worker: false, simd, threads };
  const { models, binary } = await loadModels(files, options);
  const subject = models[name];
  if (subject.threads !== threads) throw new Error(`It got ${subject.threads} of ${threads} threads.`);

  /** @type {Set<string>} */
  const strayOperators = new Set();
  /** @type {Parameters<typeof replay>[3]} */
  const inspect = async (model, feeds) => {
    if (model !== subject || strayOperators.size > 0 || straySteps(await model.stats(), backend) === 0)
      return;
    for (const step of await model.profile(feeds)) {
      if (step.backend !== backend) strayOperators.add(step.operator);
    }
  };
  const errors = cases.map(() => 0);
  const replayAll = async () => {
    // The first case runs again at the end, in memory that was bound to other shapes meanwhile.
    for (const index of [...cases.keys(), 0]) {
      errors[index] = Math.max(errors[index], await replay(cases[index], folder, models, inspect));
    }
  };
  await replayAll();
  const stats = await subject.stats();
  if (
    subject.outputs.some((output) =>
      subject.inputs.some((input) => cases[0]?.carry[output.name] === input.name),
    )
  ) {
    await subject.dispose();
    models[name] = await load(files[name], { ...options, state: true });
    await replayAll();
  }
  for (const model of Object.values(models)) await model.dispose();
  return { errors, binary, stats, strayOperators: [...strayOperators] };
}

/**
 * Also tells which binary the package turned to, by the files that it read.
 * @param {Job["files"]} files
 * @param {import("firecrest").LoadOptions} options
 * @returns {Promise<{ models: Record<string, Model>, binary: Findings["binary"] }>}
 */
async function loadModels(files, options) {
  const reads = mock.method(fs, "readFileSync");
  /** @type {Record<string, Model>} */
  const models = {};
  for (const [name, file] of Object.entries(files)) models[name] = await load(file, options);
  const binaries = reads.mock.calls
    .map((call) => `${call.arguments[0]}`)
    .filter((path) => path.endsWith(".wasm"));
  reads.mock.restore();
  if (binaries.length === 0)
    throw new Error("The package read its binary in a way that this check cannot see.");
  return {
    models,
    binary: binaries.some((path) => /firecrest-full-\w+\.wasm$/.test(path)) ? "full" : "lean",
  };
}
