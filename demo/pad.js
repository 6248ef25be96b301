import { contextOf, readInk, showInk } from "./canvas.js";

/** As a share of the pad's side. MNIST's strokes are about a tenth as wide as its digits are tall. */
const PEN_WIDTH = 0.07;

/** A canvas to draw on with a mouse, a finger or a pen. It fires "change" whenever its ink does. */
export class Pad extends EventTarget {
  #canvas;
  #showsSample = false;
  /** @type {{ pointerId: number, x: number, y: number } | undefined} */
  #pen;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super();
    this.#canvas = canvas;
    canvas.addEventListener("pointerdown", (event) => this.#lowerPen(event));
    canvas.addEventListener("pointermove", (event) => this.#movePen(event));
    canvas.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId === this.#pen?.pointerId) this.#pen = undefined;
    });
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

  /** @param {PointerEvent} event */
  #lowerPen(event) {
    if (this.#pen || event.button !== 0) return;
    if (this.#showsSample) this.show(undefined);
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pen = this.#penAt(event);
    this.#movePen(event);
  }

  /** @param {PointerEvent} event */
  #movePen(event) {
    const from = this.#pen;
    if (event.pointerId !== from?.pointerId) return;
    const to = this.#penAt(event);
    const context = contextOf(this.#canvas);
    context.strokeStyle = "white";
    context.lineCap = "round";
    context.lineWidth = PEN_WIDTH * this.#canvas.width;
    context.beginPath();
    context.moveTo(from.x, from.y);
    // A line of no length may be skipped, and a tap should leave a dot.
    context.lineTo(to.x + 0.01, to.y);
    context.stroke();
    this.#pen = to;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {PointerEvent} event */
  #penAt({ pointerId, offsetX, offsetY }) {
    const scale = this.#canvas.width / this.#canvas.clientWidth;
    return { pointerId, x: offsetX * scale, y: offsetY * scale };
  }
}
