// Text generation with a trained model, which has to be exported with PyTorch.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../js/support/fixtures.mjs";
import {
  ALIASES,
  appWithBoth,
  appWithOverride,
  BUNDLERS,
  resultsInNode,
  resultsInPage,
  resultsOnOrt,
} from "./support/ort_app.mjs";
import { addZooModel } from "./support/ort_models.mjs";

const JOBS = {
  answer: [
    "generate",
    {
      model: "smollm2",
      prompt: [{ role: "user", content: "What is the capital of France?" }],
      // transformers.js knows the batch of an empty cache only by the name "batch_size".
      session_options: { freeDimensionOverrides: { batch: 1 } },
    },
  ],
};

test("transformers.js gives SmolLM2's answer as it does on ONNX Runtime Web", async (t) => {
  const models = folderWith(t, {});
  await addZooModel(models, "smollm2");
  const project = await appWithBoth(t);
  const expected = await resultsOnOrt(t, project, models, JOBS);
  assert.match(expected.answer.at(-1).content, /Paris/);

  await BUNDLERS.Vite(project, "dist", ALIASES);
  assert.deepEqual(await resultsInPage(t, join(project, "dist"), models, JOBS), expected);
  assert.deepEqual(await resultsInNode(process.execPath, await appWithOverride(t), models, JOBS), expected);
});
