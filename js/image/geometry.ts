// Where an image lies in its tensor, and the way back. Sizes round as in torchvision and Ultralytics, since a
// shift of one pixel changes a model's scores.
import { describeList, describeValue } from "../describe.js";
import { refuse } from "../option_rules.js";
import type { Box, ImageTensor, ToTensorOptions } from "./types.js";

/** One direction of the tensor. */
export interface Axis {
  /** The image's length before resizing. */
  from: number;
  /** Its length after. */
  to: number;
  /** Where it then starts in the tensor, which is below 0 after a crop. */
  offset: number;
  /** The tensor's length. */
  size: number;
}

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** Python's `round`. */
function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 ? rounded - Math.abs(rounded % 2) : rounded;
}

/** The whole pixels of a source that `region` covers. */
export function clipRegion(width: number, height: number, region: Box = [0, 0, width, height]): Box {
  const edge = (side: 0 | 1 | 2 | 3) => clamp(roundToEven(region[side]), 0, side % 2 ? height : width);
  const box = [edge(0), edge(1), edge(2), edge(3)] as const;
  if (box[0] >= box[2] || box[1] >= box[3])
    refuse(`The region ${describeList(region)} holds no pixel of the ${width} by ${height} image.`);
  return box;
}

/** The horizontal and the vertical axis, for an image of this size. */
export function planAxes(fromWidth: number, fromHeight: number, options: ToTensorOptions): [Axis, Axis] {
  const { shortSide, fit = "stretch", align } = options;
  const scaled = (numerator: number, denominator: number, round: (value: number) => number) =>
    [fromWidth, fromHeight].map((from) => Math.max(1, round((from * numerator) / denominator))) as Pair;

  let natural: Pair = [fromWidth, fromHeight];
  if (shortSide) natural = scaled(shortSide, Math.min(fromWidth, fromHeight), Math.floor);
  else if (options.width) natural = scaled(options.width, fromWidth, roundToEven);
  else if (options.height) natural = scaled(options.height, fromHeight, roundToEven);
  const { width = natural[0], height = natural[1] } = options;

  let resized: Pair = shortSide ? natural : [width, height];
  if (!shortSide && fit !== "stretch" && options.width && options.height) {
    const isWider = fromWidth * height > fromHeight * width;
    const round = fit === "crop" ? Math.floor : roundToEven;
    resized =
      isWider === (fit === "crop") ? scaled(height, fromHeight, round) : scaled(width, fromWidth, round);
  }

  const axis = (from: number, to: number, size: number): Axis => {
    const centered = to > size ? 0 - roundToEven((to - size) / 2) : Math.floor((size - to) / 2);
    return { from, to, size, offset: align === "top-left" ? 0 : centered };
  };
  return [axis(fromWidth, resized[0], width), axis(fromHeight, resized[1], height)];
}

type Pair = [number, number];

/** Alternating x and y. */
function toSource(image: Pick<ImageTensor, "placement">, values: ArrayLike<number>, count: number): number[] {
  const placement = image?.placement;
  if (!placement) refuse(`The image is ${describeValue(image)}, not a tensor that toTensor made.`);
  if (values?.length !== count) refuse(`Expected ${count} coordinates, but got ${describeList(values)}.`);
  return Array.from(values, (value, index) => {
    const span = (box: Box) => [box[index % 2], box[(index % 2) + 2]] as Pair;
    const [low, high] = span(placement.source);
    const [start, end] = span(placement.tensor);
    return clamp(low + ((Number(value) - start) * (high - low)) / (end - start), low, high);
  });
}

/**
 * Maps a box from the tensor's pixels to the source's. What lies in the padding is cut off.
 *
 * @param image What `toTensor` gave.
 * @param box Left, top, right and bottom.
 */
export function toSourceBox(image: Pick<ImageTensor, "placement">, box: ArrayLike<number>): Box {
  return toSource(image, box, 4) as [number, number, number, number];
}

/** Like `toSourceBox`, for the x and y of a point. */
export function toSourcePoint(
  image: Pick<ImageTensor, "placement">,
  point: ArrayLike<number>,
): [x: number, y: number] {
  return toSource(image, point, 2) as Pair;
}
