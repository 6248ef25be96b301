// Where a measurement runs. Each starts from nothing, so that no engine inherits compiled code or a cache.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { callInFreshNode } from "../models/fresh_node.mjs";
import { serve } from "../serve.mjs";
import { ensureChromium, ensureModernNode, launchChromium, repositoryRoot } from "../setup/index.mjs";

/**
 * @typedef {object} Host
 * @property {string} title
 * @property {() => Promise<string>} program
 * @property {Call} call
 */

/**
 * @callback Call Calls the default export of a module of this folder.
 * @param {string} module
 * @param {(locate: (folder: string) => string) => object} makeArgument `locate` makes a folder reachable
 *   from the host, and gives its address there.
 * @returns {Promise<{ result: unknown, downloadBytes?: number }>} With the gzipped size of the runtime files
 *   that a page fetched.
 */

/** The addresses are those of index.html's import map. */
const RUNTIME_ROUTES = {
  "/firecrest/": join(repositoryRoot, "dist"),
  "/ort/": join(repositoryRoot, "node_modules/onnxruntime-web/dist"),
  "/litert/": join(repositoryRoot, "node_modules/@litertjs"),
};

/** @type {Record<string, Host>} */
export const HOSTS = {
  node: { title: "Node", program: ensureModernNode, call: callInNode },
  chromium: chromiumWith([]),
};

/**
 * @param {string[]} flags
 * @returns {Host}
 */
export function chromiumWith(flags) {
  return { title: "Chromium", program: ensureChromium, call: (...call) => callInChromium(flags, ...call) };
}

/** @param {Host} host */
export async function describeHost({ title, program }) {
  const { stdout } = spawnSync(await program(), ["--version"], { encoding: "utf8" });
  return `${title} ${stdout.match(/\d+(\.\d+)+/)?.[0]}`;
}

/** @type {Call} */
async function callInNode(module, makeArgument) {
  const argument = makeArgument((folder) => folder);
  return { result: await callInFreshNode(new URL(module, import.meta.url), argument) };
}

/** @type {(flags: string[], ...call: Parameters<Call>) => ReturnType<Call>} */
async function callInChromium(flags, module, makeArgument) {
  /** @type {Record<string, string>} */
  const routes = { ...RUNTIME_ROUTES, "/tools/": join(repositoryRoot, "tools") };
  const argument = makeArgument((folder) => {
    const address = `/folder${Object.keys(routes).length}`;
    routes[`${address}/`] = folder;
    return address;
  });
  /** @type {Set<string>} */
  const fetched = new Set();
  const server = await serve({ routes, onFile: (file) => fetched.add(file) });
  try {
    const result = await callInPage(flags, `${server.url}/tools/bench/`, module, argument);
    const runtimeFolders = Object.values(RUNTIME_ROUTES).map((folder) => realpathSync(folder) + sep);
    const runtimeFiles = [...fetched].filter((file) => runtimeFolders.some((path) => file.startsWith(path)));
    return { result, downloadBytes: runtimeFiles.reduce((sum, file) => sum + gzippedSize(file), 0) };
  } finally {
    await server.close();
  }
}

/**
 * @param {string[]} flags
 * @param {string} url
 * @param {string} module
 * @param {object} argument
 * @returns {Promise<unknown>}
 */
async function callInPage(flags, url, module, argument) {
  const browser = await launchChromium(flags);
  try {
    const page = await browser.newPage();
    await page.goto(url);
    return await page.evaluate(async ({ module, argument }) => (await import(module)).default(argument), {
      module: url + module,
      argument,
    });
  } finally {
    await browser.close();
  }
}

/** @type {Map<string, number>} */
const gzippedSizes = new Map();

/**
 * Remembered, because compressing ORT Web's binary takes longer than a measurement.
 * @param {string} file
 */
function gzippedSize(file) {
  const size = gzippedSizes.get(file) ?? gzipSync(readFileSync(file), { level: 9 }).length;
  gzippedSizes.set(file, size);
  return size;
}
