// Third-party C and C++ sources, from the system's Debian mirror or else from upstream.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installOnce, sha256 } from "./install.mjs";
import { findProgram, outputOf, runToStderr } from "./programs.mjs";

/**
 * @typedef {object} Source
 * @property {string} debianArchive Its path under a Debian mirror's pool/main.
 * @property {string} debianSha256 Of that archive.
 * @property {string} upstreamArchive The address of the same revision.
 * @property {string[]} folders Those that the build reads, or single files.
 * @property {string} foldersSha256 Of their files. GitHub generates archives on demand and does not promise
 *   the same bytes twice, so the content is what pins them.
 */

/** @type {Record<string, Source>} */
export const SOURCES = JSON.parse(readFileSync(new URL("sources.json", import.meta.url), "utf8"));

const DOWNLOAD_TIMEOUT_MS = 300_000;

/**
 * Returns the folder of a source that sources.json names.
 * @param {string} name
 */
export async function ensureSource(name) {
  const source = SOURCES[name];
  if (!source) throw new Error(`There is no source "${name}"; there are ${Object.keys(SOURCES).join(", ")}.`);
  return installOnce(`sources/${name}-${source.debianSha256.slice(0, 8)}`, async (folder) => {
    const failures = [];
    const debianUrls = aptMirrors().map((mirror) => `${mirror}pool/main/${source.debianArchive}`);
    for (const url of [...debianUrls, source.upstreamArchive]) {
      try {
        const archive = await download(url);
        if (url !== source.upstreamArchive) expectChecksum(sha256(archive), source.debianSha256);
        await extract(archive, folder);
        expectChecksum(hashFolders(folder, source.folders), source.foldersSha256);
        return;
      } catch (error) {
        failures.push(`  ${url}: ${/** @type {Error} */ (error).message}`);
      }
    }
    throw new Error(`Could not get ${name}:\n${failures.join("\n")}`);
  });
}

function aptMirrors() {
  const apt = findProgram("apt-get");
  if (!apt) return [];
  // Without --no-release-info, apt lists nothing until `apt-get update` has run.
  const mirrors = outputOf(apt, ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
  return [...new Set(mirrors.split("\n"))].filter((mirror) => /^https?:/.test(mirror));
}

/** @param {string} url */
async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * Unpacks an archive as `folder`, without its top folder if it has one.
 * @param {Uint8Array} archive
 * @param {string} folder
 */
async function extract(archive, folder) {
  const scratch = `${folder}.partial`;
  const unpacked = join(scratch, "unpacked");
  for (const stale of [folder, scratch]) rmSync(stale, { recursive: true, force: true });
  mkdirSync(unpacked, { recursive: true });
  writeFileSync(join(scratch, "archive"), archive);
  await runToStderr("tar", ["-xf", "../archive", "--no-same-owner"], { cwd: unpacked });
  const entries = readdirSync(unpacked);
  renameSync(entries.length === 1 ? join(unpacked, ...entries) : unpacked, folder);
  rmSync(scratch, { recursive: true });
}

/**
 * Equals `find FOLDERS -type f | LC_ALL=C sort | xargs sha256sum | sha256sum`, run in `root`.
 * @param {string} root
 * @param {string[]} folders
 */
function hashFolders(root, folders) {
  const listing = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`)))
    .filter((path) => statSync(join(root, path)).isFile())
    .sort()
    .map((path) => `${sha256(readFileSync(join(root, path)))}  ${path}\n`);
  return sha256(listing.join(""));
}

/**
 * @param {string} actual
 * @param {string} expected
 */
function expectChecksum(actual, expected) {
  if (actual !== expected) throw new Error(`the SHA-256 is ${actual}, not ${expected}`);
}
