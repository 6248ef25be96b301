import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ensureModernNode, ensureNpmProject } from "../../tools/setup/index.mjs";
import { BROWSERS, inChromium } from "./support/browsers.mjs";
import { projectWith, runIn } from "./support/packed.mjs";
import {
  appFile,
  assertOutcome,
  isFullMatrix,
  MODELS,
  pageWith,
  STRICT_POLICY,
  serveFor,
} from "./support/site.mjs";

const tools = join(await ensureNpmProject("tests/package/tools"), "node_modules");
const node = await ensureModernNode();
const APP = {
  "index.html": pageWith("/src/index.js"),
  "src/index.js": appFile("main.js"),
  "src/check.js": appFile("check.js"),
  "src/own_worker.js": appFile("own_worker.js"),
  ...MODELS,
};

const viteOf = (name) => join(tools, name, "bin/vite.js");
const addPage = (project, script) => writeFileSync(join(project, "dist/index.html"), pageWith(script));
const esbuild = (project, ...args) =>
  runIn(project, join(tools, ".bin/esbuild"), ["--bundle", "--minify", "--outdir=dist", ...args]);
/** The line that docs/deployment.md gives. */
const copyRuntime = (project) =>
  runIn(project, "sh", ["-c", "cp node_modules/firecrest/dist/firecrest-* dist/"]);

/** Each makes dist/, with no configuration. */
const BUNDLERS = {
  Vite: (project) => runIn(project, node, [viteOf("vite"), "build"]),
  ...(isFullMatrix && {
    "Vite 7": (project) => runIn(project, node, [viteOf("vite7"), "build"]),
    async webpack(project) {
      const script = `require(${JSON.stringify(join(tools, "webpack"))})({ mode: "production", performance: false },
        (error, stats) => console.error(error ?? stats.toString("errors-warnings")))`;
      const { stderr } = await runIn(project, node, ["--eval", script]);
      assert.equal(stderr.trim(), "webpack compiled successfully");
      addPage(project, "main.js");
    },
    async esbuild(project) {
      await esbuild(project, "--format=esm", "src/index.js", "src/own_worker.js");
      await copyRuntime(project);
      addPage(project, "index.js");
    },
  }),
};

const routesOf = (project) => ({ "/": join(project, "dist"), "/models/": join(project, "models") });

for (const [bundler, bundle] of Object.entries(BUNDLERS)) {
  test(`a production build by ${bundler}`, async (t) => {
    const project = await projectWith(t, APP);
    const { stderr = "" } = (await bundle(project)) ?? {};
    assert.equal(stderr, "");
    const site = { routes: routesOf(project), headers: { "Content-Security-Policy": STRICT_POLICY } };
    const [isolated, plain] = [await serveFor(t, site), await serveFor(t, { ...site, isolated: false })];

    for (const [browser, visit] of BROWSERS) {
      await t.test(`has two threads in ${browser} with isolation`, async () => {
        assertOutcome(await visit(isolated), { worker: true, threads: 2 });
      });
      await t.test(`has one thread in ${browser} without it`, async () => {
        assertOutcome(await visit(plain), { worker: true, threads: 1 });
      });
    }
    await t.test("runs in the application's own worker", async () => {
      assertOutcome(await inChromium(`${isolated}/?own-worker`), { worker: false, threads: 2 });
    });
    await t.test("runs on WebGPU", async () => {
      const outcome = await inChromium(`${isolated}/?options={"backend":"webgpu"}`);
      assertOutcome(outcome, { backend: "webgpu", worker: true, threads: 2 });
    });
  });
}

if (isFullMatrix) {
  test("a bundle without import.meta says what to do, and then works", async (t) => {
    const project = await projectWith(t, APP);
    await esbuild(project, "--format=iife", "src/index.js");
    await copyRuntime(project);
    addPage(project, "index.js");
    const url = await serveFor(t, { routes: routesOf(project) });
    assert.match((await inChromium(url)).error, /^UNAVAILABLE .*import\.meta\.url.*runtimeFolder/);
    assertOutcome(await inChromium(`${url}/?options={"runtimeFolder":"/"}`), { worker: true, threads: 2 });
  });

  for (const vite of ["vite", "vite7"]) {
    test(`the development server of ${vite}`, async (t) => {
      const project = await projectWith(t, APP);
      const server = spawn(node, [viteOf(vite), "--host", "127.0.0.1", "--port", "0"], {
        cwd: project,
        env: { ...process.env, NO_COLOR: "1" },
      });
      const exit = once(server, "exit");
      try {
        let output = "";
        for await (const text of server.stdout.iterator({ destroyOnReturn: false })) {
          output += text;
          if (/http:\S+\//.test(output)) break;
        }
        assertOutcome(await inChromium(output.match(/http:\S+\//)[0]), { worker: true, threads: 1 });
      } finally {
        server.kill();
        await exit;
      }
    });
  }
}
