// Unmodified transformers.js and vad-web on firecrest/ort must give what they give on ONNX Runtime Web.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ensureModernNode, repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import {
  ALIASES,
  appWithBoth,
  appWithOverride,
  assertSameResults,
  BUNDLERS,
  filesOfOrt,
  resultsInDevelopment,
  resultsInNode,
  resultsInPage,
  resultsOnOrt,
} from "./support/ort_app.mjs";
import { addTinyDecoder, addZooModel, recordedSpeech } from "./support/ort_models.mjs";
import { runIn } from "./support/packed.mjs";
import { isFullMatrix } from "./support/site.mjs";

const samples = await recordedSpeech();
const JOBS = {
  embeddings: ["embed", { texts: ["The ferry left the harbour an hour late.", "What a dull film."] }],
  text: ["generate", { model: "tiny-decoder", prompt: "the quick brown fox" }],
  operations: ["tensorOperations"],
  speech: ["findSpeech", { samples }],
  "microphone, legacy": ["listen", { samples, model: "legacy" }],
  "microphone, v5": ["listen", { samples, model: "v5" }],
};

test("an app on transformers.js and vad-web", async (t) => {
  const models = folderWith(t, {});
  await addZooModel(models, "minilm");
  await addTinyDecoder(models);
  const [aliased, overridden] = [await appWithBoth(t), await appWithOverride(t)];

  const expected = await resultsOnOrt(t, aliased, models, JOBS);
  assert.equal(expected.speech.length, 2);
  assert.ok(new Set(expected.text.split(" ")).size > 10, expected.text);

  const assertBuildWorks = async (t, bundler, project, alias) => {
    await BUNDLERS[bundler](project, bundler, alias);
    assert.deepEqual(filesOfOrt(join(project, bundler)), []);
    assertSameResults(t, await resultsInPage(t, join(project, bundler), models, JOBS), expected);
  };
  for (const bundler of isFullMatrix ? Object.keys(BUNDLERS) : ["Vite"]) {
    await t.test(`is switched by an alias in ${bundler}`, (t) =>
      assertBuildWorks(t, bundler, aliased, ALIASES),
    );
    if (isFullMatrix)
      await t.test(`is switched by an override in ${bundler}`, (t) =>
        assertBuildWorks(t, bundler, overridden),
      );
  }

  for (const [name, program] of [
    ["Node", process.execPath],
    ...(isFullMatrix ? [["Node 24", await ensureModernNode()]] : []),
  ]) {
    await t.test(`is switched by an override in ${name}`, async (t) => {
      assertSameResults(t, await resultsInNode(program, overridden, models, JOBS), expected);
    });
  }

  await t.test(
    "has one Tensor class under all the overridden names, without require() of ES modules",
    async () => {
      const script = `const names = ["firecrest/ort", "onnxruntime-common", "onnxruntime-node", "onnxruntime-web/webgpu"];
      Promise.all(names.map((name) => import(name))).then((imported) => {
        const all = [...imported, ...imported.map((ort) => ort.default), ...names.map((name) => require(name))];
        const { ort_tensor } = require("@huggingface/transformers").ones([1]);
        console.log(all.map(({ Tensor }) => ort_tensor instanceof Tensor).join());
      });`;
      const flags = ["--no-experimental-require-module", "--input-type=commonjs", "--eval", script];
      const { stdout } = await runIn(overridden, await ensureModernNode(), flags);
      assert.equal(stdout.trim(), Array(12).fill(true).join());
    },
  );

  await t.test("has types under the overridden names", async () => {
    const source = `import * as ort from "onnxruntime-web/webgpu";
      import { Tensor } from "onnxruntime-common";
      export const feeds: ort.InferenceSession.FeedsType = { x: new Tensor("float32", [1]) };`;
    const files = ["typed.mts", "typed.cts"];
    for (const file of files) writeFileSync(join(overridden, file), source);
    const tsc = join(repositoryRoot, "node_modules/.bin/tsc");
    const { stdout } = await runIn(overridden, tsc, ["--noEmit", "--strict", "--module", "node16", ...files]);
    assert.equal(stdout, "");
  });

  if (isFullMatrix) {
    await t.test("is switched by an alias in Vite's development server", async (t) => {
      assertSameResults(t, await resultsInDevelopment(t, aliased, ALIASES, models, JOBS), expected);
    });
    await t.test("runs on WebGPU, where the decoder's cache stays", async (t) => {
      const { embeddings, text } = expected;
      const onGpu = ([task, job]) => [task, { ...job, device: "webgpu" }];
      const jobs = { embeddings: onGpu(JOBS.embeddings), text: onGpu(JOBS.text) };
      assertSameResults(t, await resultsInPage(t, join(aliased, "Vite"), models, jobs), { embeddings, text });
    });
  }
});
