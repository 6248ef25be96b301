// A Node that has relaxed SIMD, which Node 20 lacks.
import { join } from "node:path";
import { createCondaPrefix } from "./conda.mjs";
import { installOnce } from "./install.mjs";

const VERSION = "24.16.0";

/** Returns the path of Node 24, or of the running Node if that is at least as new. */
export async function ensureModernNode() {
  if (Number.parseInt(process.versions.node, 10) >= Number.parseInt(VERSION, 10)) return process.execPath;
  const prefix = await installOnce(`node-${VERSION}`, (folder) =>
    createCondaPrefix(folder, [`nodejs=${VERSION}`]),
  );
  return join(prefix, "bin/node");
}
