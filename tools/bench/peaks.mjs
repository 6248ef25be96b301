// Builds probe.c, and runs it in a host.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureEmscripten } from "../setup/emscripten.mjs";
import { installOnce, repositoryRoot, runToStderr, sha256 } from "../setup/index.mjs";

/** @import { Peaks } from "./probe.mjs" */

const SOURCE = join(repositoryRoot, "tools/bench/probe.c");
const FLAGS = ["-O3", "-msimd128", "-mrelaxed-simd", "--no-entry", "-sSTANDALONE_WASM"];

async function buildProbe() {
  const key = sha256(FLAGS.join() + readFileSync(SOURCE, "utf8")).slice(0, 16);
  const built = await installOnce(`bench/probe-${key}`, async (folder) => {
    mkdirSync(folder);
    const emcc = join(await ensureEmscripten(), "emcc");
    await runToStderr(emcc, [...FLAGS, SOURCE, "-o", join(folder, "probe.wasm")]);
  });
  return readFileSync(join(built, "probe.wasm"));
}

/**
 * @param {import("./hosts.mjs").Host} host
 * @param {Peaks} [earlier] Counts where it was higher, since a busy machine only ever lowers a peak.
 * @returns {Promise<Peaks>}
 */
export async function measurePeaks(host, earlier) {
  const binary = [...(await buildProbe())];
  const peaks = /** @type {Peaks} */ ((await host.call("probe.mjs", () => ({ binary }))).result);
  return {
    multiplyAddsPerSecond: Math.max(peaks.multiplyAddsPerSecond, earlier?.multiplyAddsPerSecond ?? 0),
    bytesPerSecond: Math.max(peaks.bytesPerSecond, earlier?.bytesPerSecond ?? 0),
  };
}
