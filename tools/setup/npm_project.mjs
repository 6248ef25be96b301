// npm packages that only some tests need. An install from a git URL would fetch them too, were they the root's.
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { repositoryRoot } from "./folders.mjs";
import { installOnce, sha256 } from "./install.mjs";
import { installLocked } from "./packages.mjs";

/**
 * Returns a folder in the cache whose node_modules holds what a project has locked.
 * @param {string} project Has a package.json and its lock file. Relative to the repository's root.
 */
export function ensureNpmProject(project) {
  const source = resolve(repositoryRoot, project);
  const key = sha256(readFileSync(join(source, "package-lock.json"))).slice(0, 16);
  return installOnce(`npm/${key}`, async (folder) => {
    mkdirSync(folder);
    for (const name of ["package.json", "package-lock.json"])
      copyFileSync(join(source, name), join(folder, name));
    await installLocked(folder);
  });
}
