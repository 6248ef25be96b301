// The options of conversions between images and tensors.

/** The order of colour channels. */
export type ImageFormat = "RGB" | "RGBA" | "BGR" | "RBG";
/** Whether a tensor's channels are its last axis or its second. */
export type ImageTensorLayout = "NHWC" | "NCHW";

/** One number for all channels, or those of red, green, blue and alpha. */
type PerChannel = number | [number, number, number] | [number, number, number, number];

/** The channels of a tensor that becomes an image. */
export interface OptionsFormat {
  /** `"RGB"` by default. */
  format?: ImageFormat;
}

/** The channels of a tensor that is made of an image. */
export interface OptionsTensorFormat {
  /** By default `"RGBA"` for an image element, and otherwise `"RGB"`. */
  tensorFormat?: ImageFormat;
}

/** As in ONNX Runtime Web, this has no effect: the tensor is float32. */
export interface OptionsTensorDataType {
  dataType?: "float32" | "uint8";
}

/** The order of a tensor's axes. */
export interface OptionsTensorLayout {
  /** `"NCHW"` by default. */
  tensorLayout?: ImageTensorLayout;
}

/** The size of an image in pixels. */
export interface OptionsDimensions {
  height?: number;
  width?: number;
}

/**
 * As in ONNX Runtime Web, these crop or pad an `ImageData` or an element, and have no effect on other images.
 * `firecrest/image` resizes.
 */
export interface OptionResizedDimensions {
  resizedHeight?: number;
  resizedWidth?: number;
}

/** An element is `(pixel + bias) / mean`, and a pixel is `(element - bias) * mean`. */
export interface OptionsNormalizationParameters {
  /** By default `mean` is 255 and `bias` is 0. */
  norm?: { mean?: PerChannel; bias?: PerChannel };
}

/** The options of `Tensor.fromImage` for an `ImageData`. */
export interface TensorFromImageDataOptions
  extends OptionResizedDimensions,
    OptionsTensorFormat,
    OptionsTensorLayout,
    OptionsTensorDataType,
    OptionsNormalizationParameters {}

/** The options of `Tensor.fromImage` for an image element. */
export interface TensorFromImageElementOptions extends TensorFromImageDataOptions {}
/** The options of `Tensor.fromImage` for an `ImageBitmap`. */
export interface TensorFromImageBitmapOptions extends TensorFromImageDataOptions {}
/** The options of `Tensor.fromImage` for a URL. */
export interface TensorFromUrlOptions extends TensorFromImageDataOptions, OptionsDimensions {}

/** The options of `toImageData`. */
export interface TensorToImageDataOptions
  extends OptionsTensorLayout,
    OptionsFormat,
    OptionsNormalizationParameters {}

/** The options of `toDataURL`. */
export interface TensorToDataUrlOptions extends TensorToImageDataOptions {}
