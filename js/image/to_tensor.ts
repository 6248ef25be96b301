import { FirecrestError } from "../errors.js";
import { type Axis, clipRegion, planAxes } from "./geometry.js";
import { checkTensorOptions, packColor, statistics } from "./options.js";
import { resample } from "./resample.js";
import { rowReader } from "./rows.js";
import { decode, isBlob, type Picture, pictureOf } from "./sources.js";
import type { ImageSource, ImageTensor, ToTensorOptions } from "./types.js";

/** Where each channel lies in a packed pixel. */
const SHIFTS = { rgb: [0, 8, 16], bgr: [16, 8, 0], gray: [0] };

/**
 * Resizes and normalises an image into a batch of one. The source is read before this returns, so a frame can
 * be closed or a canvas drawn on at once.
 *
 * @example await toTensor(photo, { shortSide: 256, width: 224, height: 224, mean: 0.5, std: 0.5 })
 */
export async function toTensor<D extends "float32" | "uint8" = "float32">(
  source: ImageSource,
  options: ToTensorOptions<D> = {},
): Promise<ImageTensor<D>> {
  const checked = checkTensorOptions(options);
  const bitmap = isBlob(source) ? await decode(source) : undefined;
  try {
    return convert(pictureOf(bitmap ?? source), checked) as ImageTensor<D>;
  } finally {
    bitmap?.close();
  }
}

function convert(picture: Picture, options: ToTensorOptions): ImageTensor {
  const { dtype = "float32", channels = "rgb", background = 255, padding = 0 } = options;
  const region = clipRegion(picture.width, picture.height, options.region);
  const [x, y] = planAxes(region[2] - region[0], region[3] - region[1], options);
  const depth = SHIFTS[channels].length;
  const shape = options.layout === "nhwc" ? [1, y.size, x.size, depth] : [1, depth, y.size, x.size];
  try {
    const data = new (dtype === "uint8" ? Uint8Array : Float32Array)(depth * y.size * x.size);
    const [pixels, part] = picture.read(region, options.filter === "canvas" ? [x.to, y.to] : undefined);
    // What is left to do after the canvas.
    const axes: [Axis, Axis] = [
      { ...x, from: part[2] - part[0] },
      { ...y, from: part[3] - part[1] },
    ];
    const readRow = rowReader(pixels, part, packColor(background));
    writeChannels(resample(readRow, axes, packColor(padding), options), data, options);
    const placement = {
      source: region,
      tensor: [x.offset, y.offset, x.offset + x.to, y.offset + y.to] as const,
    };
    return { dtype, shape, data, placement };
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const message = `There is no memory to resize an image to ${x.size} by ${y.size} pixels.`;
    throw new FirecrestError("OUT_OF_MEMORY", message, { cause });
  }
}

function writeChannels(pixels: Int32Array, data: Float32Array | Uint8Array, options: ToTensorOptions): void {
  const { channels = "rgb", layout, dtype, range = dtype === "uint8" ? 255 : 1 } = options;
  const shifts = SHIFTS[channels];
  if (channels === "gray") toGray(pixels);
  const [channelStep, pixelStep] = layout === "nhwc" ? [1, shifts.length] : [pixels.length, 1];
  for (const [channel, [mean, std]] of statistics(options, shifts.length).entries()) {
    // Each step rounds to float32, as it does in torchvision.
    const { fround } = Math;
    const values = new Float32Array(256).map(
      (_, byte) => fround(fround((byte * range) / 255) - fround(mean)) / fround(std),
    );
    writeChannel(pixels, shifts[channel] as number, values, data.subarray(channel * channelStep), pixelStep);
  }
}

function writeChannel(
  pixels: Int32Array,
  shift: number,
  values: Float32Array,
  into: Float32Array | Uint8Array,
  step: number,
): void {
  for (let at = 0; at < pixels.length; at++)
    into[at * step] = values[((pixels[at] as number) >> shift) & 255] as number;
}

/** The luma of ITU-R 601, in 16 bits of fraction. */
function toGray(pixels: Int32Array): void {
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at] as number;
    const luma = (pixel & 255) * 19595 + ((pixel >> 8) & 255) * 38470 + ((pixel >> 16) & 255) * 7471;
    pixels[at] = (luma + 0x8000) >> 16;
  }
}
