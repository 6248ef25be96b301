// Checks that dependencies point one way, as the table of folders in docs/architecture.md says.
import { readFileSync } from "node:fs";
import { extname, join, posix } from "node:path";
import { CPP } from "./files.mjs";

/**
 * A folder may use itself, the layers that it is `above` with all that those are above, and what it `uses`.
 * Unlike a layer, the latter is a folder, file or library that is not passed on to the folders above.
 * @typedef {{ above?: string[], uses?: string[] }} Layer
 */

const EMSCRIPTEN = ["emscripten", "emscripten.h"];
const PUBLIC_API = ["js/index.js"];
/** Small modules that reach no engine, so that an entry point can have a copy. */
const JS_HELPERS = [
  "describe",
  "dtypes",
  "environment",
  "errors",
  "host_gpu",
  "option_rules",
  "tensor_checks",
].map((name) => `js/${name}.js`);
const GPU_INTERFACES = [
  "engine/accelerator",
  "engine/core_gpu",
  "dtypes",
  "errors",
  "public_types",
  "tensor",
].map((name) => `js/${name}.js`);

/** @type {Record<string, Layer>} */
const LAYERS = {
  "core/base": {},
  "core/shape": { above: ["core/base"] },
  "core/graph": { above: ["core/shape"] },
  "core/kernels": { above: ["core/base"] },
  "core/ops": { above: ["core/graph", "core/kernels"] },
  "core/passes": { above: ["core/ops"] },
  "core/gradients": { above: ["core/passes"] },
  "core/plan": { above: ["core/ops"] },
  "core/onnx": { above: ["core/ops"] },
  "core/format": { above: ["core/onnx", "core/passes"] },
  "core/runtime": { above: ["core/onnx", "core/passes", "core/plan"] },
  "core/cpu": { above: ["core/runtime"], uses: ["xnnpack", "xnnpack.h", "pthreadpool.h"] },
  "core/gpu": { above: ["core/runtime"] },
  wasm: { above: ["core/cpu", "core/format", "core/gpu", "core/gradients"], uses: EMSCRIPTEN },
  js: { uses: ["firecrest:glue"] },
  "js/graph": { above: ["js"], uses: ["firecrest:glue"] },
  "js/image": { uses: [...PUBLIC_API, ...JS_HELPERS] },
  "js/ort": { uses: [...PUBLIC_API, ...JS_HELPERS] },
  webgpu: { uses: GPU_INTERFACES },
  demo: { uses: ["firecrest"] },
  tools: { above: ["core/cpu", "core/format", "demo"], uses: ["firecrest", ...EMSCRIPTEN] },
};

/** Any other library, such as the standard one, is free to all. */
const RESERVED = Object.values(LAYERS).flatMap(({ uses }) => uses ?? []);
const SOURCE_FOLDERS = ["core", ...Object.keys(LAYERS)];

const INCLUDE = /^[ \t]*#\s*include\s*["<]([^">]+)[">]/gm;
// Statements, `import()` and the imports of types in JSDoc.
const IMPORT = /(?:\b(?:import|export)\s[^"';()]*?\bfrom\s*|\bimport\s*\(?\s*)["']([^"'\n]+)["']/g;

/**
 * Throws if any of the files uses what its folder may not.
 * @param {string} root
 * @param {string[]} files Relative to the root. Those outside the source folders, such as tests, may use anything.
 */
export function checkLayers(root, files) {
  const faults = files
    .filter((file) => isWithinAny(file, SOURCE_FOLDERS))
    .flatMap((file) => findFaults(file, readFileSync(join(root, file), "utf8")));
  if (faults.length > 0)
    throw new Error(`These go against the table of folders in docs/architecture.md:\n${faults.join("\n")}`);
}

/**
 * @param {string} file
 * @param {string} text
 */
function findFaults(file, text) {
  const layer = layerOf(file);
  if (!layer) return [`${file}: its folder has no row in tools/lint/layers.mjs`];
  return [...text.matchAll(CPP.includes(extname(file)) ? INCLUDE : IMPORT)].flatMap((match) => {
    const isRelative = match[1].startsWith(".");
    const target = isRelative ? posix.join(posix.dirname(file), match[1]) : match[1];
    const isRuled = isRelative || isWithinAny(target, [...SOURCE_FOLDERS, "tests", ...RESERVED]);
    // The npm package that shares its name with a folder.
    if (!isRuled || match[1] === "webgpu" || mayUse(layer, target)) return [];
    const line = text.slice(0, match.index).split("\n").length;
    return [`${file}:${line}: ${layer} may not use ${target}`];
  });
}

/**
 * @param {string} layer
 * @param {string} target
 */
function mayUse(layer, target) {
  return isWithinAny(target, LAYERS[layer].uses ?? []) || reaches(layer, layerOf(target));
}

/**
 * @param {string} layer
 * @param {string | undefined} other
 * @returns {boolean}
 */
function reaches(layer, other) {
  return layer === other || (LAYERS[layer].above ?? []).some((lower) => reaches(lower, other));
}

/**
 * The innermost layer, since the table has a folder before those in it.
 * @param {string} path
 */
function layerOf(path) {
  return Object.keys(LAYERS).findLast((folder) => isWithinAny(path, [folder]));
}

/**
 * @param {string} path
 * @param {string[]} places Folders or files.
 */
function isWithinAny(path, places) {
  return places.some((place) => path === place || path.startsWith(`${place}/`));
}
