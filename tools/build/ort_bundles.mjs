// Writes `firecrest/ort`. Whichever way a program reaches it, there must be one `Tensor` class and one `env`:
// bundlers take ort.js for `import` and `require` alike, and all else takes ort.cjs, which ort.mjs passes on.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { repositoryRoot } from "../setup/index.mjs";
import { BUNDLING, DECLARATIONS, leaveTo } from "./bundling.mjs";

const ENTRY = "js/ort/index.ts";
const RUNTIME = /^\.\.\/index\.js$/;
const DEFERRED_LOAD = join(repositoryRoot, "js/ort/deferred_load.ts");

/** @type {import("esbuild").Plugin} */
const deferRuntime = {
  name: "defer the runtime",
  setup: (bundler) =>
    bundler.onResolve({ filter: RUNTIME }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "./index.js", external: true } : { path: DEFERRED_LOAD },
    ),
};

/** @param {string} folder */
export async function writeOrt(folder) {
  const { metafile } = await build({
    ...BUNDLING,
    entryPoints: [ENTRY],
    outfile: join(folder, "ort.js"),
    plugins: [leaveTo(RUNTIME, "./index.js")],
    metafile: true,
  });
  await build({
    ...BUNDLING,
    entryPoints: [ENTRY],
    outfile: join(folder, "ort.cjs"),
    format: "cjs",
    // This adds the list of exports from which Node makes named imports.
    platform: "node",
    // Only `createRequire` is given it, and that takes a path too.
    define: { "import.meta.url": "__filename" },
    plugins: [deferRuntime],
  });
  const names = Object.values(metafile.outputs)[0].exports.filter((name) => name !== "default");
  writeFileSync(
    join(folder, "ort.mjs"),
    `import ort from "./ort.cjs";\nexport const { ${names.join(", ")} } = ort;\nexport default ort.default;\n`,
  );
  writeDeclarations(folder);
}

/**
 * As CommonJS, whose types both kinds of module can import.
 * @param {string} folder
 */
function writeDeclarations(folder) {
  const imports = /"\.\/(\w+)\.js"/g;
  const read = (/** @type {string} */ name) =>
    readFileSync(join(DECLARATIONS, "ort", `${name}.d.ts`), "utf8");
  for (const file of ["ort.d.ts", "ort.d.cts"])
    writeFileSync(join(folder, file), read("index").replace(imports, '"./ort/$1.cjs"'));

  mkdirSync(join(folder, "ort"), { recursive: true });
  const reached = new Set(["api"]);
  for (const name of reached) {
    writeFileSync(join(folder, "ort", `${name}.d.cts`), read(name).replace(imports, '"./$1.cjs"'));
    for (const [, imported] of read(name).matchAll(imports)) reached.add(imported);
  }
}
