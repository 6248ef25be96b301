// Assembles dist/ from the TypeScript in js/, the two WebAssembly builds and the command line.
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { repositoryRoot, run, withLock } from "../setup/index.mjs";
import { BUNDLING, DECLARATIONS, leaveTo } from "./bundling.mjs";
import { buildFolder } from "./cmake.mjs";
import { writeEntries } from "./entries.mjs";
import { writeOrt } from "./ort_bundles.mjs";

const DIST = join(repositoryRoot, "dist");
const STAGING = buildFolder("package");
/** By its name in the package: where a binary and its glue are linked, without their extensions. */
const BINARIES = {
  "firecrest-baseline.wasm": linked("wasm-simd", "lean"),
  "firecrest-relaxed.wasm": linked("wasm-relaxed", "lean"),
  "firecrest-full-baseline.wasm": linked("wasm-simd", "full"),
  "firecrest-full-relaxed.wasm": linked("wasm-relaxed", "full"),
};

/** Tells bundlers to leave an import of a URL alone. Minifying would drop these from the source. */
const UNBUNDLED_IMPORT = "import(/* webpackIgnore: true *//* @vite-ignore */";

/** Needs both WebAssembly presets to be built. */
export async function writePackage() {
  await withLock(DIST, async () => {
    rmSync(STAGING, { recursive: true, force: true });
    await bundleScripts(sharedGlue());
    await writeDeclarations();
    writeEntries(STAGING);
    await writeOrt(STAGING);
    for (const [name, stem] of Object.entries(BINARIES)) {
      writeFileSync(join(STAGING, name), readFileSync(`${stem}.wasm`));
    }
    copyCommandLine();
    publish();
  });
}

/**
 * @param {string} preset
 * @param {string} edition
 */
function linked(preset, edition) {
  return join(buildFolder(preset), "wasm", edition);
}

/** The full baseline glue serves every binary, as it has each import that any of them needs. */
function sharedGlue() {
  const glue = `${BINARIES["firecrest-full-baseline.wasm"]}.cjs`;
  const shared = interfaceOf(glue);
  for (const [name, stem] of Object.entries(BINARIES)) {
    const own = interfaceOf(`${stem}.cjs`);
    const mismatches = [
      ...own.imports.filter((entry) => !shared.imports.includes(entry)),
      ...shared.exports.filter((entry) => !own.exports.includes(entry)),
    ];
    if (mismatches.length > 0) throw new Error(`The glue does not fit ${name} in: ${mismatches.join(", ")}.`);
  }
  return glue;
}

/**
 * What a glue gives its binary and takes from it. The binary itself cannot be asked, since Node 20 cannot
 * compile relaxed SIMD.
 * @param {string} glue
 */
function interfaceOf(glue) {
  const text = readFileSync(glue, "utf8");
  const imports = text.match(/wasmImports=\{(.+?)\}/)?.[1].split(",");
  const exports = text.match(/(?<=wasmExports\[")[^"]+/g);
  if (!imports || !exports) throw new Error(`${glue} does not list its imports and exports as expected.`);
  return { imports, exports };
}

/** @param {string} glue */
async function bundleScripts(glue) {
  // Each stands alone, since bundlers copy the last two as they are, and under other names.
  const entryPoints = {
    index: "js/main.ts",
    "firecrest-worker": "js/worker/main.ts",
    "firecrest-webgpu": "webgpu/index.ts",
  };
  const { outputFiles } = await build({
    ...BUNDLING,
    entryPoints,
    outdir: STAGING,
    write: false,
    alias: { "firecrest:glue": glue },
    // These remove what the glue does on import: registering with an AMD loader, and taking over any worker
    // that has Emscripten's name for a thread, even another library's.
    define: { define: "undefined", "globalThis.self": "undefined" },
  });
  mkdirSync(STAGING, { recursive: true });
  for (const { path, text } of outputFiles)
    writeFileSync(path, text.replaceAll(/\bimport\(/g, UNBUNDLED_IMPORT));

  await build({
    ...BUNDLING,
    entryPoints: { graph: "js/graph/index.ts", image: "js/image/index.ts" },
    outdir: STAGING,
    // There must be only one class of errors, and one compiled binary.
    plugins: [leaveTo(/\/errors\.js$|^\.\.\/(index|main)\.js$/, "./index.js")],
  });
}

async function writeDeclarations() {
  const tsc = join(repositoryRoot, "node_modules/.bin/tsc");
  await run(tsc, ["-p", "js", "--emitDeclarationOnly", "--outDir", DECLARATIONS]);
}

/** `npx firecrest`, in a folder of its own, which no page needs. */
function copyCommandLine() {
  const scripts = join(repositoryRoot, "tools/cli/npx");
  const files = [
    ...readdirSync(scripts).flatMap((name) => (name.endsWith(".mjs") ? join(scripts, name) : [])),
    ...["firecrest.cjs", "firecrest.wasm"].map((name) => join(buildFolder("wasm-simd"), "bin", name)),
  ];
  mkdirSync(join(STAGING, "cli"));
  for (const file of files) copyFileSync(file, join(STAGING, "cli", basename(file)));
}

/** @param {string} folder */
function filesIn(folder) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
}

/** File by file, so that a server or a test that is reading dist/ never finds it empty. */
function publish() {
  const files = filesIn(STAGING);
  for (const file of files) {
    mkdirSync(dirname(join(DIST, file)), { recursive: true });
    renameSync(join(STAGING, file), join(DIST, file));
  }
  for (const file of filesIn(DIST)) {
    if (!files.includes(file)) rmSync(join(DIST, file));
  }
}
