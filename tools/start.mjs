// `npm start` builds firecrest, classifies a handwritten digit in Node, and serves the demo.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { classify } from "../demo/digits/classify.js";
import { decodePixels, SIDE } from "../demo/digits/digit_image.js";
import { build } from "./build/index.mjs";
import { serveDemo } from "./serve_demo.mjs";
import { repositoryRoot, runTool } from "./setup/index.mjs";

const DEFAULT_PORT = 8080;
const SAMPLE_INDEX = 3;
const SHADES = " .:+#@";

/**
 * Two characters to a pixel, because a character is twice as tall as it is wide.
 * @param {Float32Array} image
 */
function textArt(image) {
  const cells = Array.from(image, (ink) => SHADES.charAt(Math.round(ink * (SHADES.length - 1))).repeat(2));
  return Array.from({ length: SIDE }, (_, y) => cells.slice(y * SIDE, (y + 1) * SIDE).join(""))
    .map((row) => row.trimEnd())
    .filter(Boolean)
    .join("\n");
}

async function classifySample() {
  // Not a static import, because dist/ may not have existed when this script began.
  const { load } = await import("firecrest");
  const samples = JSON.parse(readFileSync(join(repositoryRoot, "demo/samples.json"), "utf8"));
  const { label, pixels } = samples[SAMPLE_INDEX];
  const image = decodePixels(pixels);
  const model = await load(join(repositoryRoot, "demo/digits.onnx"));
  const { digit, confidence, milliseconds } = await classify(model, image);
  console.log(`\n${textArt(image)}\n`);
  console.log(`firecrest reads ${digit} (${(confidence * 100).toFixed(1)}% sure); MNIST labels it ${label}.`);
  console.log(
    `Backend ${model.backend}, threads: ${model.threads}, first run: ${milliseconds.toFixed(1)} ms.`,
  );
  await model.dispose();
}

await runTool(async () => {
  await build();
  await classifySample();
  const { url } = await serveDemo(process.env.PORT, DEFAULT_PORT);
  console.log(`\nDraw your own at ${url}/ (Ctrl+C stops the server).`);
});
