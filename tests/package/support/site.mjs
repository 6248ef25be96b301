// The files and the expectations that the tests of pages share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { serve } from "../../../tools/serve.mjs";
import { binarizerModel, rotationCase, rotationModel } from "../../js/support/models.mjs";

/** `npm test` runs one case of each kind, and `npm run test:release` all. */
export const isFullMatrix = Boolean(process.env.FIRECREST_FULL_MATRIX);

export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
export const MODELS = { "models/rotation.onnx": rotationModel(128, 3), "models/rare.onnx": binarizerModel() };
const rotated = [...rotationCase(64, 128, 3).y.data];

export const appFile = (name) => readFileSync(new URL(`../app/${name}`, import.meta.url), "utf8");
export const pageWith = (script) => `<!doctype html><script type="module" src="${script}"></script>`;

export async function serveFor(t, options) {
  const server = await serve(options);
  t.after(() => server.close());
  return server.url;
}

/** Checks what app/check.js has reported. */
export function assertOutcome({ values, ...facts }, expected) {
  assert.deepEqual(facts, { backend: "cpu", ...expected });
  assert.deepEqual(values, [rotated, rotated, [0, 1]]);
}
