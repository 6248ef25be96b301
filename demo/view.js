// Everything that reads or writes the page's elements.
import { showInk } from "./canvas.js";

const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [parent]
 */
function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page lacks ${selector}.`);
  return element;
}

/** @type {(selector: string, text: string, parent?: ParentNode) => void} */
const setText = (selector, text, parent) => {
  find(selector, HTMLElement, parent).textContent = text;
};

export const padCanvas = find("#pad", HTMLCanvasElement);
export const clearButton = find("#clear", HTMLButtonElement);

const bars = Array.from({ length: 10 }, (_, digit) => {
  const bar = document.importNode(find("li", HTMLLIElement, find("#bar", HTMLTemplateElement).content), true);
  setText(".digit", String(digit), bar);
  return find("#bars", HTMLElement).appendChild(bar);
});

/**
 * @param {number} label
 * @param {Float32Array} image
 */
export function addSampleButton(label, image) {
  const template = find("#sample", HTMLTemplateElement).content;
  const button = document.importNode(find("button", HTMLButtonElement, template), true);
  button.setAttribute("aria-label", `Sample ${label}`);
  showInk(find("canvas", HTMLCanvasElement, button), image);
  return find("#samples", HTMLElement).appendChild(button);
}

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
  find("#error", HTMLElement).hidden = true;
  showInk(find("#model-input", HTMLCanvasElement), image);
  setText("#answer", result ? String(result.digit) : "?");
  setText("#status", result ? `${percent.format(result.confidence)} sure` : "Waiting for a digit");
  setText("#time", result ? `${result.milliseconds.toFixed(2)} ms` : "–");
  bars.forEach((bar, digit) => {
    const probability = result?.probabilities[digit] ?? 0;
    bar.style.setProperty("--probability", probability.toFixed(4));
    bar.classList.toggle("best", digit === result?.digit);
    setText(".share", result ? percent.format(probability) : "", bar);
  });
}

/** @param {unknown} error */
export function showError(error) {
  showResult();
  setText("#status", "Something went wrong");
  setText("#error", error instanceof Error ? error.message : String(error));
  find("#error", HTMLElement).hidden = false;
}
