// The models of catalog.json, exported on first use and then kept in the cache.
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { cacheFolder, withLock } from "../setup/index.mjs";
import { runPython } from "./python.mjs";

/** @import { StoredTensors } from "./tensors.mjs" */

/**
 * @typedef {object} Entry
 * @property {string} description
 * @property {string} recipe The Python function that makes the model of `source` and `options`.
 * @property {string} source
 * @property {object} options
 * @property {{ kind: string, cases: unknown[][] }} inputs A function of cases.py, and its arguments for each case.
 * @property {string} [base] The model that this one is made of, or that runs before it.
 * @property {"float16" | "int8"} [arithmetic] By default float32.
 * @property {boolean} [small] Needs no PyTorch, and is checked by `npm test`.
 * @property {boolean} [full] May use the full binary.
 * @property {boolean} [partlyOnCpu] On WebGPU, may have steps on the CPU.
 */

/**
 * @typedef {object} Case Runs that follow one another; recording.py explains the fields.
 * @property {{ model: string, inputs: StoredTensors, outputs: StoredTensors }[]} steps With onnxruntime's outputs.
 * @property {Record<string, string>} carry
 * @property {boolean} greedy
 * @property {string[]} text What a greedy case decodes.
 * @property {number} [quantizationError] How far onnxruntime's outputs are from those of the float base.
 */

/**
 * @typedef {object} CachedModel
 * @property {string} folder Holds model.onnx, any external data, and the cases' tensors.
 * @property {Case[]} cases In the order of the catalog's entry.
 */

/** @param {string | URL} file */
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

/** @type {Record<string, Entry>} */
export const CATALOG = readJson(new URL("catalog.json", import.meta.url));

/** @param {Entry} entry */
const whatIsCached = ({ recipe, source, options, inputs, base }) => [recipe, source, options, inputs, base];

/**
 * @param {string} name
 * @returns {CachedModel | undefined} Nothing if the model is missing or was made from another entry.
 */
function findCached(name) {
  const manifest = cacheFolder("models", name, "manifest.json");
  if (!existsSync(manifest)) return undefined;
  const { entry, cases } = readJson(manifest);
  const isCurrent = isDeepStrictEqual(whatIsCached(entry), whatIsCached(CATALOG[name]));
  return isCurrent ? { folder: cacheFolder("models", name), cases } : undefined;
}

/**
 * Returns a model of the catalog. Python is needed only if the cache lacks it.
 * @param {string} name
 * @returns {Promise<CachedModel>}
 */
export async function ensureModel(name) {
  const { base, small } = CATALOG[name];
  if (base) await ensureModel(base);
  const model = await withLock(`model-${name}`, async () => {
    if (!findCached(name)) await runPython("prepare.py", [cacheFolder("models"), name], { light: small });
    return findCached(name);
  });
  if (!model) throw new Error(`The export of ${name} left no model in ${cacheFolder("models")}.`);
  return model;
}
