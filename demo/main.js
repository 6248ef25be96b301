import { classify } from "./classify.js";
import { decodePixels, toDigitImage } from "./digit_image.js";
import { Pad } from "./pad.js";
import * as view from "./view.js";

/**
 * Classifies what is on the pad now, and again after each change.
 * @param {import("firecrest").Model} model
 * @param {Pad} pad
 */
function follow(model, pad) {
  let running = Promise.resolve();
  let queued = false;

  async function update() {
    queued = false;
    const image = toDigitImage(pad.read());
    view.showResult(image, image && (await classify(model, image)));
  }

  // A pointer can move faster than a model runs. One queued update serves all the moves before it.
  function queueUpdate() {
    if (!queued) running = running.then(update).catch(view.showError);
    queued = true;
  }

  pad.addEventListener("change", queueUpdate);
  queueUpdate();
}

/** @param {Pad} pad */
async function offerSamples(pad) {
  const response = await fetch("samples.json");
  if (!response.ok) throw new Error(`${response.url} gave HTTP status ${response.status}.`);
  for (const { label, pixels } of await response.json()) {
    const image = decodePixels(pixels);
    view.addSampleButton(label, image).addEventListener("click", () => pad.show(image));
  }
}

async function loadModel() {
  // Not a static import, so that the page can say so if the runtime is missing.
  const { load } = await import("firecrest");
  return load("digits.onnx");
}

try {
  const pad = new Pad(view.padCanvas);
  view.clearButton.addEventListener("click", () => pad.show(undefined));
  const [model] = await Promise.all([loadModel(), offerSamples(pad)]);
  view.showModel(model);
  follow(model, pad);
} catch (error) {
  view.showError(error);
}
