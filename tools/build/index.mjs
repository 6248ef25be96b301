import { ensurePackages } from "../setup/index.mjs";
import { compile, configure, WASM_PRESETS } from "./cmake.mjs";

/** Makes dist/, the content of the npm package, and fetches whatever that needs. */
export async function build() {
  await ensurePackages();
  for (const preset of WASM_PRESETS) {
    await configure(preset);
    await compile(preset, "all");
  }
  // Imported this late because it uses packages that a fresh clone has only just installed.
  const { writePackage } = await import("./package.mjs");
  await writePackage();
}
