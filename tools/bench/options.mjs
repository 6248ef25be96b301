// The benchmark's flags, and what they leave to each workload.
import { parseArgs } from "node:util";
import { select } from "../models/command_line.mjs";
import { ENGINES } from "./engines.mjs";
import { HOSTS } from "./hosts.mjs";
import { WORKLOADS } from "./workloads.mjs";

/** @import { EngineName } from "./engines.mjs" */
/** @typedef {ReturnType<typeof readOptions>} Options */

const PARTS = { engines: true, growth: true, gpu: true, scaling: true };
const HEADLINES = Object.keys(WORKLOADS).filter((name) => WORKLOADS[name].headline);

export const USAGE = `Usage: npm run bench -- [FLAG...]

Runs firecrest and its rivals in turn. Fails if outputs differ or a target is missed.

  --part NAME    engines  compares time, start-up, memory and download
                 growth   times ten times the batch or the sequence
                 gpu      compares the WebGPU backends in Chromium, and times them on real hardware
                 scaling  times the optimiser on graphs of two sizes
                 (default: all, but with --model only the first two)
  --model NAME   ${Object.keys(WORKLOADS).join(", ")} (default: all)
  --engine NAME  firecrest and ort always run. The others (default: all) are
                 baseline  firecrest without relaxed SIMD, in Node on one thread
                 stateful  firecrest keeping a decoder's cache
                 litert    LiteRT.js, on resnet50 in Chromium
  --host NAME    ${Object.keys(HOSTS).join(", ")} (default: node)
  --threads N    (default: 1)
  --rounds N     Fresh starts of each engine (default: 2)
  --seconds N    Of warm runs after each start (default: 1)
  --counts-only  In the part "gpu", runs no shader. A software adapter takes minutes over each model.
  --no-build     Use dist/ as it is

In the part "engines", ${HEADLINES.join(" and ")} default to every host, 1 and 2 threads, and 3 rounds.
--part, --model, --engine, --host and --threads may be repeated.`;

/**
 * @param {string} flag
 * @param {string} text
 */
function positiveInteger(flag, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${flag} takes a positive integer, not "${text}".`);
  return Number(text);
}

/**
 * @param {string} noun
 * @param {Record<string, unknown>} table
 * @param {string[]} names
 */
const selectNames = (noun, table, names) => select(noun, table, names).map(([name]) => name);

/** @param {string[]} [args] By default, those of this process. */
export function readOptions(args) {
  const { values } = parseArgs({
    args,
    options: {
      part: { type: "string", multiple: true },
      model: { type: "string", multiple: true },
      engine: { type: "string", multiple: true, default: [] },
      host: { type: "string", multiple: true },
      threads: { type: "string", multiple: true },
      rounds: { type: "string" },
      seconds: { type: "string", default: "1" },
      "counts-only": { type: "boolean" },
      "no-build": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  return {
    parts: selectNames("part", PARTS, values.part ?? (values.model ? ["engines", "growth"] : [])),
    models: selectNames("model", WORKLOADS, values.model ?? []),
    engines: selectNames("engine", ENGINES, values.engine),
    hosts: values.host && selectNames("host", HOSTS, values.host),
    threadCounts: values.threads?.map((text) => positiveInteger("threads", text)),
    rounds: values.rounds === undefined ? undefined : positiveInteger("rounds", values.rounds),
    seconds: positiveInteger("seconds", values.seconds),
    countsOnly: Boolean(values["counts-only"]),
    build: !values["no-build"],
    help: values.help,
  };
}

/**
 * The contests to hold on a workload.
 * @param {Pick<import("./workloads.mjs").Workload, "headline" | "extraEngines">} workload
 * @param {Options} options
 * @returns {({ host: string } & import("./contest.mjs").Rules)[]}
 */
export function scheduleOf({ headline, extraEngines = [] }, options) {
  const hosts = options.hosts ?? (headline ? Object.keys(HOSTS) : ["node"]);
  const threadCounts = options.threadCounts ?? (headline ? [1, 2] : [1]);
  const rounds = options.rounds ?? (headline ? 3 : 2);
  return hosts.flatMap((host) =>
    threadCounts.map((threads) => {
      /** @type {EngineName[]} */
      const others = extraEngines.filter((engine) => engine !== "litert" || host === "chromium");
      if (host === "node" && threads === 1) others.push("baseline");
      /** @type {EngineName[]} */
      const engines = ["firecrest", "ort", ...others.filter((engine) => options.engines.includes(engine))];
      return { host, threads, engines, rounds, seconds: options.seconds };
    }),
  );
}
