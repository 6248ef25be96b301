// Times one engine on one model. Runs in a fresh Node process or a fresh page.
import { readTensors } from "../models/tensors.mjs";
import { followingFeeds, tokensAfter } from "./decoding.mjs";
import { ENGINES } from "./engines.mjs";
import { pack } from "./packing.mjs";

/** @import { StoredTensors, Tensors } from "../models/tensors.mjs" */
/** @import { EngineName, LoadedModel, Source } from "./engines.mjs" */

/** V8 optimises WebAssembly in the background, so the first few runs are slow for every engine. */
const MINIMUM_RUNS = 5;

/** It has long finished by then, so a slow model gets by on fewer. */
const SLOW_MODEL = { milliseconds: 3000, minimumRuns: 2 };

/**
 * @typedef {object} Job
 * @property {EngineName} engine
 * @property {Source} source
 * @property {string} inputFolder A path in Node, a URL in a page.
 * @property {StoredTensors} inputs
 * @property {number} threads
 * @property {number} seconds How long to keep running.
 * @property {boolean} checksNextToken Also returns the logits of the step after, which depend on the new cache.
 */

/**
 * @typedef {object} Timing
 * @property {number} firstMs From the import to the first result.
 * @property {number} runMs The fastest warm run.
 * @property {number | undefined} peakBytes Resident. A page cannot tell.
 * @property {import("./packing.mjs").Packed} outputs Of a warm run.
 */

/**
 * @param {Job} job
 * @returns {Promise<Timing>}
 */
export default async function measure(job) {
  const { engine, source, threads } = job;
  const feeds = await readTensors(job.inputFolder, job.inputs);
  const start = performance.now();
  const model = await ENGINES[engine].load(source, threads);
  await model.run(feeds);
  const firstMs = performance.now() - start;
  if (model.threads !== threads) throw new Error(`It got ${model.threads} of ${threads} threads.`);

  const { runMs, outputs } = await measureWarm(model, feeds, job);
  const peakBytes = await peakResidentBytes();
  await model.dispose();
  return { firstMs, runMs, peakBytes, outputs: pack(outputs) };
}

/**
 * @param {LoadedModel} model
 * @param {Tensors} feeds
 * @param {Pick<Job, "seconds" | "checksNextToken">} job
 */
export async function measureWarm(model, feeds, { seconds, checksNextToken }) {
  const { run, reset } = model;
  const tokens = reset && tokensAfter({ run, reset }, feeds);
  let runMs = Number.POSITIVE_INFINITY;
  /** @type {import("../models/tensors.mjs").Results} */
  let outputs = {};
  const start = performance.now();
  for (let runs = 0; !isEnough(runs, performance.now() - start, seconds); runs++) {
    const timedFeeds = tokens ? (await tokens.next()).value : feeds;
    const before = performance.now();
    outputs = await run(timedFeeds);
    runMs = Math.min(runMs, performance.now() - before);
  }

  if (reset) {
    await reset();
    outputs = await run(feeds);
  }
  if (checksNextToken) {
    outputs = { ...outputs, "next logits": (await run(followingFeeds(feeds, outputs))).logits };
  }
  return { runMs, outputs };
}

/**
 * @param {number} runs
 * @param {number} elapsedMs
 * @param {number} seconds
 */
function isEnough(runs, elapsedMs, seconds) {
  const minimumRuns = elapsedMs < SLOW_MODEL.milliseconds ? MINIMUM_RUNS : SLOW_MODEL.minimumRuns;
  return runs >= minimumRuns && elapsedMs >= seconds * 1000;
}

async function peakResidentBytes() {
  if ("document" in globalThis) return undefined;
  if (process.platform !== "linux") return process.resourceUsage().maxRSS * 1024;
  // Linux starts maxRSS at the size of the parent, which may hold a decoder's outputs.
  const { readFile } = await import("node:fs/promises");
  return Number((await readFile("/proc/self/status", "utf8")).match(/^VmHWM:\s*(\d+) kB/m)?.[1]) * 1024;
}
