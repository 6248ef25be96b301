// `npm run zoo` checks firecrest against Python's onnxruntime on real models.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "../build/index.mjs";
import { ensureSoftwareVulkan, runTool, runToStderr } from "../setup/index.mjs";
import { markdownTable, select } from "./command_line.mjs";
import { callInFreshNode } from "./fresh_node.mjs";
import { checkGradients, DIFFERENTIATED } from "./gradients.mjs";
import { errorBound, faultsOf, STRAY_HEADINGS, straySteps } from "./verdict.mjs";
import { CATALOG, ensureModel } from "./zoo.mjs";

/** @import { Findings, Job } from "./check.mjs" */
/** @import { CachedModel } from "./zoo.mjs" */

const USAGE = `Usage: npm run zoo -- [--no-build] [--fetch-only] [--small] [--gradients] [--gpu any|software] [NAME...]

Gets the named models, or all, and compares firecrest with onnxruntime on each, as ONNX and as .crest.

  --no-build    Use dist/ as it is
  --fetch-only  Only get the models, and print their folders
  --small       Only the models that need no PyTorch, marked *
  --gradients   Compares gradients with PyTorch's instead, for ${DIFFERENTIATED.join(" and ")}
  --gpu         Runs on WebGPU: on any adapter that the machine has, or on a software one

${Object.entries(CATALOG)
  .map(([name, { description, small }]) => `  ${`${name}${small ? " *" : ""}`.padEnd(22)}${description}`)
  .join("\n")}`;

/**
 * @typedef {object} Setting
 * @property {Job["backend"]} backend
 * @property {Partial<Record<"onnx" | "crest", Pick<Job, "simd" | "threads">[]>>} formats
 * @property {NodeJS.ProcessEnv} [env]
 */

/**
 * Each format meets both instruction sets and both numbers of threads, and so does each instruction set.
 * @type {Setting}
 */
const ON_CPU = {
  backend: "cpu",
  formats: {
    onnx: [
      { simd: "baseline", threads: 1 },
      { simd: "relaxed", threads: 2 },
    ],
    crest: [
      { simd: "baseline", threads: 2 },
      { simd: "relaxed", threads: 1 },
    ],
  },
};

/**
 * One configuration, since a software adapter is slow.
 * @param {string} adapter
 * @returns {Promise<Setting>}
 */
async function onGpu(adapter) {
  select("adapter", { any: true, software: true }, [adapter]);
  const env = adapter === "software" ? await ensureSoftwareVulkan() : undefined;
  return { backend: "webgpu", formats: { onnx: [{ simd: "relaxed", threads: 1 }] }, env };
}

/** @param {Setting} setting */
const headingsOf = ({ backend, formats }) => [
  ...["Model", "Operators"],
  ...Object.keys(formats).map((format) => `Error, ${format === "onnx" ? "ONNX" : ".crest"}`),
  ...["Bound", "Binary", STRAY_HEADINGS[backend], "Result"],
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
 * @param {keyof Setting["formats"]} format
 * @param {Setting} setting
 * @returns {Promise<{ runs: Findings[], faults: string[] }>}
 */
async function checkFormat(name, model, format, { backend, formats, env }) {
  const scratch = mkdtempSync(join(tmpdir(), "firecrest-zoo-"));
  const runs = [];
  const faults = [];
  let where = `${format}`;
  try {
    /** @type {Job["files"]} */
    const files = {};
    for (const step of model.cases[0].steps) files[step.model] ??= await fileOf(step.model, format, scratch);
    for (const { simd, threads } of formats[format] ?? []) {
      where = `${format}, ${simd}, threads: ${threads}`;
      const job = { ...model, name, files, backend, simd, threads };
      const findings = /** @type {Findings} */ (
        await callInFreshNode(new URL("check.mjs", import.meta.url), job, env)
      );
      runs.push(findings);
      const found = faultsOf(CATALOG[name], boundsOf(name, model), findings, backend);
      faults.push(...found.map((fault) => `${name} (${where}): ${fault}`));
    }
  } catch (error) {
    faults.push(`${name} (${where}): ${/** @type {Error} */ (error).message}`);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return { runs, faults };
}

/**
 * @param {string} name
 * @param {Setting} setting
 */
async function checkModel(name, setting) {
  const model = await ensureModel(name);
  console.error(`Checking ${name}`);
  const formats = [];
  for (const format of /** @type {(keyof Setting["formats"])[]} */ (Object.keys(setting.formats)))
    formats.push(await checkFormat(name, model, format, setting));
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
    [...new Set(runs.map(({ stats }) => straySteps(stats, setting.backend)))].join(", "),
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
      gradients: { type: "boolean" },
      gpu: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);
  if (flags.gradients && flags.small)
    throw new Error("--gradients needs PyTorch, so it cannot go with --small.");
  const offered = Object.entries(CATALOG).filter(([name, { small }]) =>
    flags.gradients ? DIFFERENTIATED.includes(name) : small || !flags.small,
  );
  const noun = flags.gradients ? "model with a gradient check" : flags.small ? "small model" : "model";
  const names = select(noun, Object.fromEntries(offered), positionals).map(([name]) => name);
  if (flags["fetch-only"]) {
    for (const name of names) console.log((await ensureModel(name)).folder);
    return;
  }
  if (!flags["no-build"]) await build();

  const setting = flags.gpu === undefined ? ON_CPU : await onGpu(flags.gpu);
  if (flags.gradients) return checkGradients(names, setting);
  const headings = headingsOf(setting);
  const rows = [];
  const failures = [];
  for (const name of names) {
    // A model that cannot be had fails the command, but does not hide the others' results.
    const { row, faults } = await checkModel(name, setting).catch((error) => ({
      row: headings.map((heading) => ({ Model: `\`${name}\``, Result: "FAIL" })[heading] ?? ""),
      faults: [`${name}: ${error.message}`],
    }));
    rows.push(row);
    failures.push(...faults);
  }
  console.log(markdownTable(headings, rows));
  if (failures.length > 0) throw new Error(failures.join("\n"));
});
