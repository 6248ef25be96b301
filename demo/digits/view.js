// What the digit page shows of a result.
import { find, setText, showError } from "../common/dom.js";
import { formatPercent } from "../common/format.js";
import { showBars } from "./bars.js";
import { showInk, showSaliency } from "./canvas.js";
import { DIGITS } from "./digit_image.js";

/** @param {import("firecrest").Model} model */
export function showModel({ backend, threads }) {
  setText("#backend", backend);
  setText("#threads", String(threads));
}

/**
 * With no arguments, shows that the pad is blank.
 * @param {Float32Array} [image]
 * @param {Awaited<ReturnType<typeof import("./classify.js").classify>>} [result]
 */
export function showResult(image, result) {
  showError("#error");
  showInk(find("#model-input", HTMLCanvasElement), image);
  setText("#answer", result ? String(result.digit) : "?");
  setText("#status", result ? `${formatPercent(result.confidence)} sure` : "Waiting for a digit");
  setText("#time", result ? `${result.milliseconds.toFixed(2)} ms` : "–");
  showBars(find("#bars"), DIGITS, result?.probabilities);
}

/**
 * With no arguments, shows that there is nothing to explain.
 * @param {number} [digit]
 * @param {Float32Array} [saliency]
 */
export function showExplanation(digit, saliency) {
  showSaliency(find("#saliency", HTMLCanvasElement), saliency);
  setText("#explained", digit === undefined ? "the answer" : `the digit ${digit}`);
}

/** @param {unknown} error */
export function showFailure(error) {
  showResult();
  setText("#status", "Something went wrong");
  showError("#error", error);
}
