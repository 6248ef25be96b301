// `Tensor` as users see it. Its types are structural, so they mix with those of `onnxruntime-common`.
import type {
  TensorFromImageBitmapOptions,
  TensorFromImageDataOptions,
  TensorFromImageElementOptions,
  TensorFromUrlOptions,
  TensorToDataUrlOptions,
  TensorToImageDataOptions,
} from "./image_options.js";
import type { Platform } from "./platform_types.js";
import { OrtTensor } from "./tensor_class.js";
import type {
  TensorFromGpuBufferOptions,
  TensorFromMLTensorOptions,
  TensorFromTextureOptions,
} from "./tensor_locations.js";

/** The types that go with a tensor. */
export declare namespace Tensor {
  /** The array that holds each type. At run time, float16 is in a `Float16Array` where there is one. */
  interface DataTypeMap {
    bool: Uint8Array;
    float16: Uint16Array;
    float32: Float32Array;
    float64: Float64Array;
    int4: Int8Array;
    int8: Int8Array;
    int16: Int16Array;
    int32: Int32Array;
    int64: BigInt64Array;
    string: string[];
    uint4: Uint8Array;
    uint8: Uint8Array;
    uint16: Uint16Array;
    uint32: Uint32Array;
    uint64: BigUint64Array;
  }

  /** One element of each type. */
  interface ElementTypeMap extends Record<Exclude<Type, "bool" | "string" | "int64" | "uint64">, number> {
    bool: boolean;
    string: string;
    int64: bigint;
    uint64: bigint;
  }

  type Type = keyof DataTypeMap;
  type DataType = DataTypeMap[Type];
  type ElementType = ElementTypeMap[Type];

  /** `"none"` is that of a disposed tensor. */
  type DataLocation = "none" | "cpu" | "cpu-pinned" | "texture" | "gpu-buffer" | "ml-tensor";

  type TextureType = Platform<"WebGLTexture", object>;
  type GpuBufferType = Platform<"GPUBuffer", { size: number; mapState: "unmapped" | "pending" | "mapped" }>;
  type MLTensorType = Platform<"MLTensor", { destroy(): void }>;

  type CpuPinnedDataTypes = Exclude<Type, "string">;
  type TextureDataTypes = "float32";
  type GpuBufferDataTypes = "bool" | "float16" | "float32" | "int32" | "int64" | "uint8" | "uint32";
  type MLTensorDataTypes = GpuBufferDataTypes | "int4" | "int8" | "uint4" | "uint64";
}

/** Turns a tensor of shape [1, channels, height, width] into an image. */
export interface ConversionUtils {
  /** A PNG file. It needs a page. */
  toDataURL(options?: TensorToDataUrlOptions): string;
  toImageData(options?: TensorToImageDataOptions): Platform<"ImageData">;
}

/** A tensor whose type is known. */
export interface TypedTensor<T extends Tensor.Type> extends ConversionUtils {
  readonly type: T;
  readonly dims: readonly number[];
  /** The number of elements. */
  readonly size: number;
  readonly location: Tensor.DataLocation;
  /** Throws unless the tensor is on the CPU. */
  readonly data: Tensor.DataTypeMap[T];
  /** Throws unless the tensor is in a WebGPU buffer. */
  readonly gpuBuffer: Tensor.GpuBufferType;
  /** Throws unless the tensor is in a WebGL texture. */
  readonly texture: Tensor.TextureType;
  /** Throws unless the tensor is one of WebNN's. */
  readonly mlTensor: Tensor.MLTensorType;

  /**
   * Brings the tensor to the CPU, if it is not there.
   * @param releaseData Also frees its memory on the GPU.
   */
  getData(releaseData?: boolean): Promise<Tensor.DataTypeMap[T]>;
  /** Another tensor in the same memory. */
  reshape(dims: readonly number[]): TypedTensor<T>;
  /** Lets go of the data. Only an output on the GPU needs this. */
  dispose(): void;
}

/** A tensor of any type. */
export interface Tensor extends TypedTensor<Tensor.Type> {}

/** Sequences and maps have no form in this API. */
export type NonTensorType = never;
/** What a session takes and gives. */
export type OnnxValue = Tensor | NonTensorType;
/** Where such a value is. */
export type OnnxValueDataLocation = Tensor.DataLocation;

