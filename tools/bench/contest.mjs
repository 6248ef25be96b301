// Several engines on one subject, in one host, on one number of threads.
import { relativeError } from "../models/tensors.mjs";
import { isCacheOutput } from "./decoding.mjs";
import { ENGINES } from "./engines.mjs";
import { unpack } from "./packing.mjs";
import { filterNames } from "./records.mjs";
import { asTflite } from "./subject.mjs";

/** @import { Results } from "../models/tensors.mjs" */
/** @import { EngineName } from "./engines.mjs" */
/** @import { Timing } from "./measure.mjs" */
/** @import { Subject } from "./subject.mjs" */

/**
 * @typedef {object} Score One engine's best of all rounds: noise only ever adds.
 * @property {number} runMs
 * @property {number} firstMs
 * @property {number} [peakBytes]
 * @property {number} [downloadBytes]
 * @property {number} [difference] The largest, from the outputs of the engine that it is checked against.
 */

/**
 * @typedef {object} Outcome
 * @property {Partial<Record<EngineName, Score>>} scores None for an engine that could not run.
 * @property {string[]} faults
 */

/**
 * @typedef {object} Rules
 * @property {EngineName[]} engines
 * @property {number} threads
 * @property {number} rounds
 * @property {number} seconds
 */

/** @type {Partial<Record<EngineName, EngineName>>} */
const CHECKED_AGAINST = { firecrest: "ort", baseline: "ort", stateful: "ort", litert: "firecrest" };

/**
 * The engines take turns, so that a busy spell of the machine slows them all.
 * @param {import("./hosts.mjs").Host} host
 * @param {Subject} subject
 * @param {Rules} rules
 * @returns {Promise<Outcome>}
 */
export async function holdContest(host, subject, rules) {
  /** @type {Outcome["scores"]} */
  const scores = {};
  /** @type {Map<EngineName, string>} */
  const errors = new Map();
  for (let round = 0; round < rules.rounds; round++) {
    /** @type {Map<EngineName, Results>} */
    const outputs = new Map();
    for (const engine of inCheckingOrder(rules.engines).filter((name) => !errors.has(name))) {
      try {
        const { results, ...score } = await takeTurn(host, subject, engine, rules);
        outputs.set(engine, results);
        scores[engine] = best(scores[engine], { ...score, difference: differenceOf(engine, outputs) });
      } catch (error) {
        delete scores[engine];
        errors.set(engine, error instanceof Error ? error.message : String(error));
      }
    }
  }
  const faults = rules.engines.flatMap((engine) => {
    const { title } = ENGINES[engine];
    if (errors.has(engine)) return `${title} failed: ${errors.get(engine)}`;
    const difference = scores[engine]?.difference;
    if (difference === undefined || difference <= subject.maxDifference) return [];
    const [got, bound] = [difference, subject.maxDifference].map((value) => value.toExponential(1));
    return `The outputs of ${title} differ by ${got}; the bound is ${bound}.`;
  });
  return { scores, faults };
}

/**
 * Each engine comes after the one that it is checked against.
 * @param {EngineName[]} engines
 */
function inCheckingOrder(engines) {
  return /** @type {EngineName[]} */ (["ort", ...Object.keys(CHECKED_AGAINST)]).filter((engine) =>
    engines.includes(engine),
  );
}

/**
 * @param {import("./hosts.mjs").Host} host
 * @param {Subject} subject
 * @param {EngineName} engine
 * @param {Rules} rules
 */
async function takeTurn(host, subject, engine, { engines, threads, seconds }) {
  const { source, inputFolder, inputs } = engine === "litert" ? await asTflite(subject) : subject;
  const { result, downloadBytes } = await host.call(
    "measure.mjs",
    (locate) =>
      /** @satisfies {import("./measure.mjs").Job} */ ({
        engine,
        source: { ...source, folder: locate(source.folder) },
        inputFolder: locate(inputFolder),
        inputs,
        threads,
        seconds,
        checksNextToken: engines.includes("stateful"),
      }),
  );
  const { outputs, ...timing } = /** @type {Timing} */ (result);
  return { ...timing, downloadBytes, results: unpack(outputs) };
}

/**
 * @param {EngineName} engine
 * @param {Map<EngineName, Results>} outputs
 */
function differenceOf(engine, outputs) {
  const reference = CHECKED_AGAINST[engine];
  const [actual, expected] = [outputs.get(engine), reference && outputs.get(reference)];
  if (!actual || !expected) return undefined;
  const isReturned = (/** @type {string} */ name) => engine !== "stateful" || !isCacheOutput(name);
  return relativeError(actual, filterNames(expected, isReturned));
}

/**
 * @param {Score | undefined} earlier
 * @param {Score} latest
 * @returns {Score}
 */
function best(earlier, latest) {
  if (!earlier) return latest;
  /** @type {(key: keyof Score, choose: (...values: number[]) => number) => number | undefined} */
  const pick = (key, choose) => {
    const values = [earlier[key], latest[key]].filter((value) => value !== undefined);
    return values.length > 0 ? choose(...values) : undefined;
  };
  return {
    runMs: Math.min(earlier.runMs, latest.runMs),
    firstMs: Math.min(earlier.firstMs, latest.firstMs),
    peakBytes: pick("peakBytes", Math.min),
    downloadBytes: pick("downloadBytes", Math.min),
    difference: pick("difference", Math.max),
  };
}
