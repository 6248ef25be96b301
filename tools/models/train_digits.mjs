// Retrains the demo's digit classifier in the environment that exports the other models.
import { runTool } from "../setup/index.mjs";
import { runPython } from "./python.mjs";

await runTool(() => runPython("train_digits.py"));
