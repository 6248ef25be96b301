// `npm run zoo -- --gradients` checks backward graphs against PyTorch's autograd.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { markdownTable } from "./command_line.mjs";
import { callInFreshNode } from "./fresh_node.mjs";
import { errorBound, STRAY_HEADINGS, straySteps } from "./verdict.mjs";
import { CATALOG, ensureModel } from "./zoo.mjs";

/** @import { GradientFindings } from "./check_gradients.mjs" */

/** The models that autograd.py can build again in PyTorch. */
export const DIFFERENTIATED = ["resnet18", "minilm-eager"];

/**
 * @param {string} name
 * @param {{ backend: "cpu" | "webgpu", env?: NodeJS.ProcessEnv }} setting
 */
async function checkModel(name, { backend, env }) {
  const model = await ensureModel(name);
  console.error(`Checking the gradients of ${name}`);
  const scratch = mkdtempSync(join(tmpdir(), "firecrest-gradients-"));
  try {
    const { errors, stats } = /** @type {GradientFindings} */ (
      await callInFreshNode(
        new URL("check_gradients.mjs", import.meta.url),
        { ...model, scratch, backend },
        env,
      )
    );
    const bound = errorBound(CATALOG[name], model.cases[0]);
    const results = errors
      .map(({ gradient, error }) => ({ gradient, error: error ?? Infinity }))
      .sort((a, b) => a.error - b.error);
    const faults = results
      .filter(({ error }) => error > bound)
      .map(({ gradient, error }) => `${name}: ${gradient} is off by ${error}; the bound is ${bound}.`);
    const stray = straySteps(stats, backend);
    if (backend === "cpu" && stray > 0) faults.push(`${name}: ${stray} steps run on reference kernels.`);
    const [median, worst] = [results[results.length >> 1], results[results.length - 1]];
    const figures = [median.error, worst.error, bound].map((figure) => figure.toExponential(1));
    const row = [`\`${name}\``, `${results.length / model.cases.length}`, ...figures, `${stray}`];
    return { row: [...row, faults.length > 0 ? "FAIL" : "pass"], faults };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/**
 * Prints a table, and throws if a model fails.
 * @param {string[]} names
 * @param {Parameters<typeof checkModel>[1]} setting
 */
export async function checkGradients(names, setting) {
  const results = [];
  for (const name of names) results.push(await checkModel(name, setting));
  const stray = STRAY_HEADINGS[setting.backend];
  const headings = ["Model", "Gradients", "Median error", "Largest error", "Bound", stray, "Result"];
  console.log(
    markdownTable(
      headings,
      results.map(({ row }) => row),
    ),
  );
  const faults = results.flatMap((result) => result.faults);
  if (faults.length > 0) throw new Error(faults.join("\n"));
}
