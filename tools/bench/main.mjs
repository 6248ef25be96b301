// `npm run bench` compares firecrest with other runtimes. The report goes to stdout, progress to stderr.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, machine, tmpdir, type } from "node:os";
import { join } from "node:path";
import { build } from "../build/index.mjs";
import { ensurePackages, repositoryRoot, runTool } from "../setup/index.mjs";
import { compare } from "./comparisons.mjs";
import { reportOnGpu } from "./gpu_comparison.mjs";
import { describeHost, HOSTS } from "./hosts.mjs";
import { readOptions, USAGE } from "./options.mjs";
import { report } from "./report.mjs";
import { reportScaling } from "./scaling.mjs";

/** @param {string} name */
function versionOf(name) {
  return JSON.parse(readFileSync(join(repositoryRoot, "node_modules", name, "package.json"), "utf8")).version;
}

/** @param {import("./comparisons.mjs").Findings} findings */
async function describeConditions({ comparisons, growths }) {
  const hosts = new Set([...comparisons, ...growths].map(({ host }) => host));
  const software = await Promise.all([...hosts].map((host) => describeHost(HOSTS[host])));
  software.push(`ORT Web ${versionOf("onnxruntime-web")}`);
  if (comparisons.some(({ scores }) => scores.litert))
    software.push(`LiteRT.js ${versionOf("@litertjs/core")}`);
  return [
    `Hardware: ${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${type()} ${machine()}.`,
    `Software: ${software.join(", ")}.`,
    "A ratio is the rival's figure over firecrest's. A difference is the relative L2 distance of their outputs.",
  ].join("\n");
}

/**
 * @param {import("./options.mjs").Options} options
 * @param {string} scratch
 */
async function reportComparisons(options, scratch) {
  const findings = await compare(options, scratch);
  const { markdown, failures } = report(findings);
  if (markdown) console.log(`${await describeConditions(findings)}\n\n${markdown}\n`);
  if (failures.length > 0) throw new Error(failures.join("\n"));
  if (!markdown) throw new Error("These flags select nothing to measure.");
}

await runTool(async () => {
  const options = readOptions();
  if (options.help) return console.log(USAGE);
  const has = (/** @type {string[]} */ ...parts) => parts.some((part) => options.parts.includes(part));
  await ensurePackages();
  if (options.build && has("engines", "growth", "gpu")) await build();
  const scratch = mkdtempSync(join(tmpdir(), "firecrest-bench-"));
  // Each on its own, so that a failure neither stops the next part nor is hidden by one there.
  if (has("engines", "growth")) await runTool(() => reportComparisons(options, scratch));
  if (has("gpu")) await runTool(() => reportOnGpu(options, scratch));
  rmSync(scratch, { recursive: true });
  if (has("scaling")) await reportScaling();
});
