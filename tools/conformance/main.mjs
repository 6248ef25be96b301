// `npm run conformance` runs ONNX's node tests on dist/ as it is.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runTool } from "../setup/index.mjs";
import { leastDevice } from "./device.mjs";
import { runCase } from "./run_case.mjs";
import { findSuite, listCases, openCases } from "./suite.mjs";
import { countOf, findFaults } from "./verdict.mjs";

const USAGE = `npm run conformance -- [FOLDER] [--backend cpu|webgpu|reference] [--only REGEX] [--verbose]

  FOLDER      Cases in the layout of ONNX's backend tests, as a folder or an archive. By default,
              ONNX's node tests, which $FIRECREST_ONNX_TESTS names.
  --only      Runs the cases whose names match
  --verbose   Also lists the expected refusals and differences`;

await runTool(async () => {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      backend: { type: "string", default: "cpu" },
      only: { type: "string" },
      verbose: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);
  const { backend, only } = flags;
  if ((backend !== "cpu" && backend !== "webgpu" && backend !== "reference") || positionals.length > 1)
    throw new Error(USAGE);

  const folder = await (positionals[0] ? openCases(positionals[0]) : findSuite());
  if (!folder)
    return console.log("Skipped: set FIRECREST_ONNX_TESTS to ONNX's node tests, as a folder or archive.");
  const names = listCases(folder).filter((name) => new RegExp(only ?? "").test(name));
  if (names.length === 0) throw new Error(`${folder} holds no case${only ? ` that matches ${only}` : ""}.`);

  /** @type {Map<string, import("./run_case.mjs").Outcome>} */
  const outcomes = new Map();
  const device = backend === "webgpu" ? await leastDevice() : undefined;
  for (const name of names) {
    const outcome = await runCase(join(folder, name), { backend, device });
    outcomes.set(name, outcome);
    if (flags.verbose && outcome.detail) console.log(`${name} ${outcome.status}: ${outcome.detail}`);
  }

  const expectations = JSON.parse(readFileSync(new URL("expectations.json", import.meta.url), "utf8"));
  const faults = findFaults(outcomes, expectations);
  for (const fault of faults) console.log(fault);
  console.log(
    `${backend}: of ${names.length} cases, ${countOf(outcomes, "passed")} pass, ` +
      `${countOf(outcomes, "refused")} are refused at load, ${countOf(outcomes, "differing")} give ` +
      `other values and ${countOf(outcomes, "failed")} fail.`,
  );
  if (faults.length > 0)
    throw new Error("The results are not those that tools/conformance/expectations.json allows.");
});
