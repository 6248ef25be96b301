// What a model of the zoo must achieve.

/** @import { Case, Entry } from "./zoo.mjs" */

/**
 * The largest relative L2 error that passes. docs/models.md gives the reasons.
 * @param {Entry} entry
 * @param {Pick<Case, "quantizationError">} recorded
 */
export function errorBound({ arithmetic }, { quantizationError = 0 }) {
  const bounds = { float32: 1e-4, float16: 10 * 2 ** -11, int8: quantizationError };
  return bounds[arithmetic ?? "float32"];
}

/**
 * @param {Entry} entry
 * @param {number[]} bounds One for each case.
 * @param {import("./check.mjs").Findings} findings
 */
export function faultsOf({ full }, bounds, { errors, binary, stats, referenceOperators }) {
  const faults = [];
  for (const [index, error] of errors.entries()) {
    if (error === null || error > bounds[index]) {
      faults.push(`The error of case ${index} is ${error ?? "NaN"}; the bound is ${bounds[index]}.`);
    }
  }
  if (binary !== "lean" && !full) faults.push("It needs the full binary.");
  if (stats.steps.reference > 0) {
    faults.push(
      `${stats.steps.reference} steps are on reference kernels, among them [${referenceOperators.join(", ")}].`,
    );
  }
  return faults;
}
