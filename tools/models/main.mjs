// `npm run models` checks firecrest against Python's onnxruntime on real models.
import { parseArgs } from "node:util";
import { build } from "../build/index.mjs";
import { runTool } from "../setup/index.mjs";
import { markdownTable, select } from "./command_line.mjs";
import { callInFreshNode } from "./fresh_node.mjs";
import { CATALOG, ensureModel } from "./zoo.mjs";

/** @import { Configuration, Verdict } from "./check.mjs" */

const USAGE = `Usage: npm run models -- [--no-build] [--fetch-only] [NAME...]

Gets the named models, or all, and checks them in both instruction sets on 1 and 2 threads.

  --no-build    Use dist/ as it is
  --fetch-only  Only get the models, and print their folders

${Object.entries(CATALOG)
  .map(([name, { description }]) => `  ${name.padEnd(22)}${description}`)
  .join("\n")}`;

/** @type {Configuration[]} */
const CONFIGURATIONS = [
  { simd: "baseline", threads: 1 },
  { simd: "baseline", threads: 2 },
  { simd: "relaxed", threads: 1 },
  { simd: "relaxed", threads: 2 },
];

/**
 * @param {import("./zoo.mjs").CachedModel} model
 * @param {Configuration} configuration
 * @returns {Promise<Verdict>}
 */
async function verdictOf(model, configuration) {
  try {
    const check = new URL("check.mjs", import.meta.url);
    return /** @type {Verdict} */ (await callInFreshNode(check, { ...model, ...configuration }));
  } catch (error) {
    return { error: "", operators: "", steps: "", faults: [/** @type {Error} */ (error).message] };
  }
}

/** @param {string[]} names */
async function checkModels(names) {
  const rows = [];
  const failures = [];
  for (const name of names) {
    const model = await ensureModel(name);
    console.error(`Checking ${name}`);
    for (const { simd, threads } of CONFIGURATIONS) {
      const { error, operators, steps, faults } = await verdictOf(model, { simd, threads });
      rows.push([name, simd, String(threads), operators, steps, error, faults.length > 0 ? "FAIL" : "pass"]);
      if (faults.length > 0) failures.push(`${name} (${simd}, threads: ${threads}): ${faults.join("; ")}`);
    }
  }
  const headings = ["Model", "SIMD", "Threads", "Operators", "CPU steps", "Relative L2 error", "Result"];
  console.log(markdownTable(headings, rows));
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

await runTool(async () => {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      "no-build": { type: "boolean" },
      "fetch-only": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);
  const names = select("model", CATALOG, positionals).map(([name]) => name);
  if (flags["fetch-only"]) {
    for (const name of names) console.log((await ensureModel(name)).folder);
    return;
  }
  if (!flags["no-build"]) await build();
  await checkModels(names);
});
