// The package in Node, and as tools see it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ensureModernNode, ensureNpmProject, repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { projectWith, runIn, tarball } from "./support/packed.mjs";
import { appFile, assertOutcome, isFullMatrix, MODELS } from "./support/site.mjs";

const tool = async (name) => join(await ensureNpmProject("tests/package/tools"), "node_modules/.bin", name);

const PROJECT = {
  ...MODELS,
  "check.js": appFile("check.js"),
  // It leaves a model with threads behind, and must exit all the same.
  "main.js": `import { load, tensor } from "firecrest";
    import { check } from "./check.js";
    const options = JSON.parse(process.argv[2]);
    const loadConverted = (path, options) => load("." + path.replace("rotation.onnx", "rotation.crest"), options);
    globalThis.model = await loadConverted("/models/rotation.onnx", { threads: 2, ...options });
    console.log(JSON.stringify(await check({ load: loadConverted, tensor }, options)));`,
};

async function assertConvertsAndRuns(project) {
  await runIn(project, "npx", [
    "--no",
    "firecrest",
    "convert",
    "models/rotation.onnx",
    "-o",
    "models/rotation.crest",
  ]);
  for (const node of [process.execPath, await ensureModernNode()]) {
    for (const worker of [false, true]) {
      const { stdout } = await runIn(project, node, ["main.js", JSON.stringify({ worker })]);
      assertOutcome(JSON.parse(stdout), { worker, threads: 2 });
    }
  }
}

test("installed from the tarball, it converts a model and runs it in a script that exits", async (t) => {
  await assertConvertsAndRuns(await projectWith(t, PROJECT));
});

if (isFullMatrix) {
  test("installed from a git URL, it builds the last commit and does the same", async (t) => {
    const project = folderWith(t, { "package.json": '{ "private": true, "type": "module" }', ...PROJECT });
    const url = `git+${pathToFileURL(repositoryRoot)}`;
    await runIn(project, "npm", ["install", "--no-audit", "--no-fund", url], { timeout: 3_600_000 });
    await assertConvertsAndRuns(project);
  });
}

test("importing it on a server has no side effect", async (t) => {
  const script = `import { createHook } from "node:async_hooks";
    const effects = [];
    for (const name of ["fetch", "WebAssembly", "Worker", "navigator", "caches"])
      Object.defineProperty(globalThis, name, { get: () => void effects.push(name), configurable: true });
    process.getBuiltinModule = (name) => void effects.push(name);
    const state = () => JSON.stringify([Reflect.ownKeys(globalThis).map(String), process.eventNames()]);
    const before = state();
    const isOfImporting = /^(PROMISE|FSREQ|FILEHANDLE)/;
    const hook = createHook({ init: (_, type) => isOfImporting.test(type) || effects.push(type) }).enable();
    const entries = await Promise.all(["firecrest", "firecrest/graph", "firecrest/image", "firecrest/ort"].map((name) => import(name)));
    hook.disable();
    const isSame = state() === before;
    console.log(JSON.stringify({ effects, isSame, load: typeof entries[0].load }));`;
  const project = await projectWith(t, { "main.js": script });
  const { stdout } = await runIn(project, process.execPath, ["main.js"]);
  assert.deepEqual(JSON.parse(stdout), { effects: [], isSame: true, load: "function" });
});

test("require and import give the same exports", async (t) => {
  const script = `Promise.all(["firecrest", "firecrest/image"].map(async (name) => [require(name), await import(name)]))
    .then(([main, image]) => console.log(main[0].load === main[1].load, image[0].toTensor === image[1].toTensor, typeof main[0].load));`;
  const { stdout } = await runIn(await projectWith(t, { "main.cjs": script }), await ensureModernNode(), [
    "main.cjs",
  ]);
  assert.equal(stdout, "true true function\n");
});

test("publint finds nothing", async () => {
  const { stdout } = await runIn(repositoryRoot, await tool("publint"), ["--strict", await tarball()]);
  assert.match(stdout, /All good/);
});

test("the types resolve in every mode", async () => {
  const { stdout } = await runIn(repositoryRoot, await tool("attw"), [await tarball(), "--no-color"]);
  assert.match(stdout, /No problems found/);
});
