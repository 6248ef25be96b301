// A browser for the tests and the benchmark.
import { withLock } from "./install.mjs";
import { findProgram, isExecutable, runToStderr } from "./programs.mjs";

/** The flags that give it WebGPU on a software adapter. */
export const SOFTWARE_WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

const findChromium = () =>
  findProgram("chromium", "chromium-browser", "google-chrome", "google-chrome-stable");

/** Returns the path of $FIRECREST_CHROMIUM, else of a Chromium on PATH, which root installs with apt. */
export async function ensureChromium() {
  const chosen = process.env.FIRECREST_CHROMIUM;
  if (chosen && !isExecutable(chosen))
    throw new Error(`FIRECREST_CHROMIUM is ${chosen}, which is not a program.`);
  const chromium = chosen || findChromium() || (await withLock("chromium", installWithApt));
  if (chromium) return chromium;
  throw new Error(
    "Chromium is not on PATH. Install it (on Debian: sudo apt-get install chromium), " +
      "or set FIRECREST_CHROMIUM to the path of Chromium or Chrome.",
  );
}

async function installWithApt() {
  const apt = findProgram("apt-get");
  if (apt && process.getuid?.() === 0 && !findChromium()) {
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    await runToStderr(apt, ["update", "-qq"], { env });
    await runToStderr(apt, ["install", "-qq", "--no-install-recommends", "chromium"], { env });
  }
  return findChromium();
}
