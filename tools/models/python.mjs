// The Python that exports and trains models.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCondaPrefix, findConda } from "../setup/conda.mjs";
import { ensurePython, installOnce, repositoryRoot, runToStderr, sha256 } from "../setup/index.mjs";

const REQUIREMENTS = join(repositoryRoot, "tools/models/requirements.txt");
const LIGHT_REQUIREMENTS = "tools/models/requirements-light.txt";

/** The versions match requirements.txt, so that pip keeps these builds. */
const CPU_PYTORCH = ["python=3.12", "pip", "pytorch-cpu=2.13.0", "torchvision=0.28.0=cpu*"];

/**
 * Returns the `python` of an environment from conda-forge, to which pip has added the requirements. Without conda
 * it is the machine's own Python, and pip installs everything.
 * @param {string} name
 * @param {string[]} packages With Python and pip.
 * @param {string} requirements The file's absolute path.
 */
export async function ensureCondaPython(name, packages, requirements) {
  if (!findConda()) return ensurePython(requirements);
  const key = sha256(packages.join() + readFileSync(requirements, "utf8")).slice(0, 16);
  const prefix = await installOnce(`python/${name}-${key}`, async (folder) => {
    await createCondaPrefix(folder, packages);
    await runToStderr(join(folder, "bin/python"), ["-m", "pip", "install", "--quiet", "-r", requirements]);
  });
  return join(prefix, "bin/python");
}

/** PyPI's PyTorch for Linux brings gigabytes of CUDA libraries, so conda-forge's is preferred there. */
function ensurePyTorch() {
  if (process.platform !== "linux") return ensurePython(REQUIREMENTS);
  return ensureCondaPython("pytorch", CPU_PYTORCH, REQUIREMENTS);
}

/**
 * Runs a script of this folder. Its output goes to stderr, which keeps stdout for reports.
 * @param {string} script
 * @param {string[]} [args]
 * @param {{ light?: boolean }} [options] `light` takes the environment that has no PyTorch.
 */
export async function runPython(script, args = [], { light = false } = {}) {
  const path = join(repositoryRoot, "tools/models", script);
  const python = await (light ? ensurePython(LIGHT_REQUIREMENTS) : ensurePyTorch());
  await runToStderr(python, [path, ...args], { env: { OMP_NUM_THREADS: "1" } });
}
