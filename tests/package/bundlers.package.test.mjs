import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BROWSERS, inChromium } from "./support/browsers.mjs";
import { esbuild, vite, webpack, withViteServer } from "./support/bundlers.mjs";
import { projectWith } from "./support/packed.mjs";
import {
  appFile,
  assertOutcome,
  isFullMatrix,
  MODELS,
  pageWith,
  STRICT_POLICY,
  serveFor,
} from "./support/site.mjs";

const APP = {
  "index.html": pageWith("/src/index.js"),
  "src/index.js": appFile("main.js"),
  "src/check.js": appFile("check.js"),
  "src/own_worker.js": appFile("own_worker.js"),
  ...MODELS,
};

const addPage = (project, script) => writeFileSync(join(project, "dist/index.html"), pageWith(script));

/** Each makes dist/, with no configuration. */
const BUNDLERS = {
  Vite: (project) => vite(project, ["build"]),
  ...(isFullMatrix && {
    "Vite 7": (project) => vite(project, ["build"], "vite7"),
    async webpack(project) {
      assert.equal(await webpack(project, { performance: false }), "webpack compiled successfully");
      addPage(project, "main.js");
    },
    async esbuild(project) {
      await esbuild(project, "dist", ["--minify", "--format=esm", "src/index.js", "src/own_worker.js"]);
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
    await esbuild(project, "dist", ["--minify", "--format=iife", "src/index.js"]);
    addPage(project, "index.js");
    const url = await serveFor(t, { routes: routesOf(project) });
    assert.match((await inChromium(url)).error, /^UNAVAILABLE .*import\.meta\.url.*runtimeFolder/);
    assertOutcome(await inChromium(`${url}/?options={"runtimeFolder":"/"}`), { worker: true, threads: 2 });
  });

  for (const version of ["vite", "vite7"]) {
    test(`the development server of ${version}`, async (t) => {
      const outcome = await withViteServer(await projectWith(t, APP), (url) => inChromium(url), version);
      assertOutcome(outcome, { worker: true, threads: 1 });
    });
  }
}
