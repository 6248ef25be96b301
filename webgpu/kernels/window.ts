// The geometry that convolutions and pools share: up to three spatial axes, with the channels first or last.
import type { Fragment } from "../dispatch.js";
import { countOf, type Shape } from "../shapes.js";
import { type Call, listOf, type Node } from "./kernel.js";

export const isChannelsLast = ({ type }: Node) => type.endsWith("Nhwc");

export const hasFewAxes = ({ inputs: [x] }: Node) => x.shape.length <= 5;

/** With a first axis or two added where there are fewer. */
export const threeAxes = (values: Shape, filling: number) => [
  ...Array(3 - values.length).fill(filling),
  ...values,
];

interface Images {
  batch: number;
  channels: number;
  image: number[];
  /** The strides of the batch, the channels and the positions. */
  strides: number[];
}

export function imagesOf(shape: Shape, node: Node): Images {
  const isLast = isChannelsLast(node);
  const channels = shape[isLast ? shape.length - 1 : 1];
  const image = threeAxes(isLast ? shape.slice(1, -1) : shape.slice(2), 1);
  const positions = countOf(image);
  return {
    batch: shape[0],
    channels,
    image,
    strides: [channels * positions, ...(isLast ? [1, channels] : [positions, 1])],
  };
}

/** Each of its lists is a vector too, as in `u.kernel[0].xyz`. */
export function windowOf({ inputs, outputs, geometry }: Call, node: Node): Fragment {
  const [x, y] = [inputs[0], outputs[0]].map(({ shape }) => imagesOf(shape, node));
  const axes = (name: string, filling: number) => threeAxes(listOf(geometry, name), filling);
  return {
    // A position before the image wraps to one far beyond it.
    code: `
fn unravel(i: u32, sizes: vec4u) -> vec3u { return vec3u(i / sizes.z / sizes.y, i / sizes.z % sizes.y, i % sizes.z); }
fn ravel(at: vec3u, sizes: vec4u) -> u32 { return (at.x * sizes.y + at.y) * sizes.z + at.z; }
fn is_within(at: vec3u, sizes: vec4u) -> bool { return all(at < sizes.xyz); }
fn under_tap(at: vec3u, tap: vec3u) -> vec3u { return at * u.stride[0].xyz + tap * u.dilation[0].xyz - u.pad_before[0].xyz; }
fn x_index(image: u32, channel: u32, at: vec3u) -> u32 { return dot(vec3u(image, channel, ravel(at, u.x_image[0])), u.x_strides[0].xyz); }
fn y_index(image: u32, channel: u32, at: vec3u) -> u32 { return dot(vec3u(image, channel, ravel(at, u.y_image[0])), u.y_strides[0].xyz); }`,
    numbers: {
      x_image: x.image,
      y_image: y.image,
      x_strides: x.strides,
      y_strides: y.strides,
      kernel: axes("kernel", 1),
      stride: axes("stride", 1),
      dilation: axes("dilation", 1),
      pad_before: axes("padBefore", 0),
      pad_after: axes("padAfter", 0),
    },
  };
}

/** Runs `statements` with each `tap` below the vector `sizes`, in row-major order. */
export const eachTap = (sizes: string, statements: string) => `
  for (var tap = vec3u(); tap.x < ${sizes}.x; tap.x++) {
    for (tap.y = 0; tap.y < ${sizes}.y; tap.y++) {
      for (tap.z = 0; tap.z < ${sizes}.z; tap.z++) { ${statements} }
    }
  }`;
