// The demo's server: its routes, and its choice of a port.
import { join } from "node:path";
import { serve } from "./serve.mjs";
import { repositoryRoot } from "./setup/index.mjs";

const HIGHEST_PORT = 65535;

/** The folders outside demo/ that the pages' import maps name. */
export const LIBRARY_FOLDERS = [
  "dist",
  "node_modules/@dagrejs/dagre",
  "node_modules/@huggingface/tokenizers",
];

export const DEMO_ROUTES = {
  "/": join(repositoryRoot, "demo"),
  ...Object.fromEntries(LIBRARY_FOLDERS.map((folder) => [`/${folder}/`, join(repositoryRoot, folder)])),
};

/**
 * Serves the demo. A port that the user chose must be free; the default one gives way to any other.
 * @param {string | undefined} chosenPort The PORT setting.
 * @param {number} defaultPort
 */
export async function serveDemo(chosenPort, defaultPort) {
  if (chosenPort && !(/^\d+$/.test(chosenPort) && Number(chosenPort) <= HIGHEST_PORT)) {
    throw new Error(`PORT is "${chosenPort}"; it must be a number from 0 to ${HIGHEST_PORT}.`);
  }
  try {
    return await serve({ routes: DEMO_ROUTES, port: Number(chosenPort || defaultPort) });
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EADDRINUSE") throw error;
    if (chosenPort)
      throw new Error(`Port ${chosenPort} is taken. Set PORT to another, or to 0 for any free one.`);
    return serve({ routes: DEMO_ROUTES });
  }
}
