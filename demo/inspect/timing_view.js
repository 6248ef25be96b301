import { find, html, setText, showError, showFacts, track } from "../common/dom.js";
import { formatCount, formatPercent, formatTime } from "../common/format.js";

/** @import { StepProfile } from "firecrest" */
/** @import { Timing } from "./timing.js" */

const MAX_BARS = 200;

/** One backend's column: its button, its figures and its chart of time per operator. */
export class TimingView {
  #panel;
  #title;
  /** @type {AbortController | undefined} */
  #running;
  /** @type {StepProfile[]} */
  #steps = [];

  /**
   * @param {"cpu" | "webgpu"} backend
   * @param {string} title
   */
  constructor(backend, title) {
    this.#panel = `#${backend}`;
    this.#title = title;
    find("#grouping").addEventListener("change", () => this.#showChart());
  }

  get button() {
    return find(`${this.#panel} button`);
  }

  get isRunning() {
    return this.#running !== undefined;
  }

  /** Stops a measurement, or forgets the last one. */
  reset() {
    this.#running?.abort();
    this.#setRunning(undefined);
    this.#show(undefined);
  }

  /** @param {(signal: AbortSignal) => Promise<Timing>} measure */
  async run(measure) {
    this.reset();
    const controller = new AbortController();
    this.#setRunning(controller);
    setText(`${this.#panel} .status`, "Timing…");
    const [outcome] = await Promise.allSettled([measure(controller.signal)]);
    if (controller.signal.aborted) return;
    this.#setRunning(undefined);
    if (outcome.status === "fulfilled") this.#show(outcome.value);
    else this.#show(undefined, outcome.reason);
  }

  /** @param {AbortController | undefined} controller */
  #setRunning(controller) {
    this.#running = controller;
    this.button.textContent = controller ? "Stop" : `Time on ${this.#title}`;
  }

  /**
   * @param {Timing | undefined} timing
   * @param {unknown} [error]
   */
  #show(timing, error) {
    const format = (/** @type {number | undefined} */ time) => (time === undefined ? "–" : formatTime(time));
    showFacts(`${this.#panel} dl`, {
      Run: format(timing?.run),
      "First run": format(timing?.firstRun),
      Load: format(timing?.loading),
    });
    setText(`${this.#panel} .status`, timing ? summarize(timing) : "Not timed.");
    showError(`${this.#panel} .error`, error);
    this.#steps = timing?.steps ?? [];
    this.#showChart();
  }

  #showChart() {
    const byType = find("#grouping :checked", HTMLInputElement).value === "type";
    const bars = (byType ? typeBars(this.#steps) : stepBars(this.#steps)).sort((a, b) => b.time - a.time);
    const total = bars.reduce((sum, { time }) => sum + time, 0);
    const items = bars
      .slice(0, MAX_BARS)
      .map(({ title, note, time }) =>
        html(
          "li",
          { title: `${title} ${note}: ${formatPercent(time / total || 0)} of the time` },
          html("span", { class: "label" }, title, " ", html("span", { class: "note" }, note)),
          track(time / bars[0].time),
          html("span", { class: "value" }, formatTime(time)),
        ),
      );
    if (bars.length > MAX_BARS) items.push(html("li", {}, `and ${bars.length - MAX_BARS} faster`));
    const list = find(`${this.#panel} ol`);
    list.replaceChildren(...items);
    list.hidden = items.length === 0;
  }
}

/** @param {Timing} timing */
function summarize({ runs, threads, places: { cpu, reference, webgpu } }) {
  const where = webgpu
    ? `${webgpu} of ${formatCount(webgpu + cpu + reference, "step")} on the GPU`
    : `${formatCount(threads, "thread")} of the CPU`;
  return `Median of ${formatCount(runs, "run")}, with ${where}.`;
}

/** @param {StepProfile[]} steps */
function stepBars(steps) {
  return steps.map(({ operator, name, shape, milliseconds }) => ({
    title: operator,
    note: name || shape.join(" × "),
    time: milliseconds,
  }));
}

/** @param {StepProfile[]} steps */
function typeBars(steps) {
  return [...new Set(steps.map(({ operator }) => operator))].map((type) => {
    const times = steps.filter(({ operator }) => operator === type).map(({ milliseconds }) => milliseconds);
    return { title: type, note: `× ${times.length}`, time: times.reduce((sum, time) => sum + time) };
  });
}
