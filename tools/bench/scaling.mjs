// Builds and runs scaling.cpp.
import { join } from "node:path";
import { buildFolder, compile, configure } from "../build/cmake.mjs";
import { run } from "../setup/index.mjs";

/** Prints the table, and rejects where a ratio is past its limit. */
export async function reportScaling() {
  await configure("native");
  await compile("native", "firecrest_scaling");
  console.log("### Optimising and planning, natively\n");
  await run(join(buildFolder("native"), "tools/bench/firecrest_scaling"), []);
}
