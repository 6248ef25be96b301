// `npm run size` checks dist/ as it is, without building.
import { runTool } from "../setup/index.mjs";
import { checkSize } from "./size_check.mjs";

await runTool(checkSize);
