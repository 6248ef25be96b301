// An app on transformers.js and vad-web, which is switched from ONNX Runtime Web without a change to its code.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { relativeError } from "../../../tools/models/tensors.mjs";
import {
  ensureNpmProject,
  launchChromium,
  repositoryRoot,
  SOFTWARE_WEBGPU_FLAGS,
} from "../../../tools/setup/index.mjs";
import { folderWith } from "../../js/support/fixtures.mjs";
import { esbuild, vite, webpack, withViteServer } from "./bundlers.mjs";
import { runIn, tarball } from "./packed.mjs";
import { pageWith, serveFor } from "./site.mjs";

const libraries = await ensureNpmProject("tests/package/ort_apps");

const VAD_ASSETS = join(libraries, "node_modules/@ricky0123/vad-web/dist/");
const ORT_PACKAGES = ["onnxruntime-web", "onnxruntime-node", "onnxruntime-common"];
const isOfOrt = (path) => path.includes("node_modules/onnxruntime-");
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const npmInstall = (project, ...args) =>
  runIn(project, "npm", ["install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", ...args]);

/** The libraries as npm has installed them, less ONNX Runtime. */
function appFor(t) {
  const project = folderWith(t, {
    "package.json": JSON.stringify({ ...readJson(libraries, "package.json"), type: "module" }),
    "index.html": pageWith("/main.js"),
    "main.js": 'import * as tasks from "./tasks.js"; globalThis.tasks = tasks;',
    "tasks.js": readFileSync(new URL("../ort_apps/tasks.js", import.meta.url)),
  });
  cpSync(join(libraries, "node_modules"), join(project, "node_modules"), {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !isOfOrt(path) && basename(path) !== ".package-lock.json",
  });
  return project;
}

/** ONNX Runtime Web stays installed beside firecrest, so a bundler takes it wherever an alias misses. */
export async function appWithBoth(t) {
  const project = appFor(t);
  await runIn(project, "tar", [
    "xzf",
    await tarball(),
    "--one-top-level=node_modules/firecrest",
    "--strip-components=1",
  ]);
  for (const name of ["onnxruntime-web", "onnxruntime-common"])
    symlinkSync(join(repositoryRoot, "node_modules", name), join(project, "node_modules", name));
  return project;
}

/** Follows docs/migrating.md, but keeps the rest of the lock file, so that npm needs no registry. */
export async function appWithOverride(t) {
  const project = appFor(t);
  const lock = readJson(libraries, "package-lock.json");
  lock.packages = Object.fromEntries(Object.entries(lock.packages).filter(([path]) => !isOfOrt(path)));
  writeFileSync(join(project, "package-lock.json"), JSON.stringify(lock));

  await runIn(project, "tar", [
    "xzf",
    await tarball(),
    "--strip-components=2",
    "package/dist/ort-override.tgz",
  ]);
  const manifest = readJson(project, "package.json");
  for (const name of ORT_PACKAGES) {
    manifest.dependencies[name] = "file:ort-override.tgz";
    manifest.overrides = { ...manifest.overrides, [name]: `$${name}` };
  }
  writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
  await npmInstall(project, await tarball());
  return project;
}

export const ALIASES = { "onnxruntime-web": "firecrest/ort", "onnxruntime-common": "firecrest/ort" };

/** Each writes a production build into the folder `out` of a project. */
export const BUNDLERS = {
  async Vite(project, out, alias = {}) {
    writeFileSync(
      join(project, "vite.config.js"),
      `export default ${JSON.stringify({ resolve: { alias } })};`,
    );
    await vite(project, ["build", "--outDir", out]);
  },
  async webpack(project, out, alias = {}) {
    await webpack(project, { entry: "./main.js", output: { path: join(project, out) }, resolve: { alias } });
    writeFileSync(join(project, out, "index.html"), pageWith("/main.js"));
  },
  async esbuild(project, out, alias = {}) {
    const aliases = Object.entries(alias).map(([name, replacement]) => `--alias:${name}=${replacement}`);
    await esbuild(project, out, ["main.js", "--format=esm", ...aliases]);
    writeFileSync(join(project, out, "index.html"), pageWith("/main.js"));
  },
};

/** The files of a build that are ONNX Runtime's binaries, or hold its code that loads them. */
export function filesOfOrt(folder) {
  const isOrts = (file) =>
    file.endsWith(".wasm")
      ? readFileSync(join(folder, file)).includes("onnxruntime")
      : /\.m?js$/.test(file) && readFileSync(join(folder, file), "utf8").includes("_OrtCreateSession");
  return readdirSync(folder, { recursive: true }).filter(isOrts);
}

