// What a model of the zoo must achieve.

/** @import { CachedModel, Entry } from "./zoo.mjs" */

/**
 * The largest relative L2 error that passes. docs/models.md gives the reasons.
 * @param {Entry} entry
 * @param {Pick<CachedModel, "quantizationError">} model
 */
export function errorBound({ arithmetic }, { quantizationError = 0 }) {
  const bounds = { float32: 1e-4, float16: 10 * 2 ** -11, int8: quantizationError };
  return bounds[arithmetic ?? "float32"];
}

/**
 * @param {Entry} entry
 * @param {number} bound
 * @param {import("./check.mjs").Findings} findings
 */
export function faultsOf({ full }, bound, { error, binary, stats, referenceOperators }) {
  const faults = [];
  if (error === null || error > bound) faults.push(`The error is ${error ?? "NaN"}; the bound is ${bound}.`);
  if (binary !== "lean" && !full) faults.push("It needs the full binary.");
  if (stats.steps.reference > 0) {
    faults.push(
      `${stats.steps.reference} steps are on reference kernels, among them [${referenceOperators.join(", ")}].`,
    );
  }
  return faults;
}
