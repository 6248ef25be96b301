// Measures a model on one backend.
import { load } from "firecrest";

/** @import { Feeds, LoadOptions, Source, StepProfile } from "firecrest" */
/** @typedef {Awaited<ReturnType<typeof timeModel>>} Timing */

/** Runs, and then profiles, are each repeated until either limit is reached. */
const MAX_REPEATS = 30;
const MAX_MILLISECONDS = 500;

/**
 * @param {Source} source
 * @param {Feeds} feeds
 * @param {LoadOptions & { signal: AbortSignal }} options
 */
export async function timeModel(source, feeds, options) {
  const { backend, signal } = options;
  if (backend === "webgpu" && !("gpu" in navigator)) {
    throw new Error(
      isSecureContext ? "This browser has no WebGPU." : "WebGPU needs a page on HTTPS or localhost.",
    );
  }
  const start = performance.now();
  const model = await load(source, options);
  const loading = performance.now() - start;
  try {
    const run = async () => {
      const before = performance.now();
      await model.run(feeds, { signal });
      return performance.now() - before;
    };
    const firstRun = await run();
    const runs = await repeat(run, signal);
    const profiles = await repeat(() => model.profile(feeds), signal);
    const { steps: places } = await model.stats();
    const { threads } = model;
    return {
      loading,
      firstRun,
      run: median(runs),
      runs: runs.length,
      threads,
      places,
      steps: meanOf(profiles),
    };
  } finally {
    model.dispose();
  }
}

/**
 * @template T
 * @param {() => Promise<T>} work
 * @param {AbortSignal} signal
 */
async function repeat(work, signal) {
  const end = performance.now() + MAX_MILLISECONDS;
  const results = [];
  do {
    results.push(await work());
    signal.throwIfAborted();
  } while (results.length < MAX_REPEATS && performance.now() < end);
  return results;
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * A mean, because many steps are shorter than a tick of the browser's clock, and their median is 0.
 * @param {StepProfile[][]} profiles
 */
function meanOf(profiles) {
  // A branch on a random number can give runs different steps.
  const alike = profiles.filter(({ length }) => length === profiles[0].length);
  return profiles[0].map((step, index) => ({
    ...step,
    milliseconds: alike.reduce((sum, profile) => sum + profile[index].milliseconds, 0) / alike.length,
  }));
}
