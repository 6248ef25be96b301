// Emscripten: a recent one on PATH, else conda-forge's, else the official emsdk.
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCondaPrefix, findConda } from "./conda.mjs";
import { installOnce } from "./install.mjs";
import { findRecentProgram, outputOf, runToStderr } from "./programs.mjs";

const VERSION = "4.0.9";
const CLANG_VERSION = "21.1.8";
const BINARYEN_VERSION = "121";

/** Returns the folder that holds `emcc`, which then works with no environment variables. */
export async function ensureEmscripten() {
  const emcc = findRecentProgram("emcc", VERSION);
  if (emcc) return outputOf(join(dirname(emcc), "em-config"), ["EMSCRIPTEN_ROOT"]);
  // conda-forge has no Arm build.
  return findConda() && process.arch === "x64" ? installWithConda() : installWithEmsdk();
}

async function installWithConda() {
  // The package depends on binaryen 117, which lacks flags that emcc passes when it optimises.
  const binaryen = await installOnce(`binaryen-${BINARYEN_VERSION}`, (prefix) =>
    createCondaPrefix(prefix, [`binaryen=${BINARYEN_VERSION}`]),
  );
  const root = `lib/emscripten-${VERSION}`;
  const prefix = await installOnce(`emscripten-${VERSION}`, async (folder) => {
    await createCondaPrefix(folder, [`emscripten=${VERSION}`, `clang=${CLANG_VERSION}`]);
    appendFileSync(join(folder, root, ".emscripten"), `\nBINARYEN_ROOT = ${JSON.stringify(binaryen)}\n`);
  });
  return join(prefix, root);
}

async function installWithEmsdk() {
  const emsdk = await installOnce(`emsdk-${VERSION}`, async (folder) => {
    const repository = "https://github.com/emscripten-core/emsdk.git";
    await runToStderr("git", ["clone", "--depth=1", `--branch=${VERSION}`, repository, folder]);
    await runToStderr(join(folder, "emsdk"), ["install", VERSION]);
    await runToStderr(join(folder, "emsdk"), ["activate", VERSION]);
  });
  return join(emsdk, "upstream/emscripten");
}
