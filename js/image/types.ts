import type { Tensor } from "../index.js";

/** The browser's class of this name, where the project has types for it. */
type BrowserType<Name extends string, Otherwise = never> = Name extends unknown
  ? typeof globalThis extends Record<Name, { prototype: infer Instance }>
    ? Instance
    : Otherwise
  : never;

/** An `ImageData`, or any object like it. The length of `data` tells whether it is grey, RGB or RGBA. */
export interface Pixels {
  readonly data: Uint8Array | Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

/** An `ImageData` where that class exists, and else a plain object with RGBA bytes. */
export type OutputImage = BrowserType<"ImageData", Pixels>;

/** What `toTensor` reads. Only `Pixels` works in Node. */
export type ImageSource =
  | Pixels
  | BrowserType<
      | "HTMLImageElement"
      | "HTMLCanvasElement"
      | "HTMLVideoElement"
      | "OffscreenCanvas"
      | "ImageBitmap"
      | "VideoFrame"
      | "Blob"
    >;

/** A rectangle, by its edges in pixels. */
export type Box = readonly [left: number, top: number, right: number, bottom: number];

/** A level of grey, or red, green and blue, each from 0 to 255. */
export type Color = number | readonly number[];

/** How a tensor holds an image. An element is `(byte / 255 * range - mean) / std`. */
export interface PixelFormat {
  /** `toTensor` gives `"nchw"` by default. `toImageData` tells it from the shape. */
  layout?: "nchw" | "nhwc";
  /** `"rgb"` by default. */
  channels?: "rgb" | "bgr" | "gray";
  /** The value of white before `mean` and `std` apply. By default 255 for integers, and otherwise 1. */
  range?: number;
  /** One number, or one for each channel in the tensor's order. 0 by default. */
  mean?: number | readonly number[];
  /** The standard deviation, in the same form as `mean`. 1 by default. */
  std?: number | readonly number[];
}

/** The options of `toTensor`. An unknown one is an error. */
export interface ToTensorOptions<D extends "float32" | "uint8" = "float32" | "uint8"> extends PixelFormat {
  /** The tensor's width. By default the image's, or what keeps its proportions at the given `height`. */
  width?: number;
  /** The tensor's height, with a default like that of `width`. */
  height?: number;
  /**
   * How an image of other proportions fits: `"stretch"`, the default, distorts it, `"crop"` cuts off what is
   * over, and `"letterbox"` pads what is missing.
   */
  fit?: "stretch" | "crop" | "letterbox";
  /** Resizes the image's shorter side to this, and then crops to `width` and `height`. */
  shortSide?: number;
  /** Where a cropped or padded image lies. `"center"` by default. */
  align?: "center" | "top-left";
  /** The part of the source to use. It is rounded to whole pixels, and cut to the source's edges. */
  region?: Box;
  /**
   * Pillow's filter of this name, `"bilinear"` by default. `"canvas"` lets the browser resize, which is fastest
   * for video, and differs between browsers. For `Pixels` it means `"bilinear"`.
   */
  filter?: "nearest" | "bilinear" | "bicubic" | "canvas";
  /** Whether shrinking averages over every pixel, as by default. `false` is faster, and is what OpenCV does. */
  antialias?: boolean;
  /** The colour of a letterbox's bars. Black by default. */
  padding?: Color;
  /** The colour behind transparent pixels. White by default. */
  background?: Color;
  /** `"float32"` by default. `"uint8"` gives the bytes, and so takes no `range`, `mean` or `std`. */
  dtype?: D;
}

/** The options of `toImageData`. An unknown one is an error. */
export interface ToImageDataOptions extends PixelFormat {
  /** Which image of a batch to take. 0 by default. */
  index?: number;
  /** Draws a mask of one channel in this colour, with its values as the opacity. */
  color?: Color;
  /**
   * A colour for each class, with an optional fourth number for its opacity. One channel holds the numbers of
   * classes, and several hold their scores. A class beyond the palette is transparent.
   */
  palette?: readonly Color[];
}

/** Where a tensor's pixels came from. */
export interface Placement {
  /** The part of the source that was used, in the source's pixels. */
  readonly source: Box;
  /** Where that part lies in the tensor's pixels. After a crop, it reaches past the tensor's edges. */
  readonly tensor: Box;
}

/** A batch of one image, which can be fed as it is. */
export interface ImageTensor<D extends "float32" | "uint8" = "float32" | "uint8"> extends Tensor<D> {
  readonly placement: Placement;
}
