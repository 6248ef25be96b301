import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { FirecrestError, load } from "firecrest";
import { findDifference } from "./compare.mjs";
import { readDataSets } from "./data_sets.mjs";

/** @typedef {{ status: "passed" | "refused" | "differing" | "failed", detail?: string }} Outcome */

/** Ends a Loop that never does. */
const RUN_LIMIT_MILLISECONDS = 60_000;

/**
 * Runs every data set of a case, in order, on one loaded model.
 * @param {string} folder
 * @param {import("firecrest").LoadOptions} options
 * @param {string} file The model to load, where it is a conversion of the case's own.
 * @returns {Promise<Outcome>}
 */
export async function runCase(folder, options, file = join(folder, "model.onnx")) {
  /** @type {import("firecrest").Model | undefined} */
  let model;
  try {
    model = await load(file, options);
    const dataSets = readDataSets(folder);
    if (dataSets.length === 0) return { status: "failed", detail: "The case has no data set." };
    for (const [index, { inputs, outputs }] of dataSets.entries()) {
      const original = structuredClone(inputs);
      const results = await model.run(inputs, { signal: AbortSignal.timeout(RUN_LIMIT_MILLISECONDS) });
      if (!isDeepStrictEqual(inputs, original))
        return { status: "failed", detail: `Data set ${index} had its inputs changed.` };
      for (const [name, expected] of Object.entries(outputs)) {
        const difference = findDifference(results[name], expected);
        if (difference)
          return { status: "differing", detail: `In data set ${index}, "${name}" ${difference}.` };
      }
    }
    return { status: "passed" };
  } catch (error) {
    if (!(error instanceof FirecrestError)) return { status: "failed", detail: String(error) };
    const isRefusal = !model && error.code === "UNSUPPORTED_MODEL";
    const message = error.message.replace(`Cannot load ${file}: `, "");
    return { status: isRefusal ? "refused" : "failed", detail: `${error.code}: ${message}` };
  } finally {
    await model?.dispose();
  }
}
