import { html, track } from "../common/dom.js";
import { formatPercent } from "../common/format.js";

/**
 * Fills a list with a bar for each label.
 * @param {HTMLElement} list
 * @param {string[]} labels
 * @param {Float32Array} [probabilities] Without them, the bars are empty.
 */
export function showBars(list, labels, probabilities) {
  const best = probabilities?.indexOf(Math.max(...probabilities));
  const bars = labels.map((label, index) =>
    html(
      "li",
      { class: index === best && "best" },
      html("span", { class: "label" }, label),
      track(probabilities?.[index] ?? 0),
      html("span", { class: "value" }, probabilities ? formatPercent(probabilities[index]) : ""),
    ),
  );
  list.replaceChildren(...bars);
}
