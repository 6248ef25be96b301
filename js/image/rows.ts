import type { Box, Pixels } from "./types.js";

/** Gives a row of opaque pixels, packed as by `packColor`. It is valid until the next call. */
export type RowReader = (y: number) => Int32Array;

/** Reads the rows of a region. They come one by one, so that those which resizing skips cost nothing. */
export function rowReader({ data, width, height }: Pixels, region: Box, background: number): RowReader {
  const [left, top, right] = region;
  const depth = data.length / (width * height);
  const row = new Int32Array(right - left);
  const rowBytes = new Uint8Array(row.buffer);
  return (y) => {
    const start = ((top + y) * width + left) * depth;
    const bytes = data.subarray(start, start + row.length * depth);
    if (depth === 4) {
      rowBytes.set(bytes);
      blendOver(row, background);
    } else {
      widen(bytes, depth, row);
    }
    return row;
  };
}

function blendOver(row: Int32Array, background: number): void {
  for (let x = 0; x < row.length; x++) {
    const pixel = row[x] as number;
    const alpha = pixel >>> 24;
    if (alpha === 255) continue;
    let blended = 0;
    for (let shift = 0; shift < 24; shift += 8) {
      const sum = ((pixel >> shift) & 255) * alpha + ((background >> shift) & 255) * (255 - alpha);
      blended |= ((sum + 127) / 255) << shift;
    }
    row[x] = blended;
  }
}

/** From grey or RGB. */
function widen(bytes: Pixels["data"], depth: number, row: Int32Array): void {
  const step = depth === 3 ? 1 : 0;
  for (let x = 0, at = 0; x < row.length; x++, at += depth)
    row[x] =
      (bytes[at] as number) | ((bytes[at + step] as number) << 8) | ((bytes[at + 2 * step] as number) << 16);
}
