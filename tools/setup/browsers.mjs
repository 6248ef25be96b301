// The browsers of the tests and the benchmark.
import { withLock } from "./install.mjs";
import { findProgram, isExecutable, runToStderr } from "./programs.mjs";

/** The flags that give Chromium WebGPU on a software adapter. */
export const SOFTWARE_WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/** Returns the path of $FIRECREST_CHROMIUM, else of a Chromium or Chrome on PATH. */
export async function ensureChromium() {
  const chosen = process.env.FIRECREST_CHROMIUM;
  if (chosen && !isExecutable(chosen))
    throw new Error(`FIRECREST_CHROMIUM is ${chosen}, which is not a program.`);
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  return chosen || ensureProgram(names, ["chromium"]);
}

/** @param {string[]} flags */
export async function launchChromium(flags = []) {
  // Only here, so that the build, which also uses set-up, does not load Playwright.
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: await ensureChromium(), args: ["--disable-quic", ...flags] });
}

export function ensureFirefox() {
  return ensureProgram(["firefox-esr", "firefox"], ["firefox-esr"]);
}

/** WebKitGTK has no headless mode, so its driver comes with a program that gives it a screen. */
export async function ensureWebKit() {
  return {
    driver: await ensureProgram(["WebKitWebDriver"], ["webkit2gtk-driver"]),
    withScreen: await ensureProgram(["xvfb-run"], ["xvfb", "xauth"]),
  };
}

/**
 * The path of the first of these programs on PATH. For root, apt installs it where there is none.
 * @param {string[]} names
 * @param {string[]} packages Debian's.
 */
async function ensureProgram(names, packages) {
  const find = () => findProgram(...names);
  const install = async () => {
    const apt = findProgram("apt-get");
    if (apt && process.getuid?.() === 0 && !find()) {
      const env = { DEBIAN_FRONTEND: "noninteractive" };
      await runToStderr(apt, ["update", "-qq"], { env });
      await runToStderr(apt, ["install", "-qq", "--no-install-recommends", ...packages], { env });
    }
    return find();
  };
  const program = find() ?? (await withLock("apt", install));
  if (program) return program;
  throw new Error(
    `${names[0]} is not on PATH. Install it (on Debian: sudo apt-get install ${packages.join(" ")}).`,
  );
}
