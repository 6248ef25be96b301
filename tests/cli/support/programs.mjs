// The native program and the package's, which must behave alike.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { buildFolder } from "../../../tools/build/cmake.mjs";
import { repositoryRoot } from "../../../tools/setup/index.mjs";

export const COMMANDS = {
  native: [process.env.FIRECREST_NATIVE_CLI ?? join(buildFolder("native-sanitize"), "bin/firecrest")],
  npx: [process.execPath, join(repositoryRoot, "dist/cli/main.mjs")],
};

/** Resolves to the exit status and the output, whatever the status is. */
export function execute([file, ...args], cwd) {
  return new Promise((resolve, reject) => {
    execFile(file, args, { cwd, timeout: 300_000, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(error);
      else resolve({ status: error?.code ?? 0, stdout, stderr });
    });
  });
}

/** Ways to run a program in a folder. */
export function programIn(command, folder) {
  const run = (...args) => execute([...command, ...args], folder);
  return {
    folder,
    run,
    async succeeds(...args) {
      const { status, stdout, stderr } = await run(...args);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: "" }, stdout + stderr);
      return stdout;
    },
    /** It must name the cause, and leave the folder as it was. */
    async fails(cause, ...args) {
      const before = contentsOf(folder);
      const { status, stderr } = await run(...args);
      assert.match(stderr, cause);
      assert.equal(status, 2, stderr);
      assert.deepEqual(contentsOf(folder), before);
    },
  };
}

/** Defines the tests once for each program. `inFolder` gives ways to run it there. */
export function forEachProgram(defineTests) {
  for (const [name, command] of Object.entries(COMMANDS))
    describe(name, () => defineTests((folder) => programIn(command, folder), command));
}

/** The bytes of each file under a folder. */
export function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path))]));
}
