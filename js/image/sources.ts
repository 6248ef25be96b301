// Gets the bytes of each kind of source.
import { classOf, describeCause, describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { refuse } from "../option_rules.js";
import { isSize } from "./options.js";
import type { Box, Pixels } from "./types.js";

type Size = [width: number, height: number];

/** The longest side of a canvas that every browser has. Past its limit, Chromium's is blank and says nothing. */
const CANVAS_SIDE = 4096;

/** A source that is ready to be read. */
export interface Picture {
  width: number;
  height: number;
  /**
   * Pixels, and the part of them that shows the region. Where the source goes through a canvas, that resizes
   * it to `size`, if it can be that large.
   */
  read(region: Box, size?: Size): [Pixels, Box];
}

function imageSize({ complete, naturalWidth, naturalHeight, currentSrc }: HTMLImageElement): Size {
  if (!complete) refuse("The image has not loaded yet. Await its decode() first.");
  // A data URL can run to megabytes.
  if (!naturalWidth) refuse(`The image "${currentSrc.slice(0, 200)}" failed to load, or has no size.`);
  return [naturalWidth, naturalHeight];
}

function videoSize(video: HTMLVideoElement): Size {
  if (video.readyState < video.HAVE_CURRENT_DATA || !video.videoWidth)
    refuse("The video has no frame yet. Wait for its loadeddata event, or use requestVideoFrameCallback.");
  return [video.videoWidth, video.videoHeight];
}

function nonEmpty(width: number, height: number, fault: string): Size {
  return width && height ? [width, height] : refuse(fault);
}

const canvasSize = ({ width, height }: OffscreenCanvas) =>
  nonEmpty(width, height, `The canvas is ${width} by ${height} pixels: it is empty, or was transferred.`);

/** By class. Each refuses a source that `drawImage` would pass over in silence, or fail on obscurely. */
const SIZE_OF: Record<string, (source: never) => Size> = {
  HTMLImageElement: imageSize,
  HTMLVideoElement: videoSize,
  HTMLCanvasElement: canvasSize,
  OffscreenCanvas: canvasSize,
  ImageBitmap: ({ width, height }: ImageBitmap) =>
    nonEmpty(width, height, "The ImageBitmap was closed or transferred."),
  VideoFrame: ({ displayWidth, displayHeight }: VideoFrame) =>
    nonEmpty(displayWidth, displayHeight, "The VideoFrame was closed or transferred."),
};

export function isBlob(source: unknown): source is Blob {
  return ["Blob", "File"].includes(classOf(source));
}

/** Upright, as its EXIF orientation asks. */
export function decode(blob: Blob): Promise<ImageBitmap> {
  if (typeof createImageBitmap === "undefined") {
    const message = "Only browsers decode image files. Decode it first, and pass { data, width, height }.";
    throw new FirecrestError("UNAVAILABLE", message);
  }
  const fault = blob.type.startsWith("image/svg")
    ? "is an SVG, which this browser draws only as an <img>"
    : "is no image that this browser decodes";
  return createImageBitmap(blob).catch((cause) =>
    refuse(`The file (${blob.size} bytes, type "${blob.type}") ${fault}.`, cause),
  );
}

export function pictureOf(source: unknown): Picture {
  const sizeOf = SIZE_OF[classOf(source)];
  if (!sizeOf) {
    const pixels = checkPixels(source);
    return { ...pixels, read: (region) => [pixels, region] };
  }
  const [width, height] = sizeOf(source as never);
  return {
    width,
    height,
    read([left, top, right, bottom], size) {
      const resizes = size !== undefined && Math.max(...size) <= CANVAS_SIDE;
      const [toWidth, toHeight] = resizes ? size : [right - left, bottom - top];
      const [scaleX, scaleY] = [toWidth / (right - left), toHeight / (bottom - top)];
      // The whole source is placed, since browsers disagree on a part of one that is turned or has a density.
      const pixels = inTiles(toWidth, toHeight, (x, y, ...tile) =>
        draw(source, ...tile, resizes, [
          -left * scaleX - x,
          -top * scaleY - y,
          width * scaleX,
          height * scaleY,
        ]),
      );
      return [pixels, [0, 0, toWidth, toHeight]];
    },
  };
}

/** Puts an RGBA image together from parts that each fit a canvas. */
function inTiles(
  width: number,
  height: number,
  tileAt: (x: number, y: number, ...size: Size) => Pixels,
): Pixels {
  if (Math.max(width, height) <= CANVAS_SIDE) return tileAt(0, 0, width, height);
  const data = new Uint8Array(width * height * 4);
  for (let y = 0; y < height; y += CANVAS_SIDE) {
    for (let x = 0; x < width; x += CANVAS_SIDE) {
      const tile = tileAt(x, y, Math.min(width - x, CANVAS_SIDE), Math.min(height - y, CANVAS_SIDE));
      const length = tile.width * 4;
      for (let row = 0; row < tile.height; row++)
        data.set(tile.data.subarray(row * length, (row + 1) * length), ((y + row) * width + x) * 4);
    }
  }
  return { data, width, height };
}

function draw(
  source: unknown,
  width: number,
  height: number,
  resizes: boolean,
  place: [x: number, y: number, ...Size],
): Pixels {
  // A canvas that is kept would hold the largest image's memory, and stay tainted.
  const canvas = new OffscreenCanvas(width, height);
  try {
    // Resizing on the GPU leaves less to read back. Otherwise, a trip there would only cost time.
    const context = canvas.getContext("2d", { willReadFrequently: !resizes });
    if (!context) throw new Error(`There is no canvas of ${width} by ${height} pixels.`);
    if (resizes) context.imageSmoothingQuality = "medium";
    context.drawImage(source as CanvasImageSource, ...place);
    return context.getImageData(0, 0, width, height);
  } catch (cause) {
    const reason =
      Object(cause).name === "SecurityError"
        ? 'It is tainted by another origin. Serve the image or video with CORS, and set crossOrigin = "anonymous" before its src.'
        : describeCause(cause);
    throw new FirecrestError("READ_FAILED", `The ${classOf(source)} cannot be read. ${reason}`, { cause });
  } finally {
    // Safari limits the memory of all canvases, and is slow to collect them.
    canvas.width = 0;
  }
}

function checkPixels(source: unknown): Pixels {
  const { data, width, height } = Object(source);
  if (data === undefined) {
    const kinds = "an image, canvas, video, VideoFrame, ImageBitmap, Blob or { data, width, height }";
    refuse(`The source is ${describeValue(source)}; it must be ${kinds}.`);
  }
  if (!["Uint8Array", "Uint8ClampedArray"].includes(classOf(data)))
    refuse(`The image's data is ${describeValue(data)}; it must be a Uint8Array or Uint8ClampedArray.`);
  const size = `${describeValue(width)} by ${describeValue(height)} pixels`;
  if (!isSize(width) || !isSize(height)) refuse(`The image is ${size}; sizes are whole numbers from 1 up.`);
  if (![1, 3, 4].includes(data.length / (width * height)))
    refuse(`The image has ${data.length} bytes, but ${size} need 1, 3 or 4 each, for grey, RGB or RGBA.`);
  return { data, width, height };
}
