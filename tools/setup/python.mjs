// Python virtual environments.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { repositoryRoot } from "./folders.mjs";
import { installOnce, sha256 } from "./install.mjs";
import { findProgram, outputOf, runToStderr } from "./programs.mjs";

/**
 * Returns the `python` of an environment that holds these requirements. The environment is named after the
 * file's content, so the file must list its packages itself rather than include another.
 * @param {string} requirementsFile Absolute, or relative to the repository's root.
 */
export async function ensurePython(requirementsFile) {
  const python = findProgram("python3", "python");
  if (!python) throw new Error(`Installing ${requirementsFile} needs Python 3 on PATH.`);
  const requirements = resolve(repositoryRoot, requirementsFile);
  const key = sha256(outputOf(python, ["--version"]) + readFileSync(requirements, "utf8")).slice(0, 16);
  const environment = await installOnce(`python/${key}`, async (folder) => {
    await runToStderr(python, ["-m", "venv", folder]);
    await runToStderr(join(folder, "bin/python"), ["-m", "pip", "install", "--quiet", "-r", requirements]);
  });
  return join(environment, "bin/python");
}
