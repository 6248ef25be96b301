// Driving the CMake presets.
import { join } from "node:path";
import { ensureCMake, repositoryRoot, runToStderr, withLock } from "../setup/index.mjs";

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
  await cmake(preset, [
    "--log-level=WARNING",
    "--preset",
    preset,
    ...(tests ? ["-DFIRECREST_TESTS=ON"] : []),
  ]);
}

/**
 * Builds a target of a preset that is configured.
 * @param {string} preset
 * @param {string} target
 */
export async function compile(preset, target) {
  await cmake(preset, ["--build", "--preset", preset, "--target", target]);
}

/**
 * @param {string} preset
 * @param {string[]} args
 */
async function cmake(preset, args) {
  await ensureCMake();
  // Two Ninjas in one folder corrupt its record of dependencies.
  await withLock(buildFolder(preset), () => runToStderr("cmake", args));
}
