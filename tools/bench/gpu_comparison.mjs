// The part "gpu": firecrest's WebGPU backend against ORT Web's, in Chromium.
import { markdownTable } from "../models/command_line.mjs";
import { relativeError } from "../models/tensors.mjs";
import { chromiumWith } from "./hosts.mjs";
import { unpack } from "./packing.mjs";
import { prepareSubject } from "./subject.mjs";
import { GPU_SPEED_TARGET } from "./targets.mjs";
import { WORKLOADS } from "./workloads.mjs";

/** @import { GpuJob, GpuScore } from "./gpu_measure.mjs" */

/** Chromium then takes a GPU where there is one, on Linux too, and otherwise its software adapter. */
const HOST = chromiumWith(["--enable-unsafe-webgpu", "--enable-features=Vulkan"]);

const HEADINGS = [
  "Model",
  "Dispatches",
  "ORT Web",
  "Bytes moved",
  "ORT Web",
  "Warm run",
  "ORT Web",
  "Ratio",
  "Difference",
];

/**
 * @param {string} title
 * @param {GpuScore} ours
 * @param {GpuScore} theirs
 * @param {number} maxDifference
 */
export function judgeOnGpu(title, ours, theirs, maxDifference) {
  const difference =
    ours.outputs && theirs.outputs && relativeError(unpack(ours.outputs), unpack(theirs.outputs));
  const ratio = ours.runMs && theirs.runMs && theirs.runMs / ours.runMs;
  const faults = [
    difference !== undefined &&
      !(difference <= maxDifference) &&
      `the outputs differ by ${difference.toExponential(1)}`,
    ours.dispatches >= theirs.dispatches && "it has no fewer dispatches than ORT Web",
    ours.transferredBytes >= theirs.transferredBytes && "it moves no fewer bytes than ORT Web",
    ratio &&
      ratio < GPU_SPEED_TARGET &&
      `the ratio is ${ratio.toFixed(2)}, and the target ${GPU_SPEED_TARGET}`,
  ];
  const both = (/** @type {(score: GpuScore) => string} */ cell) => [ours, theirs].map(cell);
  const cells = [
    title,
    ...both(({ dispatches }) => String(dispatches)),
    ...both(({ transferredBytes }) => transferredBytes.toLocaleString("en")),
    ...both(({ runMs }) => (runMs ? `${runMs.toFixed(1)} ms` : "")),
    ratio ? ratio.toFixed(2) : "",
    difference?.toExponential(1) ?? "",
  ];
  return { cells, faults: faults.flatMap((fault) => (fault ? `${title} on WebGPU: ${fault}.` : [])) };
}

/**
 * @param {GpuJob["engine"]} engine
 * @param {import("./subject.mjs").Subject} subject
 * @param {Pick<GpuJob, "seconds" | "countsOnly">} rules
 */
async function scoreOf(engine, { source, inputFolder, inputs }, { seconds, countsOnly }) {
  const { result } = await HOST.call(
    "gpu_measure.mjs",
    (locate) =>
      /** @satisfies {GpuJob} */ ({
        engine,
        source: { ...source, folder: locate(source.folder) },
        inputFolder: locate(inputFolder),
        inputs,
        seconds,
        countsOnly,
      }),
  );
  return /** @type {GpuScore} */ (result);
}

/**
 * @param {import("./options.mjs").Options} options
 * @param {string} scratch A folder for inputs.
 */
export async function reportOnGpu(options, scratch) {
  const models = options.models.filter((name) => WORKLOADS[name].onGpu);
  if (models.length === 0) throw new Error(`The part "gpu" does not measure ${options.models.join(" or ")}.`);
  const rows = [];
  const failures = [];
  let adapter = "";
  for (const model of models) {
    const { title } = WORKLOADS[model];
    console.error(`Measuring ${title} on WebGPU`);
    try {
      const subject = await prepareSubject(model, WORKLOADS[model], scratch);
      const ours = await scoreOf("firecrest", subject, options);
      const { cells, faults } = judgeOnGpu(
        title,
        ours,
        await scoreOf("ort", subject, options),
        subject.maxDifference,
      );
      adapter = ours.adapter;
      rows.push(cells);
      failures.push(...faults);
    } catch (error) {
      failures.push(`${title} on WebGPU: ${error instanceof Error ? error.message : error}`);
    }
  }
  if (rows.length > 0)
    console.log(`### WebGPU in Chromium, on ${adapter}\n\n${markdownTable(HEADINGS, rows)}\n`);
  if (failures.length > 0) throw new Error(failures.join("\n"));
}
