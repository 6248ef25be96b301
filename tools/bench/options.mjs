// The benchmark's flags.
import { parseArgs } from "node:util";
import { select } from "../models/command_line.mjs";
import { HOSTS } from "./hosts.mjs";
import { WORKLOADS } from "./suite.mjs";

export const USAGE = `Usage: npm run bench -- [FLAG...]

Runs firecrest and ONNX Runtime Web in turn, and times the optimiser on graphs of two sizes.
Fails if outputs differ or a target is missed.

  --part NAME   engines, scaling (default: both)
  --model NAME  ${Object.keys(WORKLOADS).join(", ")} (default: all)
  --host NAME   ${Object.keys(HOSTS).join(", ")} (default: all)
  --threads N   (default: 1 and 2)
  --rounds N    Fresh starts of each engine (default: 3)
  --seconds N   Of warm runs after each start (default: 2)
  --no-build    Use dist/ as it is

--part, --model, --host and --threads may be repeated.`;

/**
 * @param {string} flag
 * @param {string} text
 */
function positiveInteger(flag, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${flag} takes a positive integer, not "${text}".`);
  return Number(text);
}

export function readOptions() {
  const { values } = parseArgs({
    options: {
      part: { type: "string", multiple: true, default: [] },
      model: { type: "string", multiple: true, default: [] },
      host: { type: "string", multiple: true, default: [] },
      threads: { type: "string", multiple: true, default: ["1", "2"] },
      rounds: { type: "string", default: "3" },
      seconds: { type: "string", default: "2" },
      "no-build": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  return {
    parts: select("part", { engines: true, scaling: true }, values.part).map(([name]) => name),
    workloads: select("model", WORKLOADS, values.model),
    hosts: select("host", HOSTS, values.host),
    threadCounts: values.threads.map((text) => positiveInteger("threads", text)),
    rounds: positiveInteger("rounds", values.rounds),
    seconds: positiveInteger("seconds", values.seconds),
    build: !values["no-build"],
    help: values.help,
  };
}
