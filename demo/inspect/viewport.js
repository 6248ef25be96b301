/** @import { Box, Point } from "./layout.js" */

const MAX_SCALE = 3;
const DRAG_PIXELS = 4;

/** Pans and zooms a picture. It scrolls natively, so scroll bars, the wheel and a finger work as anywhere. */
export class Viewport {
  #frame;
  /** @type {SVGSVGElement | undefined} */
  #picture;
  #scale = 1;

  /** @param {HTMLElement} frame */
  constructor(frame) {
    this.#frame = frame;
    this.#followDrags();
    this.#followPinches();
    frame.addEventListener("wheel", (event) => {
      // A pinch on a touchpad arrives as this too.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const amount = Math.max(-30, Math.min(30, event.deltaY));
      this.zoom(Math.exp(-amount / 100), { x: event.clientX, y: event.clientY });
    });
  }

  /** @param {SVGSVGElement} [picture] Nothing empties the frame. */
  show(picture) {
    this.#picture = picture;
    this.#frame.replaceChildren(picture ?? "");
    if (!picture) return;
    // The whole width, unless the labels would become too small to read.
    this.#setScale(Math.min(1, Math.max(0.75, this.#frame.clientWidth / picture.viewBox.baseVal.width)));
    this.#frame.scrollTo(0, 0);
  }

  /**
   * @param {number} factor
   * @param {Point} [anchor] The point of the window that stays where it is.
   */
  zoom(factor, anchor = this.#centre()) {
    if (!this.#picture) return;
    const before = this.#picture.getBoundingClientRect();
    const [x, y] = [(anchor.x - before.x) / this.#scale, (anchor.y - before.y) / this.#scale];
    this.#setScale(this.#scale * factor);
    this.#bring({ x, y }, anchor);
  }

  fit() {
    this.#setScale(0);
  }

  /**
   * Centres a box, unless it is in view and readable.
   * @param {Box} box
   */
  reveal(box) {
    if (!this.#picture) return;
    if (this.#scale < 0.5) this.#setScale(1);
    const origin = this.#picture.getBoundingClientRect();
    const centre = this.#centre();
    const reach = (/** @type {number} */ size) => (size * this.#scale) / 2;
    const isInView =
      Math.abs(origin.x + box.x * this.#scale - centre.x) + reach(box.width) <= this.#frame.clientWidth / 2 &&
      Math.abs(origin.y + box.y * this.#scale - centre.y) + reach(box.height) <= this.#frame.clientHeight / 2;
    if (!isInView) this.#bring(box, centre);
  }

  /** @param {number} wanted The least that it gives is the scale at which all is in view. */
  #setScale(wanted) {
    if (!this.#picture) return;
    const { width, height } = this.#picture.viewBox.baseVal;
    const fitting = Math.min(1, this.#frame.clientWidth / width, this.#frame.clientHeight / height);
    this.#scale = Math.max(fitting, Math.min(MAX_SCALE, wanted));
    this.#picture.style.width = `${width * this.#scale}px`;
    this.#picture.style.height = `${height * this.#scale}px`;
  }

  /**
   * @param {Point} point Of the picture.
   * @param {Point} place In the window.
   */
  #bring(point, place) {
    const { x = 0, y = 0 } = this.#picture?.getBoundingClientRect() ?? {};
    this.#frame.scrollBy(x + point.x * this.#scale - place.x, y + point.y * this.#scale - place.y);
  }

  #centre() {
    const { x, y } = this.#frame.getBoundingClientRect();
    return { x: x + this.#frame.clientWidth / 2, y: y + this.#frame.clientHeight / 2 };
  }

  #followDrags() {
    const frame = this.#frame;
    /** @type {(Point & { left: number, top: number }) | undefined} */
    let grip;
    frame.addEventListener("pointerdown", ({ pointerType, button, target, x, y, offsetX, offsetY }) => {
      const isOnScrollBar =
        target === frame && (offsetX >= frame.clientWidth || offsetY >= frame.clientHeight);
      const drags = pointerType === "mouse" && button === 0 && !isOnScrollBar;
      grip = drags ? { x, y, left: frame.scrollLeft, top: frame.scrollTop } : undefined;
    });
    frame.addEventListener("pointermove", ({ buttons, pointerId, x, y }) => {
      if (buttons !== 1) grip = undefined;
      if (!grip) return;
      // Once the pointer is captured, its release is no click on what lies beneath.
      if (Math.hypot(x - grip.x, y - grip.y) > DRAG_PIXELS) frame.setPointerCapture(pointerId);
      if (frame.hasPointerCapture(pointerId)) frame.scrollTo(grip.left + grip.x - x, grip.top + grip.y - y);
    });
  }

  #followPinches() {
    let lastSpread = 0;
    /** @param {TouchEvent} event */
    const follow = (event) => {
      if (event.touches.length !== 2) return;
      if (event.cancelable) event.preventDefault();
      const [a, b] = event.touches;
      const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const middle = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
      if (event.type === "touchmove" && lastSpread) this.zoom(spread / lastSpread, middle);
      lastSpread = spread;
    };
    this.#frame.addEventListener("touchstart", follow, { passive: false });
    this.#frame.addEventListener("touchmove", follow, { passive: false });
  }
}