type Dims = readonly number[];
type ImageTensor = Promise<TypedTensor<"float32"> | TypedTensor<"uint8">>;

/** The static functions of `Tensor`. */
export interface TensorFactory {
  /** A float32 tensor of an image's pixels, in a batch of one. */
  fromImage(imageData: Platform<"ImageData", never>, options?: TensorFromImageDataOptions): ImageTensor;
  fromImage(
    element: Platform<"HTMLImageElement", never>,
    options?: TensorFromImageElementOptions,
  ): ImageTensor;
  fromImage(url: string, options?: TensorFromUrlOptions): ImageTensor;
  fromImage(bitmap: Platform<"ImageBitmap", never>, options: TensorFromImageBitmapOptions): ImageTensor;

  /** Shares the array. */
  fromPinnedBuffer<T extends Tensor.CpuPinnedDataTypes>(
    type: T,
    buffer: Tensor.DataTypeMap[T],
    dims?: Dims,
  ): TypedTensor<T>;

  /** The buffer must be of the session's device, which is `env.webgpu.device` unless it was given another. */
  fromGpuBuffer<T extends Tensor.GpuBufferDataTypes>(
    buffer: Tensor.GpuBufferType,
    options: TensorFromGpuBufferOptions<T>,
  ): TypedTensor<T>;

  /** firecrest has no WebGL backend, so a session takes this tensor only after `getData`. */
  fromTexture<T extends Tensor.TextureDataTypes = "float32">(
    texture: Tensor.TextureType,
    options: TensorFromTextureOptions<T>,
  ): TypedTensor<"float32">;

  /** firecrest has no WebNN backend, so a session takes this tensor only after `getData`. */
  fromMLTensor<T extends Tensor.MLTensorDataTypes>(
    tensor: Tensor.MLTensorType,
    options: TensorFromMLTensorOptions<T>,
  ): TypedTensor<T>;
}

/** A typed array is shared, and a plain one converted. `dims` is `[data.length]` by default. */
export interface TensorConstructor extends TensorFactory {
  new (type: "string", data: readonly string[], dims?: Dims): TypedTensor<"string">;
  new (type: "bool", data: Uint8Array | readonly boolean[], dims?: Dims): TypedTensor<"bool">;
  new (type: "uint8", data: Uint8ClampedArray, dims?: Dims): TypedTensor<"uint8">;
  new <T extends "int64" | "uint64">(
    type: T,
    data: Tensor.DataTypeMap[T] | readonly bigint[] | readonly number[],
    dims?: Dims,
  ): TypedTensor<T>;
  new <T extends Exclude<Tensor.Type, "string" | "bool" | "int64" | "uint64">>(
    type: T,
    data: Tensor.DataTypeMap[T] | readonly number[],
    dims?: Dims,
  ): TypedTensor<T>;

  new (data: Float32Array, dims?: Dims): TypedTensor<"float32">;
  new (data: Float64Array, dims?: Dims): TypedTensor<"float64">;
  new (data: Int8Array, dims?: Dims): TypedTensor<"int8">;
  new (data: Int16Array, dims?: Dims): TypedTensor<"int16">;
  new (data: Int32Array, dims?: Dims): TypedTensor<"int32">;
  new (data: BigInt64Array, dims?: Dims): TypedTensor<"int64">;
  new (data: Uint8Array | Uint8ClampedArray, dims?: Dims): TypedTensor<"uint8">;
  new (data: Uint16Array, dims?: Dims): TypedTensor<"uint16">;
  new (data: Uint32Array, dims?: Dims): TypedTensor<"uint32">;
  new (data: BigUint64Array, dims?: Dims): TypedTensor<"uint64">;
  new (data: readonly string[], dims?: Dims): TypedTensor<"string">;
  new (data: readonly boolean[], dims?: Dims): TypedTensor<"bool">;

  new (
    type: Tensor.Type,
    data: Tensor.DataType | readonly number[] | readonly bigint[] | readonly boolean[] | readonly string[],
    dims?: Dims,
  ): Tensor;
  new (data: Tensor.DataType, dims?: Dims): Tensor;
}

/**
 * Makes tensors for a session.
 * @example new Tensor("float32", pixels, [1, 3, 224, 224])
 */
export const Tensor = OrtTensor as unknown as TensorConstructor;
