// `npm run build`: dist/ and the native command-line tool.
import { runTool } from "../setup/index.mjs";
import { compile, configure } from "./cmake.mjs";
import { build } from "./index.mjs";

await runTool(async () => {
  await build();
  await configure("native");
  await compile("native", "firecrest_cli");
});
