// clang-tidy, on only the files that have changed since they last passed in any checkout.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { buildFolder, configure } from "../build/cmake.mjs";
import { ensureEmscripten } from "../setup/emscripten.mjs";
import { cacheFolder, outputOf, repositoryRoot, sha256 } from "../setup/index.mjs";
import { ensureLinter } from "./programs.mjs";

/**
 * An entry of a compile database, and what clang-tidy needs besides.
 * @typedef {{ directory: string, command: string, file: string, extraArguments: string[] }} Unit
 */

const execute = promisify(execFile);
const LARGE_OUTPUT = { maxBuffer: 2 ** 26 };

const WASM_ONLY = /^(core\/cpu|tests\/core\/cpu|wasm)\/|_wasm\.cpp$/;
// Their SIMD paths are compiled only for WebAssembly.
const WASM_TOO = /^core\/kernels\//;

/** @param {string[]} files Relative to the repository's root. */
export async function runClangTidy(files) {
  const nativeFiles = files.filter((file) => !WASM_ONLY.test(file));
  const wasmFiles = files.filter((file) => WASM_ONLY.test(file) || WASM_TOO.test(file));
  const units = [
    ...(await findUnits("native", nativeFiles, async () => [])),
    ...(await findUnits("wasm-relaxed", wasmFiles, emscriptenArguments)),
  ];

  const clangTidy = await ensureLinter("clang-tidy");
  const settings =
    outputOf(clangTidy, ["--version"]).match(/version \S+/) +
    readFileSync(join(repositoryRoot, ".clang-tidy"), "utf8");
  mkdirSync(cacheFolder("clang-tidy"), { recursive: true });

  /** @type {string[]} */
  const failed = [];
  const queue = units.values();
  const work = async () => {
    for (const unit of queue) {
      if (!(await passes(unit, clangTidy, settings))) failed.push(relative(repositoryRoot, unit.file));
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failed.length > 0) throw new Error(`clang-tidy found faults in ${failed.join(", ")}.`);
}

/**
 * @param {string} preset
 * @param {string[]} files
 * @param {() => Promise<string[]>} getExtraArguments
 * @returns {Promise<Unit[]>}
 */
async function findUnits(preset, files, getExtraArguments) {
  if (files.length === 0) return [];
  await configure(preset, { tests: true });
  /** @type {Omit<Unit, "extraArguments">[]} */
  const database = JSON.parse(readFileSync(join(buildFolder(preset), "compile_commands.json"), "utf8"));
  const extraArguments = await getExtraArguments();
  return files.map((file) => {
    const entry = database.find((candidate) => candidate.file === join(repositoryRoot, file));
    if (!entry) throw new Error(`No target of the preset ${preset} compiles ${file}.`);
    return { ...entry, extraArguments };
  });
}

/** The target and system headers that em++ passes to clang, and that the compile database therefore lacks. */
async function emscriptenArguments() {
  const flags = outputOf(join(await ensureEmscripten(), "em++"), [
    "--cflags",
    "-pthread",
    "-fwasm-exceptions",
  ]);
  return flags.split(" ").map((flag) => `--extra-arg-before=${flag}`);
}

/**
 * @param {Unit} unit
 * @param {string} clangTidy
 * @param {string} settings The version and configuration of clang-tidy.
 */
async function passes(unit, clangTidy, settings) {
  try {
    const record = cacheFolder("clang-tidy", sha256(settings + (await describeInputs(unit))));
    if (existsSync(record)) return true;
    console.log(`Checking ${relative(repositoryRoot, unit.file)}`);
    await execute(
      clangTidy,
      ["--quiet", "-p", unit.directory, ...unit.extraArguments, unit.file],
      LARGE_OUTPUT,
    );
    writeFileSync(record, "");
    return true;
  } catch (error) {
    const { stdout, message } = /** @type {Error & { stdout?: string }} */ (error);
    console.error(stdout || message);
    return false;
  }
}

/**
 * The command and the hash of every file that it reads, without the checkout's own path.
 * @param {Unit} unit
 */
async function describeInputs({ command, directory, extraArguments }) {
  const listDependencies = command.replace(/ -o \S+ -c /, " -M -MT unit ");
  const { stdout: rule } = await execute("sh", ["-c", listDependencies], { cwd: directory, ...LARGE_OUTPUT });
  // A make rule: the target, then paths whose spaces are escaped.
  const paths = (rule.match(/(\\ |[^\s\\])+/g) ?? []).slice(1).map((path) => path.replaceAll("\\ ", " "));
  const contents = paths.map((path) => `${path} ${sha256(readFileSync(path))}`);
  return [listDependencies, ...extraArguments, ...contents].join("\n").replaceAll(repositoryRoot, "");
}
