// The npm packages of this checkout.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "./folders.mjs";
import { withLock } from "./install.mjs";
import { runToStderr } from "./programs.mjs";

/** Installs the locked packages, unless node_modules already holds them. */
export async function ensurePackages() {
  if (areInstalled()) return;
  await withLock(join(repositoryRoot, "node_modules"), async () => {
    if (!areInstalled()) await installLocked(repositoryRoot);
  });
}

/** @param {string} cwd Holds a package.json and its lock file. */
export function installLocked(cwd) {
  // No dependency needs its install script, and our own `prepare` would come back here. The other flags
  // undo settings inherited from an outer npm, as in `npm pack --dry-run` or `npm install --global`.
  return runToStderr("npm", ["ci", "--ignore-scripts", "--include=dev", "--no-dry-run", "--no-global"], {
    cwd,
  });
}

function areInstalled() {
  // npm writes this record last, so an interrupted install has none.
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(repositoryRoot, record))) return false;
  const installed = readLockFile(record);
  return Object.entries(readLockFile("package-lock.json")).every(([path, locked]) => {
    const isThisPackage = path === "";
    return isThisPackage || (installed[path] ? installed[path].version === locked.version : locked.optional);
  });
}

/**
 * @param {string} path
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function readLockFile(path) {
  return JSON.parse(readFileSync(join(repositoryRoot, path), "utf8")).packages;
}
