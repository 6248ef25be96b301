// Resizes along rows and then along columns. The weights are fixed-point and each pass rounds to bytes, which
// gives the very bytes that Pillow gives. A canvas would give other values in each browser.
import type { Axis } from "./geometry.js";
import type { RowReader } from "./rows.js";
import type { ToTensorOptions } from "./types.js";

const FRACTION_BITS = 22;
const ONE = 1 << FRACTION_BITS;

/** Keys' cubic, whose `slope` is that at a distance of 1. */
function cubic(distance: number, slope: number): number {
  if (distance < 1) return ((slope + 2) * distance - (slope + 3)) * distance * distance + 1;
  return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * slope : 0;
}

/** What each pixel along an axis is made of, for the pixels that land inside the tensor. */
interface Taps {
  /** Where the first lands. */
  start: number;
  /** For each: the first pixel of the source that it reads. */
  firsts: Int32Array;
  /** For each: its weights lie from its own bound up to the next one. */
  bounds: Int32Array;
  weights: Int32Array;
}

type Window = [first: number, weights: number[]];

function nearestWindows({ from, to }: Axis, begin: number, end: number): Window[] {
  const windows: Window[] = [];
  // Pillow adds up the steps, and its rounding errors decide the ties.
  for (let index = 0, center = from / to / 2; index < end; index++, center += from / to) {
    if (index >= begin) windows.push([Math.min(Math.floor(center), from - 1), [1]]);
  }
  return windows;
}

function filteredWindow({ from, to }: Axis, index: number, isCubic: boolean, antialias: boolean): Window {
  const center = (index + 0.5) * (from / to);
  const spread = antialias ? Math.max(from / to, 1) : 1;
  const reach = isCubic ? 2 * spread : spread;
  const [low, high] = [Math.floor(center - reach + 0.5), Math.floor(center + reach + 0.5)];
  const [first, last] = [Math.max(low, 0), Math.min(high, from) - 1];
  const weights: number[] = Array(last - first + 1).fill(0);
  // Pillow leaves out what lies past an edge. OpenCV repeats the edge, and has a sharper cubic.
  for (let at = antialias ? first : low; at < (antialias ? last + 1 : high); at++) {
    const distance = Math.abs(at - center + 0.5) * (1 / spread);
    const weight = isCubic ? cubic(distance, antialias ? -0.5 : -0.75) : Math.max(1 - distance, 0);
    (weights[Math.min(Math.max(at, first), last) - first] as number) += weight;
  }
  const total = weights.reduce((sum, weight) => sum + weight);
  return [first, weights.map((weight) => weight / total)];
}

function tapsOf(axis: Axis, { filter, antialias = true }: ToTensorOptions): Taps {
  const begin = Math.max(-axis.offset, 0);
  const end = Math.min(axis.to, axis.size - axis.offset);
  const windows =
    filter === "nearest" || axis.from === axis.to
      ? nearestWindows(axis, begin, end)
      : Array.from({ length: end - begin }, (_, index) =>
          filteredWindow(axis, begin + index, filter === "bicubic", antialias),
        );
  const taps = {
    start: begin + axis.offset,
    firsts: new Int32Array(windows.length),
    bounds: new Int32Array(windows.length + 1),
    weights: new Int32Array(windows.reduce((count, [, weights]) => count + weights.length, 0)),
  };
  let count = 0;
  for (const [index, [first, weights]] of windows.entries()) {
    // The array drops the fraction, so this rounds away from zero.
    for (const weight of weights) taps.weights[count++] = weight * ONE + (weight < 0 ? -0.5 : 0.5);
    taps.firsts[index] = first;
    taps.bounds[index + 1] = count;
  }
  return taps;
}

function toByte(sum: number): number {
  return Math.min(Math.max(sum >> FRACTION_BITS, 0), 255);
}

/** The sum of `weights[from]` to `weights[to - 1]` times pixels that start at `at` and lie `step` apart. */
function mix(pixels: Int32Array, at: number, step: number, weights: Int32Array, from: number, to: number) {
  let red = ONE >> 1;
  let green = red;
  let blue = red;
  for (let tap = from, position = at; tap < to; tap++, position += step) {
    const pixel = pixels[position] as number;
    const weight = weights[tap] as number;
    red = (red + Math.imul(pixel & 255, weight)) | 0;
    green = (green + Math.imul((pixel >> 8) & 255, weight)) | 0;
    blue = (blue + Math.imul((pixel >> 16) & 255, weight)) | 0;
  }
  return toByte(red) | (toByte(green) << 8) | (toByte(blue) << 16);
}

function resizeRow(row: Int32Array, { firsts, bounds, weights }: Taps, into: Int32Array, at: number): void {
  if (weights.length === firsts.length) {
    for (let x = 0; x < firsts.length; x++) into[at + x] = row[firsts[x] as number] as number;
    return;
  }
  for (let x = 0; x < firsts.length; x++)
    into[at + x] = mix(row, firsts[x] as number, 1, weights, bounds[x] as number, bounds[x + 1] as number);
}

function mixRows(rows: Int32Array, first: number, weights: Int32Array, into: Int32Array): void {
  const width = into.length;
  if (weights.length === 1) into.set(rows.subarray(first * width, (first + 1) * width));
  else
    for (let x = 0; x < width; x++) into[x] = mix(rows, first * width + x, width, weights, 0, weights.length);
}

/** The tensor's pixels, packed as by `packColor`. Only those that a crop keeps are computed. */
export function resample(
  readRow: RowReader,
  [horizontal, vertical]: [Axis, Axis],
  padding: number,
  options: ToTensorOptions,
): Int32Array {
  const pixels = new Int32Array(horizontal.size * vertical.size).fill(padding);
  const across = tapsOf(horizontal, options);
  const down = tapsOf(vertical, options);
  const width = across.firsts.length;
  const narrowed = new Int32Array(width * vertical.from);
  let unread = 0;
  down.firsts.forEach((first, y) => {
    const weights = down.weights.subarray(down.bounds[y], down.bounds[y + 1]);
    for (unread = Math.max(unread, first); unread < first + weights.length; unread++)
      resizeRow(readRow(unread), across, narrowed, unread * width);
    const start = (down.start + y) * horizontal.size + across.start;
    mixRows(narrowed, first, weights, pixels.subarray(start, start + width));
  });
  return pixels;
}
