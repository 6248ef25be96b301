// The demo as one folder of static files.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LIBRARY_FOLDERS } from "../serve_demo.mjs";
import { repositoryRoot } from "../setup/index.mjs";

/**
 * Copies the demo and its libraries, so that any host can serve them under any path.
 * @param {string} site A folder that is empty, or not there yet.
 */
export function writeSite(site) {
  if (existsSync(site) && readdirSync(site).length > 0) throw new Error(`${site} is not empty.`);
  cpSync(join(repositoryRoot, "demo"), site, { recursive: true });
  const pages = readdirSync(site).filter((name) => name.endsWith(".html"));
  for (const folder of LIBRARY_FOLDERS) {
    // Some hosts leave out a folder named node_modules.
    const copy = `lib/${folder === "dist" ? "firecrest" : basename(folder)}`;
    const filter = (/** @type {string} */ path) =>
      !/\.(map|[cm]?ts|cjs)$/.test(path) && basename(path) !== "types";
    cpSync(join(repositoryRoot, folder), join(site, copy), { recursive: true, filter });
    for (const page of pages.map((name) => join(site, name))) {
      writeFileSync(page, readFileSync(page, "utf8").replaceAll(`"../${folder}/`, `"./${copy}/`));
    }
  }
  for (const name of ["LICENSE", "THIRD_PARTY_NOTICES.md"]) {
    cpSync(join(repositoryRoot, name), join(site, "lib/firecrest", name));
  }
}
