import { describeShape, describeValue } from "../describe.js";
import { type Tensor, tensor } from "../index.js";
import { refuse } from "../option_rules.js";
import { checkImageOptions, packColor, statistics } from "./options.js";
import type { Color, OutputImage, ToImageDataOptions } from "./types.js";

/** One image of a tensor. */
interface Planes {
  width: number;
  height: number;
  depth: number;
  at(channel: number, pixel: number): number;
}

/**
 * Turns a tensor into pixels: an image, a mask with `color`, or a map of classes with `palette`. It undoes
 * `mean` and `std`, and clamps what is then out of range.
 *
 * @param source Its shape is [height, width], with channels before or after, and perhaps a batch in front.
 * @example context.putImageData(toImageData(output, { mean: 0.5, std: 0.5 }), 0, 0)
 */
export function toImageData(source: Tensor, options: ToImageDataOptions = {}): OutputImage {
  const checked = checkImageOptions(options);
  const planes = planesOf(source, checked);
  const { width, height } = planes;
  const data = new Uint8ClampedArray(width * height * 4);
  if (checked.palette) paintClasses(planes, checked.palette, new Int32Array(data.buffer));
  else
    paintChannels(planes, { ...checked, range: checked.range ?? (/int/.test(source.dtype) ? 255 : 1) }, data);
  return typeof ImageData === "undefined"
    ? ({ data, width, height } as OutputImage)
    : new ImageData(data, width, height);
}

function fromFloat16(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  let size = exponent ? (fraction + 1024) * 2 ** (exponent - 25) : fraction * 2 ** -24;
  if (exponent === 31) size = fraction ? Number.NaN : Number.POSITIVE_INFINITY;
  return bits >> 15 ? -size : size;
}

function numbersOf(source: Tensor): ArrayLike<number> {
  const { dtype, shape, data } = Object(source);
  if (!shape || !data)
    refuse(`toImageData takes a tensor with dtype, shape and data, not ${describeValue(source)}.`);
  if (!/^(bool|u?int8|(u?int|float)(16|32|64))$/.test(dtype))
    refuse(`A tensor of dtype ${describeValue(dtype)} cannot be drawn.`);
  const elements = tensor(data, shape, dtype).data as Uint16Array;
  if (dtype === "float16") return Float32Array.from(elements, fromFloat16);
  return dtype.endsWith("int64") ? Float64Array.from(elements, Number) : elements;
}

function planesOf(
  source: Tensor,
  { layout, channels, color, palette, index = 0 }: ToImageDataOptions,
): Planes {
  const numbers = numbersOf(source);
  const { shape } = source;
  const refuseShape = (need: string) => refuse(`The tensor has shape ${describeShape(shape)}, but ${need}.`);
  if (shape.length < 2 || shape.length > 4 || !numbers.length)
    refuseShape("an image has 2 to 4 axes, and none that is empty");
  const [batch, first, second, third] = [1, 1, ...shape].slice(-4) as [number, number, number, number];
  if (index >= batch) refuseShape(`index ${index} needs a batch of more than ${index}`);

  let depths = channels ? [3, 4] : [1, 3, 4];
  if (channels === "gray" || color !== undefined || palette) depths = [1];
  const looksLast = !depths.includes(first) && depths.includes(third);
  const isLast = shape.length > 2 && (layout ? layout === "nhwc" : looksLast);
  const [depth, height, width] = isLast ? [third, first, second] : [first, second, third];
  if (!palette && !depths.includes(depth))
    refuseShape(`its channels must number ${depths.join(" or ")}. The scores of classes need a palette`);

  const start = index * depth * height * width;
  const [channelStep, pixelStep] = isLast ? [1, depth] : [height * width, 1];
  const at = (channel: number, pixel: number) =>
    numbers[start + channel * channelStep + pixel * pixelStep] as number;
  return { width, height, depth, at };
}

function paintChannels(
  { depth, at }: Planes,
  options: ToImageDataOptions & { range: number },
  data: Uint8ClampedArray,
): void {
  const { color, channels, range } = options;
  new Int32Array(data.buffer).fill(packColor(color ?? 0));
  const scalings = statistics(options, Math.min(depth, 3));
  // The channel that gives each of red, green, blue and opacity.
  let origins: (number | undefined)[] = (channels === "bgr" ? [2, 1, 0, 3] : [0, 1, 2, 3]).slice(0, depth);
  if (depth === 1) origins = color === undefined ? [0, 0, 0] : [undefined, undefined, undefined, 0];
  for (const [byte, channel] of origins.entries()) {
    if (channel === undefined) continue;
    const [mean, std] = scalings[channel] ?? [0, 1];
    const [gain, bias] = [(std * 255) / range, (mean * 255) / range];
    for (let pixel = 0; pixel < data.length / 4; pixel++)
      data[pixel * 4 + byte] = at(channel, pixel) * gain + bias;
  }
}

function paintClasses({ depth, at }: Planes, palette: readonly Color[], pixels: Int32Array): void {
  const colors = Int32Array.from(palette, packColor);
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    let best = 0;
    for (let channel = 1; channel < depth; channel++) {
      if (at(channel, pixel) > at(best, pixel)) best = channel;
    }
    pixels[pixel] = colors[depth === 1 ? Math.round(at(0, pixel)) : best] ?? 0;
  }
}
