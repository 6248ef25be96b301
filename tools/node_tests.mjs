// Runs files under tests/ with Node's test runner.
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { build } from "./build/index.mjs";
import { outputOf, repositoryRoot, run } from "./setup/index.mjs";

/** @type {Promise<void> | undefined} */
let packageBuild;
export const buildOnce = () => (packageBuild ??= build());

/**
 * @param {string} node
 * @param {RegExp} pattern Picks files under tests/.
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function runNodeTests(node, pattern, env) {
  const files = readdirSync(join(repositoryRoot, "tests"), { recursive: true, encoding: "utf8" })
    .filter((file) => pattern.test(file))
    .map((file) => join("tests", file));
  if (files.length === 0) throw new Error(`No file under tests/ matches ${pattern}.`);
  await buildOnce();
  console.log(`Node ${outputOf(node, ["--version"])}`);
  // By default the runner keeps a core for itself, which on two cores is half of them.
  const concurrency = `--test-concurrency=${availableParallelism()}`;
  await run(node, ["--test", "--test-reporter=spec", concurrency, ...files.sort()], { env });
}
