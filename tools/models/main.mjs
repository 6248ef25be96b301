// `npm run zoo` checks firecrest against Python's onnxruntime on real models.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "../build/index.mjs";
import { runTool, runToStderr } from "../setup/index.mjs";
import { markdownTable, select } from "./command_line.mjs";
import { callInFreshNode } from "./fresh_node.mjs";
import { errorBound, faultsOf } from "./verdict.mjs";
import { CATALOG, ensureModel } from "./zoo.mjs";

/** @import { Findings, Job } from "./check.mjs" */
/** @import { CachedModel } from "./zoo.mjs" */

const USAGE = `Usage: npm run zoo -- [--no-build] [--fetch-only] [--small] [NAME...]

Gets the named models, or all, and compares firecrest with onnxruntime on each, as ONNX and as .crest.

  --no-build    Use dist/ as it is
  --fetch-only  Only get the models, and print their folders
  --small       Only the models that need no PyTorch, marked *

${Object.entries(CATALOG)
  .map(([name, { description, small }]) => `  ${`${name}${small ? " *" : ""}`.padEnd(22)}${description}`)
  .join("\n")}`;

/**
 * Each format meets both instruction sets and both numbers of threads, and so does each instruction set.
 * @type {Record<"onnx" | "crest", Pick<Job, "simd" | "threads">[]>}
 */
const CONFIGURATIONS = {
  onnx: [
    { simd: "baseline", threads: 1 },
    { simd: "relaxed", threads: 2 },
  ],
  crest: [
    { simd: "baseline", threads: 2 },
    { simd: "relaxed", threads: 1 },
  ],
};

const HEADINGS = [
  "Model",
  "Operators",
  "Error, ONNX",
  "Error, .crest",
  "Bound",
  "Binary",
  "Reference steps",
  "Result",
];

/**
 * @param {string} name
 * @param {CachedModel} model
 */
const boundsOf = (name, { cases }) => cases.map((recorded) => errorBound(CATALOG[name], recorded));

/**
 * @param {string} name
 * @param {string} format
 * @param {string} scratch The folder for converted files.
 */
async function fileOf(name, format, scratch) {
  const original = join((await ensureModel(name)).folder, "model.onnx");
  if (format === "onnx") return original;
  const converted = join(scratch, `${name}.${format}`);
  await runToStderr(process.execPath, ["dist/cli/main.mjs", "convert", original, "-o", converted, "--quiet"]);
  return converted;
}

/**
 * @param {string} name
 * @param {CachedModel} model
 * @param {keyof typeof CONFIGURATIONS} format
 * @returns {Promise<{ runs: Findings[], faults: string[] }>}
 */
async function checkFormat(name, model, format) {
  const scratch = mkdtempSync(join(tmpdir(), "firecrest-zoo-"));
  const runs = [];
  const faults = [];
  let where = `${format}`;
  try {
    /** @type {Job["files"]} */
    const files = {};
    for (const step of model.cases[0].steps) files[step.model] ??= await fileOf(step.model, format, scratch);
    for (const { simd, threads } of CONFIGURATIONS[format]) {
      where = `${format}, ${simd}, threads: ${threads}`;
      const job = { ...model, name, files, simd, threads };
      const findings = /** @type {Findings} */ (
        await callInFreshNode(new URL("check.mjs", import.meta.url), job)
      );
      runs.push(findings);
      const found = faultsOf(CATALOG[name], boundsOf(name, model), findings);
      faults.push(...found.map((fault) => `${name} (${where}): ${fault}`));
    }
  } catch (error) {
    faults.push(`${name} (${where}): ${/** @type {Error} */ (error).message}`);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return { runs, faults };
}

/** @param {string} name */
async function checkModel(name) {
  const model = await ensureModel(name);
  console.error(`Checking ${name}`);
  const formats = [await checkFormat(name, model, "onnx"), await checkFormat(name, model, "crest")];
  const runs = formats.flatMap((format) => format.runs);
  const faults = formats.flatMap((format) => format.faults);
  if (faults.length === 0) {
    for (const text of model.cases.flatMap((recorded) => recorded.text))
      console.error(`  Both decode: ${JSON.stringify(text)}`);
  }
  const bounds = boundsOf(name, model);
  const operators = runs[0]?.stats.operators;
  const row = [
    `\`${name}\``,
    operators ? `${operators.imported} → ${operators.optimized}` : "",
    ...formats.map(({ runs }) =>
      runs.length > 0
        ? Math.max(...runs.flatMap(({ errors }) => errors).map((error) => error ?? Number.NaN)).toExponential(
            1,
          )
        : "",
    ),
    [...new Set([Math.min(...bounds), Math.max(...bounds)])]
      .map((bound) => bound.toExponential(1))
      .join(" to "),
    [...new Set(runs.map(({ binary }) => binary))].join(", "),
    [...new Set(runs.map(({ stats }) => stats.steps.reference))].join(", "),
    faults.length > 0 ? "FAIL" : "pass",
  ];
  return { row, faults };
}

await runTool(async () => {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      "no-build": { type: "boolean" },
      "fetch-only": { type: "boolean" },
      small: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);
  const offered = Object.entries(CATALOG).filter(([, { small }]) => small || !flags.small);
  const names = select(flags.small ? "small model" : "model", Object.fromEntries(offered), positionals).map(
    ([name]) => name,
  );
  if (flags["fetch-only"]) {
    for (const name of names) console.log((await ensureModel(name)).folder);
    return;
  }
  if (!flags["no-build"]) await build();

  const rows = [];
  const failures = [];
  for (const name of names) {
    // A model that cannot be had fails the command, but does not hide the others' results.
    const { row, faults } = await checkModel(name).catch((error) => ({
      row: HEADINGS.map((heading) => ({ Model: `\`${name}\``, Result: "FAIL" })[heading] ?? ""),
      faults: [`${name}: ${error.message}`],
    }));
    rows.push(row);
    failures.push(...faults);
  }
  console.log(markdownTable(HEADINGS, rows));
  if (failures.length > 0) throw new Error(failures.join("\n"));
});