/**
 * Calls functions of tasks.js in Chromium, and resolves to their results. `jobs` gives each name a function's name
 * and its argument. Only with `onOrt` are ONNX Runtime's own files served.
 */
export async function resultsInPage(t, build, models, jobs, { onOrt = false } = {}) {
  const routes = { "/": build, "/models/": models, "/vad/": VAD_ASSETS };
  if (onOrt) routes["/ort/"] = join(repositoryRoot, "node_modules/onnxruntime-web/dist");
  // The oracle gets no threads, as they spin and are slow on a busy machine.
  return resultsAt(await serveFor(t, { routes, isolated: !onOrt }), jobs, onOrt);
}

/** Like `resultsInPage`, from Vite's development server, which bundles each dependency by itself. */
export async function resultsInDevelopment(t, project, alias, models, jobs) {
  const files = await serveFor(t, { routes: { "/models/": models, "/vad/": VAD_ASSETS } });
  const server = { proxy: { "/models": files, "/vad": files } };
  const config = { resolve: { alias }, server, optimizeDeps: { entries: ["index.html"] } };
  writeFileSync(join(project, "vite.config.js"), `export default ${JSON.stringify(config)};`);
  return withViteServer(project, (url) => resultsAt(url, jobs, false));
}

async function resultsAt(url, jobs, onOrt) {
  const browser = await launchChromium(SOFTWARE_WEBGPU_FLAGS);
  try {
    const page = await browser.newPage();
    const strayRequests = [];
    await page.route(
      ({ origin }) => origin !== url,
      (route) => strayRequests.push(route.request().url()) && route.abort(),
    );
    await page.goto(url);
    const results = await page.evaluate(
      async ({ jobs, onOrt }) => {
        tasks.configure({ models: "/models/", wasmPaths: onOrt && "/ort/" });
        const results = {};
        for (const [name, [task, job]] of Object.entries(JSON.parse(jobs)))
          results[name] = await tasks[task]({
            ...job,
            ...(job?.samples && { assets: "/vad/", wasmPaths: "/ort/" }),
          });
        return results;
      },
      // Playwright is slow to pass long arrays.
      { jobs: JSON.stringify(jobs), onOrt },
    );
    assert.deepEqual(strayRequests, []);
    return results;
  } finally {
    await browser.close();
  }
}

/** The oracle. */
export async function resultsOnOrt(t, project, models, jobs) {
  await BUNDLERS.esbuild(project, "on-ort");
  assert.notDeepEqual(filesOfOrt(join(project, "on-ort")), []);
  return resultsInPage(t, join(project, "on-ort"), models, jobs, { onOrt: true });
}

/** Like `resultsInPage`, in a script that must exit by itself. */
export async function resultsInNode(program, project, models, jobs) {
  writeFileSync(join(project, "jobs.json"), JSON.stringify(jobs));
  const script = `import { readFileSync, writeFileSync } from "node:fs";
    import * as tasks from "./tasks.js";
    globalThis.fetch = async (path) => new Response(readFileSync(path));
    tasks.configure({ models: ${JSON.stringify(models)} });
    const results = {};
    for (const [name, [task, job]] of Object.entries(JSON.parse(readFileSync("jobs.json"))))
      results[name] = await tasks[task]({ ...job, ...(job?.samples && { assets: ${JSON.stringify(VAD_ASSETS)} }) });
    writeFileSync("results.json", JSON.stringify(results));`;
  writeFileSync(join(project, "in_node.js"), script);
  await runIn(project, program, ["in_node.js"]);
  return readJson(project, "results.json");
}

/** The zoo's bound for float32, where engines differ only in how sums round. */
const FLOAT32_BOUND = 1e-4;

/** Texts and times must be equal. */
export function assertSameResults(t, actual, expected) {
  assert.deepEqual(Object.keys(actual), Object.keys(expected));
  for (const [name, wanted] of Object.entries(expected)) {
    if (typeof wanted === "string" || Array.isArray(wanted)) {
      assert.deepEqual(actual[name], wanted, name);
    } else {
      const error = relativeError(actual[name], wanted);
      t.diagnostic(`${name}: relative error ${error.toExponential(1)}`);
      assert.ok(error <= FLOAT32_BOUND, `${name} has a relative error of ${error}`);
    }
  }
}
