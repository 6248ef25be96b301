import { find, setText } from "../common/dom.js";

/**
 * Draws the losses so far, on a scale from 0 to the highest.
 * @param {number[]} losses
 * @param {number} steps How many there will be.
 */
export function showLosses(losses, steps) {
  const highest = Math.max(...losses, Number.MIN_VALUE);
  const points = losses.map((loss, step) => `${(100 * step) / (steps - 1)},${100 - (100 * loss) / highest}`);
  find("#loss-line", SVGPolylineElement).setAttribute("points", points.join(" "));
  setText("#first-loss", losses.at(0)?.toFixed(4) ?? "–");
  setText("#last-loss", losses.at(-1)?.toFixed(4) ?? "–");
  setText("#step", `${losses.length} of ${steps}`);
}
