// What the entry points of dist/ have in common.
import { repositoryRoot } from "../setup/index.mjs";
import { buildFolder } from "./cmake.mjs";

/** Where tsc writes the declarations of all of js/. */
export const DECLARATIONS = buildFolder("declarations");

/** @type {import("esbuild").BuildOptions} */
export const BUNDLING = {
  absWorkingDir: repositoryRoot,
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
};

/**
 * Turns the imports that match into imports of another file of the package.
 * @param {RegExp} filter
 * @param {string} path
 * @returns {import("esbuild").Plugin}
 */
export function leaveTo(filter, path) {
  return { name: path, setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })) };
}
