// How to make a tensor of memory that the caller has.
import type { OptionsDimensions, OptionsFormat } from "./image_options.js";
import type { Tensor } from "./tensor.js";

interface Shaped {
  readonly dims: readonly number[];
}

interface Callbacks<T extends Tensor.Type> {
  /** Serves `getData`. */
  download?(): Promise<Tensor.DataTypeMap[T]>;
  /** Called when the tensor is disposed. */
  dispose?(): void;
}

/** A tensor in an array of the caller's. */
export interface CpuPinnedConstructorParameters<
  T extends Tensor.CpuPinnedDataTypes = Tensor.CpuPinnedDataTypes,
> extends Shaped {
  readonly location: "cpu-pinned";
  readonly type: T;
  readonly data: Tensor.DataTypeMap[T];
}

/** A tensor in a WebGL texture. */
export interface TextureConstructorParameters<T extends Tensor.TextureDataTypes = Tensor.TextureDataTypes>
  extends Shaped,
    Callbacks<T> {
  readonly location: "texture";
  readonly type: T;
  readonly texture: Tensor.TextureType;
}

/** A tensor in a WebGPU buffer. */
export interface GpuBufferConstructorParameters<
  T extends Tensor.GpuBufferDataTypes = Tensor.GpuBufferDataTypes,
> extends Shaped,
    Callbacks<T> {
  readonly location: "gpu-buffer";
  readonly type: T;
  readonly gpuBuffer: Tensor.GpuBufferType;
}

/** A tensor of WebNN's. */
export interface MLTensorConstructorParameters<T extends Tensor.MLTensorDataTypes = Tensor.MLTensorDataTypes>
  extends Shaped,
    Callbacks<T> {
  readonly location: "ml-tensor";
  readonly type: T;
  readonly mlTensor: Tensor.MLTensorType;
}

/** The options of `Tensor.fromTexture`. */
export interface TensorFromTextureOptions<T extends Tensor.TextureDataTypes>
  extends Required<OptionsDimensions>,
    OptionsFormat,
    Callbacks<T> {}

/** The options of `Tensor.fromGpuBuffer`. */
export interface TensorFromGpuBufferOptions<T extends Tensor.GpuBufferDataTypes>
  extends Shaped,
    Callbacks<T> {
  /** `"float32"` by default. */
  dataType?: T;
}

/** The options of `Tensor.fromMLTensor`. */
export interface TensorFromMLTensorOptions<T extends Tensor.MLTensorDataTypes> extends Shaped, Callbacks<T> {
  /** `"float32"` by default. */
  dataType?: T;
}
