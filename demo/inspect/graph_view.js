import { find, setText } from "../common/dom.js";
import { showCensus, showDetails } from "./details.js";
import { draw } from "./drawing.js";
import { Viewport } from "./viewport.js";

/** @import { Layout } from "./layout.js" */
/** @import { Outline } from "./outline.js" */

const ZOOM_STEP = 1.4;

/** The picture of a graph, in which one can find and select nodes. */
export class GraphView {
  #frame = find("#graph");
  #search = find("#find", HTMLInputElement);
  #viewport = new Viewport(this.#frame);
  /** @type {({ outline: Outline, layout: Layout } & ReturnType<typeof draw>) | undefined} */
  #shown;
  /** @type {number | undefined} */
  #selected;
  /** @type {number[]} */
  #matches = [];

  constructor() {
    this.#frame.addEventListener("click", ({ target }) => {
      const node = /** @type {Element} */ (target).closest("g");
      if (node) this.#select(this.#shown?.nodes.indexOf(node));
    });
    this.#frame.addEventListener("keydown", (event) => this.#pressKey(event));
    this.#search.addEventListener("input", () => this.#findMatches());
    this.#search.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.#goToMatch(shiftKey ? -1 : 1);
    });
    find("#zoom-in").addEventListener("click", () => this.#viewport.zoom(ZOOM_STEP));
    find("#zoom-out").addEventListener("click", () => this.#viewport.zoom(1 / ZOOM_STEP));
    find("#zoom-fit").addEventListener("click", () => this.#viewport.fit());
  }

  clear() {
    this.#select(undefined);
    this.#shown = undefined;
    this.#viewport.show();
    this.#findMatches();
  }

  /**
   * @param {Outline} outline
   * @param {Layout} layout
   */
  show(outline, layout) {
    this.#shown = { outline, layout, ...draw(outline, layout) };
    this.#viewport.show(this.#shown.picture);
    const top = layout.boxes.reduce((a, b) => (b.y < a.y ? b : a), layout.boxes[0]);
    if (top) this.#viewport.reveal(top);
    this.#findMatches();
  }

  /** @param {number | undefined} position */
  #select(position) {
    const { outline, layout, nodes = [] } = this.#shown ?? {};
    nodes[this.#selected ?? -1]?.removeAttribute("aria-selected");
    this.#selected = position;
    this.#shown?.highlightEdges(position);
    if (!outline || !layout || position === undefined) {
      this.#frame.removeAttribute("aria-activedescendant");
      return showCensus();
    }
    nodes[position].setAttribute("aria-selected", "true");
    this.#frame.setAttribute("aria-activedescendant", nodes[position].id);
    this.#viewport.reveal(layout.boxes[position]);
    showDetails(outline.nodes, position, (next) => {
      this.#select(next);
      // The button that had the focus is gone.
      this.#frame.focus();
    });
  }

  #findMatches() {
    const wanted = this.#search.value.trim().toLowerCase();
    this.#matches = [];
    this.#shown?.outline.nodes.forEach(({ type, name, inputs, outputs }, position) => {
      const constants = inputs.filter(({ constant }) => constant !== undefined);
      const texts = [type, name, ...[...constants, ...outputs].map((value) => value.name)];
      const matches = wanted !== "" && texts.some((text) => text.toLowerCase().includes(wanted));
      this.#shown?.nodes[position].classList.toggle("match", matches);
      if (matches) this.#matches.push(position);
    });
    setText("#matches", wanted && this.#shown ? "No match" : "");
    this.#goToMatch(0);
  }

  /** @param {-1 | 0 | 1} step */
  #goToMatch(step) {
    const { length } = this.#matches;
    if (length === 0) return;
    const current = this.#matches.indexOf(this.#selected ?? -1);
    const index = current < 0 ? 0 : (current + step + length) % length;
    this.#select(this.#matches[index]);
    setText("#matches", `${index + 1} of ${length}`);
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    if (!this.#shown || event.altKey || event.ctrlKey || event.metaKey) return;
    const { nodes } = this.#shown.outline;
    const at = this.#selected;
    /** @param {(from: number) => number | undefined} next */
    const move = (next) => {
      const position = at === undefined ? 0 : next(at);
      if (position !== undefined && position in nodes) this.#select(position);
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => move((from) => nodes[from].inputs.flatMap((value) => value.nodes)[0]),
      ArrowDown: () => move((from) => nodes[from].outputs.flatMap((value) => value.nodes)[0]),
      ArrowLeft: () => move((from) => from - 1),
      ArrowRight: () => move((from) => from + 1),
      Home: () => move(() => 0),
      End: () => this.#select(nodes.length > 0 ? nodes.length - 1 : undefined),
      Escape: () => this.#select(undefined),
      "+": () => this.#viewport.zoom(ZOOM_STEP),
      "=": () => this.#viewport.zoom(ZOOM_STEP),
      "-": () => this.#viewport.zoom(1 / ZOOM_STEP),
      0: () => this.#viewport.fit(),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
