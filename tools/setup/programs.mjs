// Finding and running other programs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { repositoryRoot } from "./folders.mjs";

/**
 * Runs a program, by default in the repository's root and on this terminal, and rejects if it fails.
 * @param {string} command
 * @param {readonly string[]} [args]
 * @param {import("node:child_process").SpawnOptions} [options] `env` adds to this process's environment.
 * @returns {Promise<void>}
 */
export async function run(command, args = [], options = {}) {
  const env = { ...process.env, ...options.env };
  const child = spawn(command, args, { cwd: repositoryRoot, stdio: "inherit", ...options, env });
  const [status, signal] = await once(child, "close");
  if (status !== 0)
    throw new Error(`${[command, ...args].join(" ")} failed (${signal ?? `status ${status}`}).`);
}

/**
 * Like `run`, with all output on stderr: CMake reads the stdout of set-up, and scripts that of `npm pack`.
 * @param {string} command
 * @param {readonly string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 */
export function runToStderr(command, args, options) {
  return run(command, args, { stdio: ["ignore", process.stderr, process.stderr], ...options });
}

/**
 * What a program prints on stdout, trimmed.
 * @param {string} command
 * @param {readonly string[]} args
 */
export function outputOf(command, args) {
  return execFileSync(command, args, { cwd: repositoryRoot, encoding: "utf8" }).trim();
}

/**
 * The path of the first of these programs that is on PATH.
 * @param {...string} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

/**
 * The path of a program on PATH, provided that its `--version` is at least `minimum`.
 * @param {string} name
 * @param {string} minimum
 */
export function findRecentProgram(name, minimum) {
  const program = findProgram(name);
  const version = program && outputOf(program, ["--version"]).match(/\d+(\.\d+)+/)?.[0];
  return version && version.localeCompare(minimum, "en", { numeric: true }) >= 0 ? program : undefined;
}

/** @param {string} path */
export function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Prints an error. A plain `Error` is an expected failure whose stack would only bury what went wrong.
 * @param {unknown} error
 */
export function explain(error) {
  const isBadFlag = error instanceof Error && "code" in error && `${error.code}`.startsWith("ERR_PARSE_ARGS");
  console.error(
    error instanceof Error && (error.name === "Error" || isBadFlag) ? `\n${error.message}` : error,
  );
}

/**
 * Runs the body of a command-line tool, and turns a failure into a message and an exit status.
 * @param {() => unknown} body
 */
export async function runTool(body) {
  try {
    await body();
  } catch (error) {
    explain(error);
    process.exitCode = 1;
  }
}
