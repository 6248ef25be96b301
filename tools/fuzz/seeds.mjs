// Gathers the files that the fuzzers start from: our own tests' models, and ONNX's where the machine has them.
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildFolder, compile, configure } from "../build/cmake.mjs";
import { findSuite, listCases, openCases } from "../conformance/suite.mjs";
import { cacheFolder, ensureModernNode, repositoryRoot, run } from "../setup/index.mjs";

export const LARGEST_FILE = 2 ** 14;

/**
 * The corpus of a format. It is kept in the cache, so that each run goes on from the last.
 * @param {string} [format]
 */
export const corpusFolder = (format = "") => cacheFolder("fuzz-corpus", format);

export async function gatherSeeds() {
  cpSync(join(repositoryRoot, "tests/fuzz/corpus"), corpusFolder(), { recursive: true });
  for (const kind of ["valid", "refused"])
    copyModels(await openCases(join(repositoryRoot, `tests/cases/${kind}.tar.xz`)));
  const suite = await findSuite();
  if (suite) copyModels(suite);
  await saveModelsOfTests("native-sanitize", (folder) => [join(folder, "firecrest_tests")]);
  const node = await ensureModernNode();
  await saveModelsOfTests("wasm-relaxed", (folder) => [node, join(folder, "firecrest_tests.js")]);
}

/** @param {string} folder Of cases. */
function copyModels(folder) {
  for (const name of listCases(folder)) {
    const model = join(folder, name, "model.onnx");
    if (statSync(model).size <= LARGEST_FILE) cpSync(model, join(corpusFolder("onnx"), name));
  }
}

/**
 * @param {string} preset
 * @param {(folder: string) => string[]} commandIn
 */
async function saveModelsOfTests(preset, commandIn) {
  await configure(preset, { tests: true });
  await compile(preset, "firecrest_tests");
  const [program, ...args] = commandIn(join(buildFolder(preset), "tests"));
  await run(program, [...args, "--gtest_brief=1", "--gtest_filter=-*Random*"], {
    env: { FIRECREST_FUZZ_SEEDS: corpusFolder() },
  });
}
