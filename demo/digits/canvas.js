// Moving ink between arrays and canvases. On a canvas, ink is white and its amount is the alpha channel.
import { html } from "../common/dom.js";
import { SIDE } from "./digit_image.js";

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  return context;
}

/** @param {HTMLCanvasElement} canvas */
export function readInk(canvas) {
  const { data } = contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
  return new Float32Array(data.length / 4).map((_, pixel) => (data[pixel * 4 + 3] ?? 0) / 255);
}

/**
 * Replaces what a canvas shows with a square image, stretched to fill it.
 * @param {HTMLCanvasElement} canvas
 * @param {Float32Array | undefined} image Nothing leaves the canvas blank.
 */
export function showInk(canvas, image) {
  const context = contextOf(canvas);
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!image) return;
  const side = Math.sqrt(image.length);
  const rgba = Uint8ClampedArray.from([...image].flatMap((ink) => [255, 255, 255, ink * 255]));
  const source = Object.assign(document.createElement("canvas"), { width: side, height: side });
  contextOf(source).putImageData(new ImageData(rgba, side), 0, 0);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
}

/** @param {Float32Array} image */
export function thumbnail(image) {
  const canvas = html("canvas", { width: SIDE, height: SIDE });
  showInk(canvas, image);
  return canvas;
}

/** The legend in digits.css has the same colours. */
const FOR = [255, 148, 64];
const AGAINST = [77, 171, 247];

/**
 * @param {HTMLCanvasElement} canvas As large as the map.
 * @param {Float32Array | undefined} saliency Nothing leaves the canvas blank.
 */
export function showSaliency(canvas, saliency = new Float32Array(SIDE * SIDE)) {
  const largest = Math.max(...saliency.map(Math.abs)) || 1;
  const rgba = [...saliency].flatMap((value) => [
    ...(value > 0 ? FOR : AGAINST),
    (Math.abs(value) / largest) * 255,
  ]);
  contextOf(canvas).putImageData(new ImageData(Uint8ClampedArray.from(rgba), SIDE), 0, 0);
}
