// `Tensor.fromImage` and its inverses. A model must get the numbers that it got from ONNX Runtime Web, whose
// defaults and cropping differ from those of `firecrest/image`.
import { classOf, describeShape, describeValue } from "../describe.js";
import type {
  ImageFormat,
  OptionsNormalizationParameters,
  TensorFromImageDataOptions,
  TensorToImageDataOptions,
} from "./image_options.js";
import type { Tensor } from "./tensor.js";

export type Picture = ImageData | HTMLImageElement | ImageBitmap | string;

const FORMATS = ["RGB", "RGBA", "BGR", "RBG"];

/** For each of a tensor's channels: its place within a pixel, and its normalisation. */
function channelsOf(format: ImageFormat, { norm }: OptionsNormalizationParameters) {
  if (!FORMATS.includes(format))
    throw new TypeError(`The format ${describeValue(format)} is none of ${FORMATS.join(", ")}.`);
  return Array.from(format, (letter) => {
    const place = "RGBA".indexOf(letter);
    const pick = (given: number | number[] | undefined) => (Array.isArray(given) ? given[place] : given);
    return { place, mean: pick(norm?.mean) ?? 255, bias: pick(norm?.bias) ?? 0 };
  });
}

export async function elementsOf(image: Picture, options: TensorFromImageDataOptions) {
  const format = options.tensorFormat ?? (classOf(image) === "HTMLImageElement" ? "RGBA" : "RGB");
  const channels = channelsOf(format, options);
  const { data: bytes, width, height } = await readPixels(image, options);
  const [count, pixels] = [channels.length, width * height];
  const isInterleaved = options.tensorLayout === "NHWC";
  const [channelStride, pixelStride] = isInterleaved ? [1, count] : [pixels, 1];

  const data = new Float32Array(count * pixels);
  for (const [channel, { place, mean, bias }] of channels.entries()) {
    for (let pixel = 0; pixel < pixels; pixel++)
      data[channel * channelStride + pixel * pixelStride] =
        ((bytes[4 * pixel + place] as number) + bias) / mean;
  }
  return { data, dims: isInterleaved ? [1, height, width, count] : [1, count, height, width] };
}

async function readPixels(image: Picture, options: TensorFromImageDataOptions): Promise<ImageData> {
  if (typeof image === "string") return readUrl(image);
  const kind = classOf(image);
  if (!["ImageData", "HTMLImageElement", "ImageBitmap"].includes(kind)) {
    const expected = "an ImageData, an image element, an ImageBitmap or a URL";
    throw new TypeError(`Tensor.fromImage takes ${expected}, not ${describeValue(image)}.`);
  }
  const { resizedWidth, resizedHeight } = options;
  const isCropped = kind !== "ImageBitmap" && resizedWidth !== undefined && resizedHeight !== undefined;
  if (kind === "ImageData" && !isCropped) return image as ImageData;

  const context = contextOf(image);
  if (kind === "ImageData") context.putImageData(image as ImageData, 0, 0);
  else context.drawImage(image as ImageBitmap, 0, 0);
  const [width, height] = isCropped ? [resizedWidth, resizedHeight] : [image.width, image.height];
  return context.getImageData(0, 0, width, height);
}

async function readUrl(url: string): Promise<ImageData> {
  let image: HTMLImageElement | ImageBitmap;
  try {
    // An element also decodes SVG, but a worker has none.
    if (typeof Image === "undefined") {
      image = await createImageBitmap(await (await fetch(url)).blob());
    } else {
      image = Object.assign(new Image(), { crossOrigin: "anonymous", src: url });
      await image.decode();
    }
  } catch (cause) {
    throw new Error(`The image ${url.slice(0, 200)} could not be read.`, { cause });
  }
  return readPixels(image, {});
}

function contextOf({ width, height }: { width: number; height: number }): CanvasRenderingContext2D {
  const canvas =
    globalThis.document?.createElement("canvas") ?? (globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1));
  const context = canvas && Object.assign(canvas, { width, height }).getContext("2d");
  if (!context) throw new Error("Images need a canvas, and there is none here.");
  return context;
}

/** The first image of a batch. A colour that the tensor lacks is 0, and a missing alpha is opaque. */
export function pixelsOf(
  { dims, data }: Pick<Tensor, "dims" | "data">,
  options: TensorToImageDataOptions,
): ImageData {
  if (dims.length !== 4) throw new Error(`An image needs a tensor of rank 4, not ${describeShape(dims)}.`);
  const isInterleaved = options.tensorLayout === "NHWC";
  const [, second, third, fourth] = dims as [number, number, number, number];
  const [count, height, width] = isInterleaved ? [fourth, second, third] : [second, third, fourth];
  if (options.format && count > 1 && options.format.length !== count)
    throw new Error(`The format ${options.format} does not suit a tensor with ${count} channels.`);
  const pixels = width * height;
  const [channelStride, pixelStride] = isInterleaved ? [1, count] : [pixels, 1];

  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < pixels; pixel++) image.data[4 * pixel + 3] = 255;
  const channels = channelsOf(options.format ?? "RGB", options).slice(0, count);
  for (const [channel, { place, mean, bias }] of channels.entries()) {
    for (let pixel = 0; pixel < pixels; pixel++)
      image.data[4 * pixel + place] =
        (Number(data[channel * channelStride + pixel * pixelStride]) - bias) * mean;
  }
  return image;
}

export function dataUrlOf(image: ImageData): string {
  if (!globalThis.document) throw new Error("toDataURL needs a page; in a worker, use toImageData.");
  const context = contextOf(image);
  context.putImageData(image, 0, 0);
  return context.canvas.toDataURL();
}
