// Driving the CMake presets.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ensureCMake, repositoryRoot, run, runToStderr, withLock } from "../setup/index.mjs";

export const WASM_PRESETS = ["wasm-simd", "wasm-relaxed"];

/** @param {string} preset */
export function buildFolder(preset) {
  return join(repositoryRoot, "build", preset);
}

/**
 * @param {string} preset
 * @param {{ tests?: boolean }} [options] `tests` defines the GoogleTest executable, and so fetches GoogleTest.
 */
export async function configure(preset, { tests = false } = {}) {
  const args = ["--preset", preset, ...(tests ? ["-DFIRECREST_TESTS=ON", "-DFIRECREST_TEST_FILES="] : [])];
  // Errors and set-up's progress go to stderr; stdout only repeats the preset.
  await inBuildFolder(preset, () => run("cmake", args, { stdio: ["ignore", "ignore", "inherit"] }));
}

/**
 * Builds a target of a preset that is configured.
 * @param {string} preset
 * @param {string} target
 */
export async function compile(preset, target) {
  await inBuildFolder(preset, () =>
    runToStderr("cmake", ["--build", "--preset", preset, "--target", target]),
  );
}

/** @param {string} preset */
export async function runGoogleTest(preset) {
  await configure(preset, { tests: true });
  await compile(preset, "firecrest_tests");
  await run("ctest", ["--preset", preset, "--parallel", String(availableParallelism())]);
}

/**
 * @param {string} preset
 * @param {() => Promise<void>} work
 */
async function inBuildFolder(preset, work) {
  await ensureCMake();
  // Two Ninjas in one folder corrupt its record of dependencies.
  await withLock(buildFolder(preset), work);
}
