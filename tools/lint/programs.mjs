// The linters' programs, at their pinned versions.
import { dirname, join } from "node:path";
import { ensurePackages, ensurePython, repositoryRoot, run } from "../setup/index.mjs";

/** @param {"biome" | "tsc" | "clang-format" | "clang-tidy" | "mypy" | "ruff"} name */
export async function ensureLinter(name) {
  if (name === "biome" || name === "tsc") {
    await ensurePackages();
    return join(repositoryRoot, "node_modules/.bin", name);
  }
  return join(dirname(await ensurePython("tools/lint/requirements.txt")), name);
}

/**
 * Runs a linter on these files. Given none, it would read stdin or the whole tree, so it is not started.
 * @param {Parameters<typeof ensureLinter>[0]} name
 * @param {string[]} args
 * @param {string[]} files
 */
export async function runLinter(name, args, files) {
  if (files.length > 0) await run(await ensureLinter(name), [...args, ...files]);
}
