import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { build } from "esbuild";
import * as imported from "firecrest/ort";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { failure } from "../js/support/fixtures.mjs";

const require = createRequire(import.meta.url);

test("import and require, of any of ORT Web's subpaths, give the same objects", async () => {
  for (const subpath of ["", "/all", "/wasm", "/webgl", "/webgpu", "/jspi"]) {
    for (const ort of [require(`firecrest/ort${subpath}`), await import(`firecrest/ort${subpath}`)]) {
      for (const [name, value] of Object.entries(imported)) assert.equal(ort[name], value, name);
    }
  }
});

test("the engine's errors are of firecrest's one class", async () => {
  await assert.rejects(
    require("firecrest/ort").InferenceSession.create("absent.onnx"),
    failure("READ_FAILED"),
  );
});

test("a bundle has one Tensor class, also where custom conditions have displaced the bundler's own", async () => {
  const contents = `import { Tensor } from "firecrest/ort/webgpu";
    export const isOne = Tensor === require("firecrest/ort").Tensor;`;
  for (const conditions of [undefined, ["onnxruntime-web-use-extern-wasm"]]) {
    const stdin = { contents, resolveDir: repositoryRoot };
    const { outputFiles } = await build({ stdin, conditions, bundle: true, format: "esm", write: false });
    const { isOne } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
    assert.equal(isOne, true);
  }
});
