// `npm test -- [SUITE...]` builds what the suites need and runs them.
import { compile, configure, runGoogleTest, WASM_PRESETS } from "./build/cmake.mjs";
import { checkSize } from "./build/size_check.mjs";
import { runChecks } from "./lint/checks.mjs";
import { buildOnce, runNodeTests } from "./node_tests.mjs";
import { ensureChromium, ensureModernNode, ensureSoftwareVulkan, run, runTool } from "./setup/index.mjs";

/**
 * @param {string} node
 * @param {RegExp} pattern
 */
async function runNodeSuite(node, pattern) {
  // tests/cli runs this and the package's. The `native` suite has compiled the same core.
  await configure("native-sanitize", { tests: true });
  await compile("native-sanitize", "firecrest_cli");
  await runNodeTests(node, pattern);
}

const NODE_TEST = /^[^.]+\.test\.mjs$/;
/** The command line has the same binary on each Node, so only its dealings with files and signals are repeated. */
const MODERN_NODE_TEST = /^(?!cli.(?!files))[^.]+\.test\.mjs$/;
const BROWSER_TEST = /\.browser\.test\.mjs$/;
const PACKAGE_TEST = /\.package\.test\.mjs$/;
const WEBGPU_TEST = /\.webgpu\.test\.mjs$/;

const SUITES = {
  native: () => runGoogleTest("native-sanitize"),
  ...Object.fromEntries(WASM_PRESETS.map((preset) => [preset, () => runGoogleTest(preset)])),
  // Node 20 takes the baseline binary and Node 24 the relaxed one.
  node: () => runNodeSuite(process.execPath, NODE_TEST),
  "modern-node": async () => runNodeSuite(await ensureModernNode(), MODERN_NODE_TEST),
  async browser() {
    // Installed here, so that the time it takes counts against no test's limit.
    await ensureChromium();
    await runNodeTests(process.execPath, BROWSER_TEST);
  },
  async package() {
    await ensureChromium();
    await runNodeTests(process.execPath, PACKAGE_TEST);
  },
  webgpu: async () => runNodeTests(await ensureModernNode(), WEBGPU_TEST, await ensureSoftwareVulkan()),
  async conformance() {
    await buildOnce();
    // The tuned kernels differ between the instruction sets, and so between the two versions of Node.
    const runs = [
      [process.execPath, "reference"],
      [process.execPath, "cpu"],
      [await ensureModernNode(), "cpu"],
      [await ensureModernNode(), "webgpu"],
    ];
    const env = await ensureSoftwareVulkan();
    for (const [node, backend] of runs)
      await run(node, ["tools/conformance/main.mjs", "--backend", backend], { env });
  },
  async zoo() {
    await buildOnce();
    await run(process.execPath, ["tools/models/main.mjs", "--no-build", "--small"]);
  },
  async size() {
    await buildOnce();
    checkSize();
  },
};

await runTool(() => runChecks(SUITES, process.argv.slice(2)));
