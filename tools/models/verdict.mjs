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
 * The steps that run elsewhere than on the backend's own kernels.
 * @param {import("firecrest").Stats} stats
 * @param {"cpu" | "webgpu"} backend
 */
export const straySteps = ({ steps }, backend) => steps.reference + (backend === "cpu" ? 0 : steps.cpu);

/** The heading of their column in a report. */
export const STRAY_HEADINGS = { cpu: "Reference steps", webgpu: "Steps off the GPU" };

/**
 * @param {Entry} entry
 * @param {number[]} bounds One for each case.
 * @param {import("./check.mjs").Findings} findings
 * @param {"cpu" | "webgpu"} backend
 */
export function faultsOf(
  { full, partlyOnCpu },
  bounds,
  { errors, binary, stats, strayOperators },
  backend = "cpu",
) {
  const faults = [];
  for (const [index, error] of errors.entries()) {
    if (error === null || error > bounds[index]) {
      faults.push(`The error of case ${index} is ${error ?? "NaN"}; the bound is ${bounds[index]}.`);
    }
  }
  if (binary !== "lean" && !full) faults.push("It needs the full binary.");
  const strays = straySteps(stats, partlyOnCpu ? "cpu" : backend);
  if (strays > 0) {
    const place = backend === "cpu" ? "on reference kernels" : "off the GPU";
    faults.push(`${strays} steps are ${place}, among them [${strayOperators.join(", ")}].`);
  }
  return faults;
}
