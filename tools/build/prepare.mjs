// npm's `prepare` step. It is the only one that runs for `npm pack` and for installs from a git URL or a
// folder alike. It leaves out the native tool, so that installing needs no C++ compiler of the system's.
import { runTool } from "../setup/index.mjs";
import { build } from "./index.mjs";

await runTool(build);
