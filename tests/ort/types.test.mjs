// Compiles the published types against those of `onnxruntime-common`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";

const COMMON = join(repositoryRoot, "node_modules/onnxruntime-common");

/** Each type that it exports, those in namespaces too, with an argument where it needs one. */
function exportedTypes() {
  const read = (name) => readFileSync(join(COMMON, "dist/esm", name), "utf8");
  const files = readdirSync(join(COMMON, "dist/esm")).filter(
    (name) => name.endsWith(".d.ts") && read("index.d.ts").includes(`'./${name.replace(".d.ts", ".js")}'`),
  );
  return files.flatMap((file) => {
    let namespace;
    return read(file)
      .split("\n")
      .flatMap((line) => {
        namespace =
          line.match(/^export declare namespace (\w+)/)?.[1] ?? (line === "}" ? undefined : namespace);
        const pattern = namespace
          ? /^ {4}(?:export )?(?:interface|type) (\w+)(<?)/
          : /^export (?:interface|type) (\w+)(<?)/;
        const [, name, generic] = line.match(pattern) ?? [];
        if (!name || name.endsWith("Fallback")) return [];
        return `${namespace ? `${namespace}.` : ""}${name}${generic && '<"float32">'}`;
      });
  });
}

/** Optional members need not match for two types to be assignable, so the keys are compared too. */
const comparison = (type, index) => `
  declare let ours${index}: ours.${type}, theirs${index}: theirs.${type};
  ours${index} = theirs${index};
  theirs${index} = ours${index};
  const keys${index} = (key: keyof theirs.${type}): keyof ours.${type} => key;`;

const USAGE = `
  import ort, { InferenceSession, Tensor, type TypedTensor } from "firecrest/ort";
  import * as subpath from "firecrest/ort/webgpu";

  export async function classify(pixels: Float32Array): Promise<bigint> {
    ort.env.wasm.numThreads = 2;
    const options: ort.InferenceSession.SessionOptions = { executionProviders: [{ name: "webgpu" }, "wasm"] };
    const session: subpath.InferenceSession = await InferenceSession.create("model.onnx", options);
    const image: TypedTensor<"float32"> = new Tensor(pixels, [1, 784]);
    await session.run({ image }, ["label"]);
    // @ts-expect-error The data must suit the type.
    new Tensor("float32", pixels).data satisfies Int32Array;
    // @ts-expect-error A feed is a tensor.
    await session.run({ image: pixels });
    return new Tensor("int64", [1]).data[0];
  }`;

function assertCompiles(t, files, packages, compilerOptions) {
  const config = { compilerOptions: { strict: true, noEmit: true, types: [], ...compilerOptions } };
  const folder = folderWith(t, { ...files, "tsconfig.json": JSON.stringify(config) });
  mkdirSync(join(folder, "node_modules"));
  for (const [name, path] of Object.entries(packages)) symlinkSync(path, join(folder, "node_modules", name));
  const tsc = join(repositoryRoot, "node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, ["-p", folder], { encoding: "utf8" });
  assert.equal(status, 0, stdout);
}

test("every type and value of onnxruntime-common has one here that can take its place, and the reverse", (t) => {
  const types = exportedTypes();
  for (const known of ["Tensor.Type", "InferenceSession.SessionOptions", "Env.WebGpuFlags", "Backend"])
    assert.ok(types.includes(known), known);
  const source = `
    import * as ours from "firecrest/ort";
    import * as theirs from "onnxruntime-common";
    const asTheirs: typeof theirs = ours;
    const asOurs: Omit<typeof ours, "default" | "listSupportedBackends"> = theirs;
    ${types.map(comparison).join("")}`;
  const packages = { firecrest: repositoryRoot, "onnxruntime-common": COMMON };
  assertCompiles(t, { "compare.mts": source }, packages, { module: "nodenext", lib: ["es2023", "dom"] });
});

test("the types serve both kinds of module and a bundler, with or without the DOM's", (t) => {
  const files = { "use.mts": USAGE, "use.cts": USAGE };
  for (const options of [
    { module: "node16", lib: ["es2022"] },
    { module: "preserve", lib: ["es2022", "dom"] },
  ])
    assertCompiles(t, files, { firecrest: repositoryRoot }, options);
});

test("the types import nothing from outside their folder", () => {
  const folder = join(repositoryRoot, "dist/types/ort");
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const imported = texts.flatMap((text) => text.match(/(?<=from "|import\(")[^"]+/g) ?? []);
  assert.ok(imported.length > 0);
  assert.deepEqual(
    imported.filter((path) => !path.startsWith("./")),
    [],
  );
});
