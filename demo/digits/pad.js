import { find } from "../common/dom.js";
import { contextOf, readInk, showInk } from "./canvas.js";

/** As a share of the pad's side. MNIST's strokes are about a tenth as wide as its digits are tall. */
const PEN_WIDTH = 0.07;

/** How far an arrow key moves the pen, as a share of the pad's side. */
const KEY_STEP = 0.05;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @typedef {{ x: number, y: number }} Point In shares of the pad's side. */

/** A canvas to draw on with a mouse, a finger, a pen or the keyboard. It fires "change" whenever its ink does. */
export class Pad extends EventTarget {
  #frame;
  #canvas;
  #showsSample = false;
  #position = { x: 0.5, y: 0.5 };
  /** @type {number | "keyboard" | undefined} What holds the pen down: a pointer, by its ID, or the keyboard. */
  #holder;

  /** @param {HTMLElement} frame Takes the focus, and holds the canvas. */
  constructor(frame) {
    super();
    this.#frame = frame;
    this.#canvas = find("canvas", HTMLCanvasElement, frame);
    this.#canvas.addEventListener("pointerdown", (event) => {
      if (typeof this.#holder === "number" || event.button !== 0) return;
      this.#canvas.setPointerCapture(event.pointerId);
      this.#lowerPen(event.pointerId, this.#pointOf(event));
    });
    this.#canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.#holder) this.#movePen(this.#pointOf(event));
    });
    this.#canvas.addEventListener("lostpointercapture", (event) => this.#liftPen(event.pointerId));
    frame.addEventListener("keydown", (event) => this.#pressKey(event));
    frame.addEventListener("blur", () => this.#liftPen("keyboard"));
  }

  read() {
    return readInk(this.#canvas);
  }

  /** @param {Float32Array | undefined} sample It stays until the next stroke. Nothing clears the pad. */
  show(sample) {
    showInk(this.#canvas, sample);
    this.#showsSample = sample !== undefined;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) {
      /** @type {(from: number, direction: number) => number} */
      const step = (from, direction) => Math.min(1, Math.max(0, from + direction * KEY_STEP));
      this.#movePen({ x: step(this.#position.x, arrow[0]), y: step(this.#position.y, arrow[1]) });
    } else if (event.key === " ") {
      if (this.#holder === undefined) this.#lowerPen("keyboard", this.#position);
      else this.#liftPen("keyboard");
    } else {
      return;
    }
    event.preventDefault();
  }

  /**
   * @param {number | "keyboard"} holder
   * @param {Point} point
   */
  #lowerPen(holder, point) {
    if (this.#showsSample) this.show(undefined);
    this.#holder = holder;
    this.#position = point;
    this.#frame.classList.add("drawing");
    this.#movePen(point);
  }

  /** @param {number | "keyboard"} holder */
  #liftPen(holder) {
    if (holder !== this.#holder) return;
    this.#holder = undefined;
    this.#frame.classList.remove("drawing");
  }

  /** @param {Point} to */
  #movePen(to) {
    const from = this.#position;
    this.#position = to;
    this.#frame.style.setProperty("--x", `${to.x}`);
    this.#frame.style.setProperty("--y", `${to.y}`);
    if (this.#holder === undefined) return;
    const side = this.#canvas.width;
    const context = contextOf(this.#canvas);
    context.strokeStyle = "white";
    context.lineCap = "round";
    context.lineWidth = PEN_WIDTH * side;
    context.beginPath();
    context.moveTo(from.x * side, from.y * side);
    // A line of no length may be skipped, and a tap should leave a dot.
    context.lineTo(to.x * side + 0.01, to.y * side);
    context.stroke();
    this.dispatchEvent(new Event("change"));
  }

  /** @param {PointerEvent} event */
  #pointOf({ offsetX, offsetY }) {
    return { x: offsetX / this.#canvas.clientWidth, y: offsetY / this.#canvas.clientHeight };
  }
}
