// CMake, Ninja and ccache.
import { delimiter, dirname, join } from "node:path";
import { createCondaPrefix, findConda } from "./conda.mjs";
import { installOnce } from "./install.mjs";
import { findProgram, findRecentProgram } from "./programs.mjs";
import { ensurePython } from "./python.mjs";

const MINIMUM_CMAKE = "3.25";
const CCACHE_VERSION = "4.14";

/** Makes sure that `cmake`, `ctest` and `ninja` are on this process's PATH. */
export async function ensureCMake() {
  if (findRecentProgram("cmake", MINIMUM_CMAKE) && findProgram("ninja")) return;
  const python = await ensurePython("tools/setup/requirements.txt");
  process.env.PATH = dirname(python) + delimiter + process.env.PATH;
}

/** Returns the path of ccache, or nothing where it cannot be had: builds are then only slower. */
export async function ensureCcache() {
  const onPath = findProgram("ccache");
  if (onPath || !findConda()) return onPath;
  const prefix = await installOnce(`ccache-${CCACHE_VERSION}`, (folder) =>
    createCondaPrefix(folder, [`ccache=${CCACHE_VERSION}`]),
  );
  return join(prefix, "bin/ccache");
}
