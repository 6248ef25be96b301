// The package's types, and the entry points of `firecrest`, `firecrest/graph` and `firecrest/image` for `require`.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DECLARATIONS } from "./bundling.mjs";

/** By its name in dist/: the module in js/. */
const ENTRIES = { index: "index", graph: "graph/index", image: "image/index" };

/**
 * `require` gets the ES module itself, as a second copy would have its own class of errors.
 * @param {string} folder
 */
export function writeEntries(folder) {
  for (const [name, module] of Object.entries(ENTRIES)) {
    writeFileSync(join(folder, `${name}.cjs`), `module.exports = require("./${name}.js");\n`);
    for (const extension of ["d.ts", "d.cts"])
      writeFileSync(join(folder, `${name}.${extension}`), `export * from "./types/${module}.js";\n`);
  }
  copyDeclarations([...Object.values(ENTRIES), "ort/api"], join(folder, "types"));
  // Both kinds of module can import the types of CommonJS.
  writeFileSync(join(folder, "types/package.json"), '{ "type": "commonjs" }\n');
}

/**
 * Copies only the declarations that the modules reach.
 * @param {string[]} modules
 * @param {string} folder
 */
function copyDeclarations(modules, folder) {
  const reached = new Set(modules);
  for (const name of reached) {
    const text = readFileSync(join(DECLARATIONS, `${name}.d.ts`), "utf8");
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, `${name}.d.ts`), text);
    for (const [, imported] of text.matchAll(/(?:from |import\()"(\..+?)\.js"/g))
      reached.add(join(dirname(name), imported));
  }
}
