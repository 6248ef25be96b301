// Loads one extreme model, in a process of its own so that it can be timed out and its memory measured.
import { load } from "firecrest";
import { extremeModel } from "./extreme_models.mjs";

const [name] = process.argv.slice(2);
const bytes = extremeModel(name);
const start = performance.now();
const { code, message } = await load(bytes, { threads: 1 }).then(
  () => ({ code: "loaded", message: "" }),
  (error) => error,
);
const seconds = (performance.now() - start) / 1000;
const megabytes = process.resourceUsage().maxRSS / 1000;
console.log(`${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB: ${code} ${message.slice(0, 100)}`);
if (!["loaded", "INVALID_MODEL", "UNSUPPORTED_MODEL", "OUT_OF_MEMORY"].includes(code)) process.exitCode = 1;
