// Where the checkout and the cache are.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repositoryRoot = resolve(fileURLToPath(import.meta.url), "../../..");

/**
 * A path in the cache that all checkouts share. Nothing is created.
 * @param {...string} parts
 */
export function cacheFolder(...parts) {
  const { FIRECREST_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(FIRECREST_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "firecrest"), ...parts);
}
