// Checks one model, in one configuration, against its stored cases.
import { join } from "node:path";
import { load } from "firecrest";
import { readTensors, relativeError } from "./tensors.mjs";

const MAX_RELATIVE_ERROR = 1e-4;

/** @typedef {{ simd: "baseline" | "relaxed", threads: number }} Configuration */
/** @typedef {{ error: string, operators: string, steps: string, faults: string[] }} Verdict */

/**
 * @param {import("./zoo.mjs").CachedModel & Configuration} job
 * @returns {Promise<Verdict>}
 */
export default async function check({ folder, cases, simd, threads }) {
  const model = await load(join(folder, "model.onnx"), { backend: "cpu", simd, threads });
  let error = 0;
  // The first case runs again at the end, in memory that was bound to other shapes meanwhile.
  for (const { inputs, outputs } of [...cases, ...cases.slice(0, 1)]) {
    const results = await model.run(await readTensors(folder, inputs));
    error = Math.max(error, relativeError(results, await readTensors(folder, outputs)));
  }
  const { operators, steps } = await model.stats();

  const faults = [];
  if (!(error <= MAX_RELATIVE_ERROR)) faults.push(`error above ${MAX_RELATIVE_ERROR.toExponential()}`);
  if (model.threads !== threads) faults.push(`got ${model.threads} of ${threads} threads`);
  if (steps.reference !== 0) faults.push(`${steps.reference} steps on reference kernels`);
  await model.dispose();
  return {
    error: error.toExponential(1),
    operators: `${operators.imported} → ${operators.optimized}`,
    steps: String(steps.cpu),
    faults,
  };
}
