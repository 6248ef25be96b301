// What users download, against the budget in size_budget.json.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { repositoryRoot } from "../setup/index.mjs";

/**
 * Prints the gzipped sizes of a built package, and throws if one is over its budget.
 * @param {string} folder
 */
export function checkSize(folder = join(repositoryRoot, "dist")) {
  const budget = JSON.parse(
    readFileSync(new URL("size_budget.json", import.meta.url), "utf8"),
  ).gzippedKilobytes;
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).sort() : [];
  // No page fetches the command line.
  const files = paths.filter((path) => !path.startsWith(`cli${sep}`));
  const binaries = files.filter((file) => file.endsWith(".wasm"));
  const isChunk = (/** @type {string} */ file) => file === "webgpu.js";
  const scripts = files.filter((file) => /\.m?js$/.test(file) && !isChunk(file));
  if (binaries.length === 0 || scripts.length === 0) {
    throw new Error(`${folder} lacks its binaries or its JavaScript. Run \`npm run build\` first.`);
  }

  /** @param {string} file */
  const kilobytesOf = (file) => gzipSync(readFileSync(join(folder, file)), { level: 9 }).length / 1000;
  const rows = [
    // A user downloads the binaries of only one instruction set.
    ...binaries.map((file) => ({
      name: file,
      size: kilobytesOf(file),
      limit: file.includes("full") ? budget.fullBinary : budget.leanBinary,
    })),
    {
      name: `JavaScript (${scripts.join(", ")})`,
      size: scripts.reduce((sum, file) => sum + kilobytesOf(file), 0),
      limit: budget.allJavaScript,
    },
    ...files
      .filter(isChunk)
      .map((file) => ({ name: file, size: kilobytesOf(file), limit: budget.webGpuChunk })),
  ];
  for (const { name, size, limit } of rows) {
    console.log(`${size.toFixed(1).padStart(7)} KB gzipped of ${String(limit).padStart(4)} KB  ${name}`);
  }
  const over = rows.filter(({ size, limit }) => !(size <= limit)).map(({ name }) => name);
  if (over.length > 0)
    throw new Error(`Over the budget in tools/build/size_budget.json: ${over.join(", ")}.`);
}
