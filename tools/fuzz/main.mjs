// `npm run fuzz` looks for files that crash or hang the core.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildFolder, compile, configure, runGoogleTest } from "../build/cmake.mjs";
import { build } from "../build/index.mjs";
import { runChecks } from "../lint/checks.mjs";
import { ensureModernNode, repositoryRoot, run, runTool } from "../setup/index.mjs";
import { corpusFolder, gatherSeeds, LARGEST_FILE } from "./seeds.mjs";

const USAGE = `Usage: npm run fuzz -- [--minutes N] [--no-seeds] [onnx] [crest] [npy] [kernels] [extremes]

Runs the named targets, or all, each until its first finding, which it saves in build/findings.

  --minutes   For each target; 20 by default
  --no-seeds  Go on from the cached corpus, without running the tests for their models`;

const FINDINGS = join(repositoryRoot, "build/findings");
/** A file takes milliseconds, and a product of the largest tensors that fit a few seconds. */
const SECONDS_FOR_A_HANG = 25;
const MUTANTS_IN_A_BATCH = 5000;
const SECONDS_FOR_A_BATCH = 300;

/**
 * @param {string} format
 * @param {number} seconds
 */
async function runLibFuzzer(format, seconds) {
  await configure("fuzz");
  await compile("fuzz", "firecrest_fuzz");
  await run(
    join(buildFolder("fuzz"), "tests/fuzz/firecrest_fuzz"),
    [
      `--target=${format}`,
      `-max_total_time=${seconds}`,
      `-max_len=${LARGEST_FILE}`,
      `-timeout=${SECONDS_FOR_A_HANG}`,
      `-artifact_prefix=${FINDINGS}/${format}-`,
      // Interned sizes pile up, which would set off a search for leaks after most files. One runs at the exit.
      "-detect_leaks=0",
      "-entropic_scale_per_exec_time=1",
      "-print_final_stats=1",
      "-verbosity=0",
      corpusFolder(format),
    ],
    {
      // Recording where each block was allocated is slow. Running a finding alone shows that.
      env: { ASAN_OPTIONS: "malloc_context_size=0:quarantine_size_mb=16" },
    },
  );
}

/**
 * WebAssembly has no libFuzzer. So the tuned kernels get their own tests, and then unguided mutants.
 * @param {number} seconds
 */
async function runKernels(seconds) {
  const preset = "wasm-sanitize";
  await runGoogleTest(preset);
  await compile(preset, "firecrest_replay");

  const node = await ensureModernNode();
  const replay = join(buildFolder(preset), "tests/fuzz/firecrest_replay.js");
  let mutants = 0;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; mutants += MUTANTS_IN_A_BATCH) {
    const batch = [MUTANTS_IN_A_BATCH, Date.now() % 2 ** 31, join(FINDINGS, "kernels-last-file")].map(String);
    await run(node, [replay, "crest", corpusFolder("crest"), ...batch], {
      timeout: SECONDS_FOR_A_BATCH * 1000,
    });
  }
  console.log(`${mutants} mutants, and no finding.`);
}

async function runExtremes() {
  await build();
  // Imported this late because it uses a package that a fresh clone has only just installed.
  const { EXTREMES } = await import("./extreme_models.mjs");
  for (const name of EXTREMES) {
    process.stdout.write(`${name}: `);
    await run(process.execPath, ["tools/fuzz/extreme_load.mjs", name], {
      timeout: SECONDS_FOR_A_HANG * 1000,
    });
  }
}

await runTool(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      minutes: { type: "string", default: "20" },
      "no-seeds": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const seconds = Math.ceil(Number(values.minutes) * 60);
  if (!(seconds > 0)) throw new Error(`--minutes is "${values.minutes}", and must be a positive number.`);
  mkdirSync(FINDINGS, { recursive: true });
  if (!values["no-seeds"]) await gatherSeeds();
  const formats = ["onnx", "crest", "npy"].map((format) => [format, () => runLibFuzzer(format, seconds)]);
  await runChecks(
    { ...Object.fromEntries(formats), kernels: () => runKernels(seconds), extremes: runExtremes },
    positionals,
  );
});
