// A workload made ready to run: its model is in the cache, and its inputs are files that any host can read.
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readTensors } from "../models/tensors.mjs";
import { errorBound } from "../models/verdict.mjs";
import { CATALOG, ensureModel } from "../models/zoo.mjs";
import { repositoryRoot, sha256 } from "../setup/index.mjs";
import { channelsLast, firstInputs } from "./feeds.mjs";
import { mapValues } from "./records.mjs";
import { ensureTflite } from "./tflite.mjs";

/** @import { StoredDtype, StoredTensors, Tensors } from "../models/tensors.mjs" */
/** @import { Workload } from "./workloads.mjs" */

/**
 * @typedef {object} Subject
 * @property {string} model
 * @property {Workload} workload
 * @property {string} identity Changes whenever the model does.
 * @property {import("./engines.mjs").Source} source
 * @property {string} inputFolder
 * @property {StoredTensors} inputs
 * @property {number} maxDifference The zoo's bound on the relative L2 distance between two engines' outputs.
 */

/**
 * @param {string} model
 * @param {Workload} workload
 * @param {string} scratch A folder for the inputs.
 * @returns {Promise<Subject>}
 */
export async function prepareSubject(model, workload, scratch) {
  const ownFile = workload.file && join(repositoryRoot, workload.file);
  const { folder, cases } = ownFile ? { folder: dirname(ownFile), cases: [] } : await ensureModel(model);
  const file = ownFile ? basename(ownFile) : "model.onnx";
  return {
    model,
    workload,
    identity: ownFile ? sha256(readFileSync(ownFile)) : JSON.stringify(CATALOG[model]),
    source: { folder, file, externalData: readdirSync(folder).filter((name) => name === `${file}.data`) },
    ...storeInputs(await (workload.feeds ?? firstInputs)({ folder, cases }), scratch),
    maxDifference: errorBound(CATALOG[model] ?? {}, cases[0] ?? {}),
  };
}

/**
 * The same weights and inputs in the layout that suits LiteRT.js, so that it pays for no transpose.
 * @param {Subject} subject An image classifier.
 * @returns {Promise<Subject>}
 */
export async function asTflite(subject) {
  const { model, source, inputFolder, inputs } = subject;
  const path = await ensureTflite(model, join(source.folder, source.file), inputs);
  return {
    ...subject,
    source: { folder: dirname(path), file: basename(path), externalData: [] },
    ...storeInputs(mapValues(await readTensors(inputFolder, inputs), channelsLast), inputFolder),
  };
}

/**
 * @param {Tensors} feeds Of numbers.
 * @param {string} parent
 */
function storeInputs(feeds, parent) {
  const inputFolder = mkdtempSync(join(parent, "inputs-"));
  /** @type {StoredTensors} */
  const inputs = {};
  for (const [index, [name, { dtype, shape, data }]] of Object.entries(feeds).entries()) {
    const file = String(index);
    writeFileSync(join(inputFolder, file), /** @type {Uint8Array} */ (data));
    inputs[name] = { dtype: /** @type {StoredDtype} */ (dtype), shape: [...shape], file };
  }
  return { inputFolder, inputs };
}
