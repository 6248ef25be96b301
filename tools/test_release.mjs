// `npm run test:release` tests the packed package with every bundler, browser and way to install it.
import { runNodeTests } from "./node_tests.mjs";
import { ensureChromium, ensureFirefox, ensureWebKit, runTool } from "./setup/index.mjs";

await runTool(async () => {
  for (const ensure of [ensureChromium, ensureFirefox, ensureWebKit]) await ensure();
  await runNodeTests(process.execPath, /\.(package|release)\.test\.mjs$/, { FIRECREST_FULL_MATRIX: "1" });
});
