// `npm run bench` compares firecrest with ONNX Runtime Web. The report goes to stdout, progress to stderr.
import { readFileSync } from "node:fs";
import { availableParallelism, cpus, machine, type } from "node:os";
import { join } from "node:path";
import { build } from "../build/index.mjs";
import { ensureModel } from "../models/zoo.mjs";
import { ensurePackages, repositoryRoot, runTool } from "../setup/index.mjs";
import { describeHost } from "./hosts.mjs";
import { readOptions, USAGE } from "./options.mjs";
import { report } from "./report.mjs";
import { reportScaling } from "./scaling.mjs";

/** @typedef {ReturnType<typeof readOptions>} Options */

/**
 * The engines take turns, so that a busy spell of the machine slows both.
 * @param {import("./hosts.mjs").Host} host
 * @param {Omit<import("./measure.mjs").Job, "engine">} job
 * @param {number} count
 */
async function measureRounds(host, job, count) {
  const rounds = [];
  while (rounds.length < count) {
    rounds.push({
      firecrest: await host.measure({ ...job, engine: "firecrest" }),
      ort: await host.measure({ ...job, engine: "ort" }),
    });
  }
  return rounds;
}

/** @param {Options} options */
async function compareEngines({ workloads, hosts, threadCounts, rounds: count, seconds }) {
  /** @type {import("./report.mjs").Comparison[]} */
  const comparisons = [];
  for (const [model, { title, maxDifference }] of workloads) {
    const { folder, cases } = await ensureModel(model);
    const inputs = cases[0]?.steps[0]?.inputs ?? {};
    const modelLabel = `${title}, ${Object.values(inputs)[0]?.shape.join("x")}`;
    for (const [hostName, host] of hosts) {
      for (const threads of threadCounts) {
        console.error(`Measuring ${title} in ${host.title}, threads: ${threads}`);
        const rounds = await measureRounds(host, { folder, inputs, threads, seconds }, count);
        const labels = [modelLabel, host.title, String(threads)];
        comparisons.push({ model, host: hostName, threads, labels, maxDifference, rounds });
      }
    }
  }
  return comparisons;
}

/** @param {Options} options */
async function describeConditions({ hosts, rounds }) {
  const ort = JSON.parse(
    readFileSync(join(repositoryRoot, "node_modules/onnxruntime-web/package.json"), "utf8"),
  );
  const versions = await Promise.all(hosts.map(([, host]) => describeHost(host)));
  return [
    `Hardware: ${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${type()} ${machine()}.`,
    `Software: ${versions.join(", ")}, ORT Web ${ort.version}.`,
    `Rounds: ${rounds}, of which the best counts. A ratio is ORT Web's figure over firecrest's.`,
  ].join("\n");
}

/** @param {Options} options */
async function reportEngines(options) {
  await ensurePackages();
  if (options.build) await build();
  const { markdown, failures } = report(await compareEngines(options));
  console.log(`${await describeConditions(options)}\n\n${markdown}\n`);
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

await runTool(async () => {
  const options = readOptions();
  if (options.help) return console.log(USAGE);
  try {
    if (options.parts.includes("engines")) await reportEngines(options);
  } finally {
    if (options.parts.includes("scaling")) await reportScaling();
  }
});
