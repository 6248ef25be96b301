// Finds folders of cases. ONNX's node tests stay out of the repository.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { installOnce, repositoryRoot, run, sha256 } from "../setup/index.mjs";

const DEFAULT_ARCHIVE = resolve(repositoryRoot, "../shared/data/onnx-1.21.0-node-tests.tar.xz");

/** The folder of the suite's cases, or undefined where this machine has none. */
export async function findSuite() {
  const chosen = process.env.FIRECREST_ONNX_TESTS;
  if (chosen && !existsSync(chosen))
    throw new Error(`FIRECREST_ONNX_TESTS is ${chosen}, which does not exist.`);
  const path = resolve(chosen || DEFAULT_ARCHIVE);
  return existsSync(path) ? openCases(path) : undefined;
}

/**
 * The folder that holds the cases. An archive is extracted into the cache.
 * @param {string} path
 */
export async function openCases(path) {
  if (statSync(path).isDirectory()) return path;

  const extracted = await installOnce(`onnx-tests-${sha256(readFileSync(path)).slice(0, 16)}`, (folder) => {
    mkdirSync(folder);
    return run("tar", ["-xf", path, "-C", folder]);
  });
  return existsSync(join(extracted, "node")) ? join(extracted, "node") : extracted;
}

/** @param {string} folder */
export function listCases(folder) {
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "model.onnx")))
    .sort();
}
