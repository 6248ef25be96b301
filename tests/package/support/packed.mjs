// The package as users get it: packed, and installed outside the checkout.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryRoot } from "../../../tools/setup/index.mjs";
import { folderWith } from "../../js/support/fixtures.mjs";

/** `npm test` passes its own project's settings on in these. */
const isOuterNpms = ([name]) => /^(npm_(config_local_prefix|package_|lifecycle_)|NODE_TEST_)/.test(name);
const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter((entry) => !isOuterNpms(entry)),
);

/** Runs a program in a folder and resolves to `{ stdout, stderr }`. A failure's message holds both. */
export async function runIn(cwd, command, args, { env, timeout = 300_000 } = {}) {
  try {
    const options = { cwd, env: { ...userEnvironment, ...env }, timeout, maxBuffer: 1 << 28 };
    return await promisify(execFile)(command, args, options);
  } catch (error) {
    error.message += `\n${error.stdout}`;
    throw error;
  }
}

let packing;

/** The path of a tarball of dist/ as it is now. It lasts as long as this process. */
export function tarball() {
  packing ??= (async () => {
    const folder = mkdtempSync(join(tmpdir(), "firecrest-packed-"));
    process.on("exit", () => rmSync(folder, { recursive: true }));
    await runIn(repositoryRoot, "npm", ["pack", "--ignore-scripts", "--pack-destination", folder]);
    return join(folder, readdirSync(folder)[0]);
  })();
  return packing;
}

/** A temporary project with these files, into which the tarball has been installed. */
export async function projectWith(t, files) {
  const folder = folderWith(t, { "package.json": '{ "private": true, "type": "module" }', ...files });
  await runIn(folder, "npm", ["install", "--no-audit", "--no-fund", await tarball()]);
  return folder;
}
