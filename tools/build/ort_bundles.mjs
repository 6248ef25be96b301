// Writes `firecrest/ort`. Whichever way a program reaches it, there must be one `Tensor` class and one `env`:
// bundlers take ort.js for `import` and `require` alike, and all else takes ort.cjs, which ort.mjs passes on.
import { execFile } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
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
    // Only `createRequire` is given it, and that takes a path too.
    define: { "import.meta.url": "__filename" },
    plugins: [deferRuntime],
  });
  const names = Object.values(metafile.outputs)[0].exports.filter((name) => name !== "default");
  writeFileSync(
    join(folder, "ort.mjs"),
    `import ort from "./ort.cjs";\nexport const { ${names.join(", ")} } = ort;\nexport default ort.default;\n`,
  );
  // entries.mjs copies the modules that this one passes on.
  const types = readFileSync(join(DECLARATIONS, "ort/index.d.ts"), "utf8").replaceAll('"./', '"./types/ort/');
  for (const file of ["ort.d.ts", "ort.d.cts"]) writeFileSync(join(folder, file), types);
  await packOverride(folder);
}

/**
 * As a tarball, since an npm override needs a package with `exports` of its own, which a folder inside another
 * package may not have.
 * @param {string} folder
 */
async function packOverride(folder) {
  const source = join(repositoryRoot, "ort-override");
  const { name, version } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  // An outer `npm pack --dry-run` or `--json` passes its settings on.
  const flags = ["--no-dry-run", "--no-json", "--silent", "--pack-destination", folder];
  await promisify(execFile)("npm", ["pack", source, ...flags], { cwd: source });
  renameSync(join(folder, `${name}-${version}.tgz`), join(folder, "ort-override.tgz"));
}
