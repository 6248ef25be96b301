// The models of catalog.json, exported on first use and then kept in the cache.
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { cacheFolder, withLock } from "../setup/index.mjs";
import { runPython } from "./python.mjs";

/** @import { StoredTensors } from "./tensors.mjs" */

/**
 * @typedef {object} Case
 * @property {StoredTensors} inputs
 * @property {StoredTensors} outputs What Python's onnxruntime gives.
 */

/**
 * @typedef {object} CachedModel
 * @property {string} folder Holds model.onnx, any external data, and the cases' tensors.
 * @property {Case[]} cases One for each shape of the catalog's entry, in its order.
 */

/** @param {string | URL} file */
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

/** @type {Record<string, { description: string }>} */
export const CATALOG = readJson(new URL("catalog.json", import.meta.url));

/**
 * @param {string} name
 * @returns {CachedModel | undefined} Nothing if the model is missing or was made from another entry.
 */
function findCached(name) {
  const manifest = cacheFolder("models", name, "manifest.json");
  if (!existsSync(manifest)) return undefined;
  const { entry, cases } = readJson(manifest);
  return isDeepStrictEqual(entry, CATALOG[name]) ? { folder: cacheFolder("models", name), cases } : undefined;
}

/**
 * Returns a model of the catalog. Python is needed only if the cache lacks it.
 * @param {string} name
 * @returns {Promise<CachedModel>}
 */
export async function ensureModel(name) {
  const model = await withLock(`model-${name}`, async () => {
    if (!findCached(name)) await runPython("prepare.py", [cacheFolder("models"), name]);
    return findCached(name);
  });
  if (!model) throw new Error(`The export of ${name} left no model in ${cacheFolder("models")}.`);
  return model;
}
