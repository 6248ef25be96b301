// Times one engine on one model. Runs in a fresh Node process or a fresh page.
import { readTensors } from "../models/tensors.mjs";
import { ENGINES, mapValues } from "./engines.mjs";

/** V8 optimises WebAssembly in the background, so the first few runs are slow for both engines. */
const MINIMUM_RUNS = 5;

/**
 * @typedef {object} Job
 * @property {keyof typeof ENGINES} engine
 * @property {string} folder The model's: a path in Node, a URL in a page.
 * @property {import("../models/tensors.mjs").StoredTensors} inputs
 * @property {number} threads
 * @property {number} seconds How long to keep running.
 */

/**
 * @typedef {object} Timing
 * @property {number} firstMs
 * @property {number[]} runsMs
 * @property {import("../models/tensors.mjs").Results} outputs Of the last run.
 */

/**
 * @param {Job} job
 * @returns {Promise<Timing>}
 */
export default async function measure({ engine, folder, inputs, threads, seconds }) {
  const feeds = await readTensors(folder, inputs);
  const start = performance.now();
  /** @type {import("./engines.mjs").LoadedModel} */
  const model = await ENGINES[engine](`${folder}/model.onnx`, threads);
  let results = await model.run(feeds);
  const firstMs = performance.now() - start;
  if (model.threads !== threads) throw new Error(`${engine} got ${model.threads} of ${threads} threads.`);

  const runsMs = [];
  const deadline = performance.now() + seconds * 1000;
  while (runsMs.length < MINIMUM_RUNS || performance.now() < deadline) {
    const before = performance.now();
    results = await model.run(feeds);
    runsMs.push(performance.now() - before);
  }
  await model.dispose();
  // As text, because JSON has no NaN and no BigInt.
  const outputs = mapValues(results, ({ dtype, shape, data }) => ({
    dtype,
    shape,
    data: Array.from(data, String),
  }));
  return { firstMs, runsMs, outputs };
}
