// The chart of a memory plan. Steps go to the right, and the slots of memory are stacked upwards.
import { find, html, setText, showFacts, svg } from "../common/dom.js";
import { formatBytes, formatCount, formatPercent } from "../common/format.js";

/** @import { MemoryPlan } from "firecrest/graph" */

const MAX_LISTED_VALUES = 4;

export class MemoryView {
  #chart = find("#memory-chart", SVGSVGElement);
  #slider = find("#memory-step", HTMLInputElement);
  /** @type {MemoryPlan | undefined} */
  #plan;
  /** @type {SVGRectElement[]} */
  #blocks = [];
  #cursor = svg("rect", { class: "cursor", width: 1, height: 100 });

  constructor() {
    this.#slider.addEventListener("input", () => this.#showStep());
    /** @param {PointerEvent} event */
    const point = ({ clientX }) => {
      const { x, width } = this.#chart.getBoundingClientRect();
      this.#slider.valueAsNumber = Math.floor(((clientX - x) / width) * (this.#plan?.steps.length ?? 0));
      this.#showStep();
    };
    this.#chart.addEventListener("pointermove", point);
    this.#chart.addEventListener("pointerdown", point);
  }

  /** @param {MemoryPlan} [plan] Nothing hides the chart. */
  show(plan) {
    this.#plan = plan;
    find("#memory").hidden = !plan;
    if (!plan) return;
    const { steps, values, workingBytes, unplannedBytes } = plan;
    showFacts("#memory-facts", {
      Planned: formatBytes(workingBytes),
      Unshared: formatBytes(unplannedBytes),
      Saved: formatPercent(1 - workingBytes / unplannedBytes || 0),
    });

    const { offsets, total } = stackSlots(values);
    // In shares of the height, since SVG loses precision with coordinates as large as byte counts.
    const scale = 100 / (total || 1);
    this.#blocks = values.map(({ name, slot, bytes, first, last }) => {
      const y = 100 - ((offsets.get(slot) ?? 0) + bytes) * scale;
      const box = { x: first, y, width: last - first + 1, height: bytes * scale };
      return svg("rect", box, svg("title", {}, `${name}: ${formatBytes(bytes)}`));
    });
    this.#chart.setAttribute("viewBox", `0 0 ${steps.length || 1} 100`);
    this.#chart.classList.toggle("dense", steps.length > 150);
    this.#chart.replaceChildren(this.#cursor);
    for (const block of this.#blocks) this.#chart.append(block);
    setText("#memory-top", formatBytes(total));
    this.#slider.max = `${Math.max(0, steps.length - 1)}`;
    this.#slider.valueAsNumber = fullestStep(plan);
    this.#showStep();
  }

  #showStep() {
    const { steps = [], values = [] } = this.#plan ?? {};
    const position = this.#slider.valueAsNumber;
    const isLive = (/** @type {MemoryPlan["values"][number]} */ { first, last }) =>
      first <= position && position <= last;
    for (const [index, value] of values.entries())
      this.#blocks[index].classList.toggle("live", isLive(value));
    this.#cursor.setAttribute("x", `${position}`);

    const live = values.filter(isLive).sort((a, b) => b.bytes - a.bytes);
    const bytes = stackSlots(live).total;
    const text = steps[position]
      ? `Step ${position + 1} of ${steps.length}, ${steps[position].operator}: ` +
        `${formatBytes(bytes)} in ${formatCount(live.length, "value")}`
      : "The model has no steps.";
    setText("#memory-readout", text);
    this.#slider.setAttribute("aria-valuetext", text);
    const items = live
      .slice(0, MAX_LISTED_VALUES)
      .map(({ name, bytes }) => html("li", {}, html("code", {}, name), html("span", {}, formatBytes(bytes))));
    find("#memory-values").replaceChildren(...items);
  }
}

/**
 * Where each slot starts, the largest lowest. A slot is as large as its largest value.
 * @param {MemoryPlan["values"]} values
 */
function stackSlots(values) {
  /** @type {Map<number, number>} */
  const offsets = new Map();
  let total = 0;
  for (const { slot, bytes } of values.toSorted((a, b) => b.bytes - a.bytes)) {
    if (offsets.has(slot)) continue;
    offsets.set(slot, total);
    total += bytes;
  }
  return { offsets, total };
}

/** @param {MemoryPlan} plan */
function fullestStep({ steps, values }) {
  const live = steps.map(() => /** @type {MemoryPlan["values"]} */ ([]));
  for (const value of values)
    for (const atStep of live.slice(value.first, value.last + 1)) atStep.push(value);
  const loads = live.map((atStep) => stackSlots(atStep).total);
  return loads.reduce((best, load, step) => (load > loads[best] ? step : best), 0);
}
