import { coalesce } from "../common/coalesce.js";
import { find, html, messageOf, showError } from "../common/dom.js";
import { thumbnail } from "./canvas.js";
import { classify } from "./classify.js";
import { DIGITS, toDigitImage } from "./digit_image.js";
import { Pad } from "./pad.js";
import { fetchSamples } from "./samples.js";
import * as view from "./view.js";

const MODEL = "digits.onnx";

const pad = new Pad(find("#pad"));
const target = find("#target", HTMLSelectElement);
/** @type {Awaited<ReturnType<typeof import("./saliency.js").loadExplainer>> | undefined} */
let explainer;

/** @param {import("firecrest").Model} model */
async function readPad(model) {
  const image = toDigitImage(pad.read());
  const result = image && (await classify(model, image));
  view.showResult(image, result);
  if (!result || !explainer) return view.showExplanation();
  const digit = target.value ? Number(target.value) : result.digit;
  view.showExplanation(digit, await explainer.explain(image, digit));
}

async function offerSamples() {
  for (const { label, image } of await fetchSamples()) {
    const button = html("button", { type: "button", "aria-label": `Sample ${label}` }, thumbnail(image));
    button.addEventListener("click", () => pad.show(image));
    find("#samples").append(button);
  }
}

async function loadModel() {
  // Not a static import, so that the page can say so if the runtime is missing.
  const { load } = await import("firecrest");
  return load(MODEL);
}

/** Gradients need the larger binary, which the first answer should not wait for. */
async function loadSaliency() {
  try {
    explainer = await (await import("./saliency.js")).loadExplainer(MODEL);
  } catch (error) {
    showError("#saliency-error", `The saliency map could not be loaded. ${messageOf(error)}`);
  }
}

try {
  target.append(...DIGITS.map((digit) => new Option(digit)));
  find("#clear").addEventListener("click", () => pad.show(undefined));
  const [model] = await Promise.all([loadModel(), offerSamples()]);
  view.showModel(model);
  const update = coalesce(() => readPad(model), view.showFailure);
  pad.addEventListener("change", update);
  target.addEventListener("change", update);
  update();
  await loadSaliency();
  update();
} catch (error) {
  view.showFailure(error);
}
