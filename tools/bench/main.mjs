// `npm run bench` compares firecrest with other runtimes. The report goes to stdout, progress to stderr.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, machine, tmpdir, type } from "node:os";
import { join } from "node:path";
import { build } from "../build/index.mjs";
import { ensurePackages, repositoryRoot, runTool } from "../setup/index.mjs";
import { compare } from "./comparisons.mjs";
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

/** @param {import("./options.mjs").Options} options */
async function reportComparisons(options) {
  await ensurePackages();
  if (options.build) await build();
  const scratch = mkdtempSync(join(tmpdir(), "firecrest-bench-"));
  const findings = await compare(options, scratch).finally(() => rmSync(scratch, { recursive: true }));
  const { markdown, failures } = report(findings);
  if (markdown) console.log(`${await describeConditions(findings)}\n\n${markdown}\n`);
  if (failures.length > 0) throw new Error(failures.join("\n"));
  if (!markdown) throw new Error("These flags select nothing to measure.");
}

await runTool(async () => {
  const options = readOptions();
  if (options.help) return console.log(USAGE);
  // On its own, so that a failure here neither stops the next part nor is hidden by one there.
  if (options.parts.some((part) => part !== "scaling")) await runTool(() => reportComparisons(options));
  if (options.parts.includes("scaling")) await reportScaling();
});
