// What users download, against the budget in size_budget.json.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
  // No page fetches the folders, which hold types and the command line.
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => /\.(js|wasm)$/.test(file)) : [];
  if (!files.some((file) => file.endsWith(".wasm")) || !files.includes("index.js")) {
    throw new Error(`${folder} lacks its binaries or its JavaScript. Run \`npm run build\` first.`);
  }
  const rows = files.sort().map((name) => ({
    name,
    size: gzipSync(readFileSync(join(folder, name)), { level: 9 }).length / 1000,
    limit: name.endsWith(".wasm")
      ? budget[name.includes("full") ? "fullBinary" : "leanBinary"]
      : (budget[name] ?? budget.otherScript),
  }));
  for (const { name, size, limit } of rows) {
    console.log(`${size.toFixed(1).padStart(7)} KB gzipped of ${String(limit).padStart(4)} KB  ${name}`);
  }
  const over = rows.filter(({ size, limit }) => !(size <= limit)).map(({ name }) => name);
  if (over.length > 0)
    throw new Error(`Over the budget in tools/build/size_budget.json: ${over.join(", ")}.`);
}
