// Drawings of a symbol that the model does not know, for those who would rather not draw.
import { html } from "../common/dom.js";
import { contextOf, readInk } from "../digits/canvas.js";

const SIDE = 112;

/**
 * A five-pointed star in one stroke.
 * @param {number} variant Each number gives another wobble.
 */
export function drawStar(variant) {
  const canvas = html("canvas", { width: SIDE, height: SIDE });
  const context = contextOf(canvas);
  for (let corner = 0; corner < 5; corner++) {
    const wobble = Math.sin(variant * 7 + corner * 2);
    const angle = (corner * 4 * Math.PI) / 5 + 0.12 * wobble + 0.15 * Math.sin(variant * 2);
    const radius = SIDE * (0.38 + 0.04 * wobble);
    context.lineTo(SIDE / 2 + radius * Math.sin(angle), SIDE / 2 - radius * Math.cos(angle));
  }
  context.closePath();
  Object.assign(context, { lineJoin: "round", lineWidth: 0.06 * SIDE });
  context.stroke();
  return readInk(canvas);
}
