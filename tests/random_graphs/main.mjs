// `npm run fuzz:graphs` compares random graphs with the reference, on dist/ as it is.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { leastDevice } from "../../tools/conformance/device.mjs";
import {
  ensureModernNode,
  ensureSoftwareVulkan,
  QUICK_SHADER_COMPILING,
  run,
  runTool,
} from "../../tools/setup/index.mjs";
import { checkSeeds, cpuTargets, gpuTarget } from "./support/check.mjs";

const USAGE = `npm run fuzz:graphs -- [COUNT] [FIRST_SEED] [--on baseline|relaxed|webgpu]...

  COUNT        How many graphs to check, by default 1000
  FIRST_SEED   By default 0
  --on         By default all three: baseline SIMD in this Node and relaxed SIMD in Node 24, each on 1 and 2
               threads, and WebGPU on lavapipe
  --here       Stays in this process, with its Node and its GPU`;

const PLATFORMS = ["baseline", "relaxed", "webgpu"];
/** A device keeps each shader that it has compiled, so a round has its own. */
const GRAPHS_PER_ROUND = 500;

async function checkHere(platform, first, count) {
  // Dawn polls for its events through this function, which would keep a core busy while shaders compile.
  if (platform === "webgpu") globalThis.setImmediate = (poll) => setTimeout(poll, 1);
  let [failures, boundUsed] = [0, 0];
  for (let done = 0; done < count; ) {
    const round = { first: first + done, count: Math.min(GRAPHS_PER_ROUND, count - done) };
    const device = platform === "webgpu" ? await leastDevice() : undefined;
    const outcome = await checkSeeds(round, device ? [gpuTarget(device)] : cpuTargets(platform));
    device?.destroy();
    for (const report of outcome.reports) console.log(`\n${report}\n`);
    done += round.count;
    failures += outcome.reports.length;
    boundUsed = Math.max(boundUsed, outcome.boundUsed);
    console.log(
      `${platform}, Node ${process.versions.node}: ${failures} of ${done} graphs fail. ` +
        `The largest error of the others is ${Math.ceil(100 * boundUsed)}% of its bound.`,
    );
  }
  if (failures > 0) throw new Error(`To repeat a failure: npm run fuzz:graphs -- 1 SEED --on ${platform}`);
}

async function checkInChild(platform, first, count) {
  const node = platform === "baseline" ? process.execPath : await ensureModernNode();
  const env = platform === "webgpu" ? { ...(await ensureSoftwareVulkan()), ...QUICK_SHADER_COMPILING } : {};
  await run(node, [fileURLToPath(import.meta.url), `${count}`, `${first}`, "--on", platform, "--here"], {
    env,
  });
}

await runTool(async () => {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      on: { type: "string", multiple: true, default: PLATFORMS },
      here: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(USAGE);
  const [count = 1000, first = 0] = positionals.map(Number);
  const areNumbers = positionals.length <= 2 && positionals.every((text) => /^\d{1,9}$/.test(text));
  if (!areNumbers || count === 0 || !flags.on.every((name) => PLATFORMS.includes(name)))
    throw new Error(USAGE);
  // One platform's failure does not keep the others from running.
  for (const platform of flags.on)
    await runTool(() => (flags.here ? checkHere : checkInChild)(platform, first, count));
});
