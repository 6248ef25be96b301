// `npm run setup` gets everything for building, testing and linting ahead of time.
// `npm run setup -- NAME...` gets only those things and prints where they are, which is how CMake asks.

import { ensureChromium } from "./browsers.mjs";
import { ensureCcache, ensureCMake } from "./build_tools.mjs";
import { ensureClang } from "./clang.mjs";
import { ensureEmscripten } from "./emscripten.mjs";
import { cacheFolder } from "./folders.mjs";
import { ensureModernNode } from "./node.mjs";
import { ensurePackages } from "./packages.mjs";
import { runTool } from "./programs.mjs";
import { ensurePython } from "./python.mjs";
import { ensureSource, SOURCES } from "./sources.mjs";
import { ensureSoftwareVulkan } from "./vulkan.mjs";

/** @type {Record<string, () => unknown>} */
const THINGS = {
  cache: cacheFolder,
  packages: ensurePackages,
  cmake: ensureCMake,
  ccache: ensureCcache,
  emscripten: ensureEmscripten,
  ...Object.fromEntries(Object.keys(SOURCES).map((name) => [name, () => ensureSource(name)])),
  "modern-node": ensureModernNode,
  chromium: ensureChromium,
  vulkan: async () => (await ensureSoftwareVulkan()).VK_ICD_FILENAMES,
  linters: () => ensurePython("tools/lint/requirements.txt"),
};

/** Large, and needed by no test. */
const ON_REQUEST = { clang: ensureClang };

await runTool(async () => {
  /** @type {typeof THINGS} */
  const known = { ...THINGS, ...ON_REQUEST };
  const named = process.argv.slice(2);
  for (const name of named.length > 0 ? named : Object.keys(THINGS)) {
    const ensure = known[name];
    if (!ensure)
      throw new Error(`Set-up does not know "${name}"; it knows ${Object.keys(known).join(", ")}.`);
    const path = await ensure();
    if (path) console.log(path);
  }
});
