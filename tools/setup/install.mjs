// Installing into the cache so that interrupted and concurrent runs do no harm.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "./folders.mjs";

const HEARTBEAT_MS = 2000;
const ABANDONED_AFTER_MS = 30_000;

/** @param {string | Uint8Array} content */
export function sha256(content) {
  return createHash("sha256").update(content).digest("hex");
}

/**
 * Runs `work` while no other process runs work of the same name. The holder keeps touching the lock, so
 * one that a killed process left behind expires. A process id would not do: caches outlive machines.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 */
export async function withLock(name, work) {
  const lock = cacheFolder("locks", sha256(name));
  mkdirSync(dirname(lock), { recursive: true });
  if (!tryToLock(lock)) {
    console.error(`Waiting for another process that is working on ${name}`);
    while (!tryToLock(lock)) await sleep(250);
  }
  const heartbeat = setInterval(() => utimesSync(lock, new Date(), new Date()), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(lock, { force: true });
  }
}

/** @param {string} lock */
function tryToLock(lock) {
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > ABANDONED_AFTER_MS) rmSync(lock, { force: true });
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EEXIST") return false;
    throw error;
  }
}

/**
 * Returns the cache's folder of this name, after `install` has made it once. Environments cannot be moved,
 * so they are made in place, and a marker written last tells a whole one from a broken one.
 * @param {string} name Includes the version, so that a new pin gets a new folder.
 * @param {(folder: string) => Promise<void>} install Creates the folder.
 */
export async function installOnce(name, install) {
  const folder = cacheFolder(name);
  const marker = join(folder, ".installed");
  if (existsSync(marker)) return folder;
  await withLock(name, async () => {
    if (existsSync(marker)) return;
    console.error(`Setting up ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(dirname(folder), { recursive: true });
    await install(folder);
    writeFileSync(marker, "");
  });
  return folder;
}
