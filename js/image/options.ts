// The options of both conversions.
import { BOOLEAN, check, isListOf, oneOf, type Rule, refuse } from "../option_rules.js";
import type { Color, PixelFormat, ToImageDataOptions, ToTensorOptions } from "./types.js";

export function isSize(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) > 0;
}

/** A single number counts as a list of one. */
function isNumbers(value: unknown, lengths: number[], accepts: (item: unknown) => boolean): boolean {
  const list = Array.isArray(value) ? value : [value];
  return lengths.includes(list.length) && isListOf(list, accepts);
}

const isByte = (value: unknown) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 255;
const isColor = (value: unknown, lengths = [1, 3]) => isNumbers(value, lengths, isByte);

// No canvas is larger, and the tables of a far longer side would exhaust the heap.
const size: Rule = ["a whole number from 1 to 65535", (value) => isSize(value) && value <= 65535];
const color: Rule = ["a whole number from 0 to 255, or three of them", isColor];

const formatRules = (): Record<keyof PixelFormat, Rule> => ({
  layout: oneOf("nchw", "nhwc"),
  channels: oneOf("rgb", "bgr", "gray"),
  range: ["a number above 0", (value) => Number.isFinite(value) && Number(value) > 0],
  mean: ["a number, or three", (value) => isNumbers(value, [1, 3], Number.isFinite)],
  std: [
    "a number other than 0, or three",
    (value) => isNumbers(value, [1, 3], (item) => Number.isFinite(item) && item !== 0),
  ],
});

function refuseScaling(options: PixelFormat, reason: string): void {
  for (const name of ["range", "mean", "std"] as const) {
    if (options[name] !== undefined) refuse(`The option ${name} has no use with ${reason}.`);
  }
}

export function checkTensorOptions(given: unknown): ToTensorOptions {
  const options = check<ToTensorOptions>("toTensor", given, {
    width: size,
    height: size,
    fit: oneOf("stretch", "crop", "letterbox"),
    shortSide: size,
    align: oneOf("center", "top-left"),
    region: ["[left, top, right, bottom]", (value) => isNumbers(value, [4], Number.isFinite)],
    filter: oneOf("nearest", "bilinear", "bicubic", "canvas"),
    antialias: BOOLEAN,
    padding: color,
    background: color,
    dtype: oneOf("float32", "uint8"),
    ...formatRules(),
  });
  const { fit = "crop", shortSide, dtype } = options;
  if (shortSide && fit !== "crop") refuse(`The option shortSide is for cropping, but fit is "${fit}".`);
  if (dtype === "uint8") refuseScaling(options, 'dtype "uint8"');
  return options;
}

export function checkImageOptions(given: unknown): ToImageDataOptions {
  const options = check<ToImageDataOptions>("toImageData", given, {
    index: ["a whole number from 0 up", (value) => value === 0 || isSize(value)],
    color,
    palette: [
      "an array of colours, such as [255, 0, 0] or [255, 0, 0, 128]",
      (value) => isListOf(value, (item) => isColor(item, [1, 3, 4])),
    ],
    ...formatRules(),
  });
  if (options.palette) {
    refuseScaling(options, "a palette");
    if (options.color !== undefined) refuse("The option color has no use with a palette.");
  }
  return options;
}

/** Red in the lowest byte and opacity in the highest, as a pixel of RGBA bytes reads. */
export function packColor(color: Color): number {
  const [red = 0, green = red, blue = red, alpha = 255] = [color].flat();
  return red | (green << 8) | (blue << 16) | (alpha << 24);
}

/** The mean and deviation of each of `count` channels. */
export function statistics({ mean = 0, std = 1 }: PixelFormat, count: number): [number, number][] {
  const spread = (name: string, value: number | readonly number[]): number[] => {
    const list = [value].flat();
    if (list.length > count) refuse(`The option ${name} has 3 numbers, but the tensor has one channel.`);
    return list.length === 1 ? Array(count).fill(list[0]) : list;
  };
  const deviations = spread("std", std);
  return spread("mean", mean).map((each, channel) => [each, deviations[channel] as number]);
}
