// Images in the form that the model was trained on. All are square, with 0 for paper and 1 for ink.

export const SIDE = 28;

/** What the model tells apart, in the order of its output. */
export const DIGITS = [..."0123456789"];

/** MNIST's digits were scaled to fit a box of this side, then centred by their mass. */
const DIGIT_SIDE = 20;

/**
 * The image of an entry of samples.json.
 * @param {string} base64 One byte to a pixel.
 */
export function decodePixels(base64) {
  return Float32Array.from(atob(base64), (byte) => byte.charCodeAt(0) / 255);
}

/**
 * Scales and centres a drawing as MNIST did, so that its size and place do not matter.
 * @param {Float32Array} drawing
 * @returns {Float32Array | undefined} Nothing if the drawing is blank.
 */
export function toDigitImage(drawing) {
  const side = Math.sqrt(drawing.length);
  const columns = new Float32Array(side);
  const rows = new Float32Array(side);
  drawing.forEach((ink, index) => {
    const x = index % side;
    const y = Math.floor(index / side);
    columns[x] = (columns[x] ?? 0) + ink;
    rows[y] = (rows[y] ?? 0) + ink;
  });
  if (!rows.some(Boolean)) return undefined;

  const cell = Math.max(extent(columns), extent(rows)) / DIGIT_SIDE;
  const left = centreOfMass(columns) - (cell * SIDE) / 2;
  const top = centreOfMass(rows) - (cell * SIDE) / 2;
  return Float32Array.from({ length: SIDE * SIDE }, (_, index) =>
    meanInk(drawing, side, left + (index % SIDE) * cell, top + Math.floor(index / SIDE) * cell, cell),
  );
}

/** @param {Float32Array} profile The ink in each row, or in each column. */
function extent(profile) {
  return profile.findLastIndex(Boolean) - profile.findIndex(Boolean) + 1;
}

/** @param {Float32Array} profile */
function centreOfMass(profile) {
  const moment = profile.reduce((sum, ink, position) => sum + ink * (position + 0.5), 0);
  return moment / profile.reduce((sum, ink) => sum + ink, 0);
}

/**
 * The mean over a square that may cut through pixels, or reach past the drawing's edge.
 * @param {Float32Array} drawing
 * @param {number} side The drawing's.
 * @param {number} left
 * @param {number} top
 * @param {number} size The square's.
 */
function meanInk(drawing, side, left, top, size) {
  /** @type {(pixel: number, start: number) => number} */
  const overlap = (pixel, start) => Math.min(pixel + 1, start + size) - Math.max(pixel, start);
  let sum = 0;
  for (let y = Math.max(0, Math.floor(top)); y < Math.min(side, top + size); y++) {
    for (let x = Math.max(0, Math.floor(left)); x < Math.min(side, left + size); x++) {
      sum += (drawing[y * side + x] ?? 0) * overlap(x, left) * overlap(y, top);
    }
  }
  return sum / size ** 2;
}
