// Where a measurement runs. Each starts from nothing, so that no engine inherits compiled code or a cache.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { callInFreshNode } from "../models/fresh_node.mjs";
import { serve } from "../serve.mjs";
import { ensureChromium, ensureModernNode, repositoryRoot } from "../setup/index.mjs";

/** @import { Job, Timing } from "./measure.mjs" */
/** @typedef {Timing & { downloadBytes?: number }} Measurement */

/**
 * @typedef {object} Host
 * @property {string} title
 * @property {() => Promise<string>} program
 * @property {(job: Job) => Promise<Measurement>} measure
 */

const ENGINE_FOLDERS = {
  firecrest: join(repositoryRoot, "dist"),
  ort: join(repositoryRoot, "node_modules/onnxruntime-web/dist"),
};

/** @type {Record<string, Host>} */
export const HOSTS = {
  node: { title: "Node", program: ensureModernNode, measure: measureInNode },
  chromium: { title: "Chromium", program: ensureChromium, measure: measureInChromium },
};

/** @param {Host} host */
export async function describeHost({ title, program }) {
  const { stdout } = spawnSync(await program(), ["--version"], { encoding: "utf8" });
  return `${title} ${stdout.match(/\d+(\.\d+)+/)?.[0]}`;
}

/** @param {Job} job */
async function measureInNode(job) {
  return /** @type {Timing} */ (await callInFreshNode(new URL("measure.mjs", import.meta.url), job));
}

/** @param {Job} job */
async function measureInChromium(job) {
  const engineFolder = realpathSync(ENGINE_FOLDERS[job.engine]) + sep;
  /** @type {Set<string>} */
  const fetched = new Set();
  const server = await serve({
    routes: {
      "/tools/": join(repositoryRoot, "tools"),
      "/model/": job.folder,
      [`/${job.engine}/`]: engineFolder,
    },
    onFile: (file) => fetched.add(file),
  });
  try {
    const timing = await measureInPage(`${server.url}/tools/bench/`, {
      ...job,
      folder: `${server.url}/model`,
    });
    const runtimeFiles = [...fetched].filter((file) => file.startsWith(engineFolder));
    return { ...timing, downloadBytes: runtimeFiles.reduce((sum, file) => sum + gzippedSize(file), 0) };
  } finally {
    await server.close();
  }
}

/**
 * @param {string} url
 * @param {Job} job
 * @returns {Promise<Timing>}
 */
async function measureInPage(url, job) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath: await ensureChromium(), args: ["--disable-quic"] });
  try {
    const page = await browser.newPage();
    await page.goto(url);
    const module = `${url}measure.mjs`;
    return await page.evaluate(async ({ module, job }) => (await import(module)).default(job), {
      module,
      job,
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
