export { toSourceBox, toSourcePoint } from "./geometry.js";
export { toImageData } from "./to_image_data.js";
export { toTensor } from "./to_tensor.js";
export type {
  Box,
  Color,
  ImageSource,
  ImageTensor,
  OutputImage,
  PixelFormat,
  Pixels,
  Placement,
  ToImageDataOptions,
  ToTensorOptions,
} from "./types.js";
