import { describeShape, describeValue } from "../describe.js";
import type {
  TensorFromImageDataOptions,
  TensorToDataUrlOptions,
  TensorToImageDataOptions,
} from "./image_options.js";
import { dataUrlOf, elementsOf, type Picture, pixelsOf } from "./images.js";
import type { Tensor } from "./tensor.js";
import { dataFor, inferType, isTensorType, lengthOf, sizeOf } from "./tensor_data.js";
import type {
  CpuPinnedConstructorParameters,
  GpuBufferConstructorParameters,
  MLTensorConstructorParameters,
  TensorFromGpuBufferOptions,
  TensorFromMLTensorOptions,
  TensorFromTextureOptions,
  TextureConstructorParameters,
} from "./tensor_locations.js";

type OnDevice = TextureConstructorParameters | GpuBufferConstructorParameters | MLTensorConstructorParameters;
type Placed = CpuPinnedConstructorParameters | OnDevice;

/** The member that holds the memory, by location. */
const HANDLES = { texture: "texture", "gpu-buffer": "gpuBuffer", "ml-tensor": "mlTensor" } as const;

/**
 * Its state is in plain, writable members, some under ONNX Runtime's names. Libraries write `dims` and `cpuData`,
 * apps read them from structured clones, and the proxies of UI frameworks cannot reach `#private` ones.
 */
export class OrtTensor {
  declare type: Tensor.Type;
  declare dims: readonly number[];
  declare size: number;
  declare dataLocation: Tensor.DataLocation;
  declare cpuData: Tensor.DataType | undefined;
  /** Absent on the CPU, so that a tensor there can be cloned. */
  declare onDevice: { location: OnDevice["location"]; handle: unknown } | undefined;
  declare downloader: (() => Promise<Tensor.DataType>) | undefined;
  declare disposer: (() => void) | undefined;
  declare download: Promise<Tensor.DataType> | undefined;

  constructor(...parameters: unknown[]) {
    const [first] = parameters;
    const isPlaced = typeof first === "object" && first !== null && "location" in first;
    const [type, data, dims] = isPlaced
      ? [(first as Placed).type, (first as CpuPinnedConstructorParameters).data, (first as Placed).dims]
      : typeof first === "string"
        ? parameters
        : [inferType(first), ...parameters];
    if (!isTensorType(type)) throw new TypeError(`${describeValue(type)} is not a type of tensor.`);

    this.type = type;
    this.dataLocation = isPlaced ? (first as Placed).location : "cpu";
    if (!isPlaced || this.dataLocation === "cpu-pinned") this.cpuData = dataFor(type, data);
    else this.adopt(first as OnDevice);
    this.dims = (dims === undefined && this.cpuData ? [this.cpuData.length] : dims) as number[];
    this.size = sizeOf(this.dims);

    const needed = lengthOf(type, this.size);
    if (this.cpuData && this.cpuData.length !== needed) {
      const described = `${type} ${describeShape(this.dims)}`;
      throw new Error(`A tensor's data has length ${this.cpuData.length}, but ${described} needs ${needed}.`);
    }
  }

  static async fromImage(image: Picture, options: TensorFromImageDataOptions = {}): Promise<OrtTensor> {
    const { data, dims } = await elementsOf(image, options);
    return new OrtTensor("float32", data, dims);
  }

  static fromPinnedBuffer(type: Tensor.Type, data: Tensor.DataType, dims?: readonly number[]): OrtTensor {
    return new OrtTensor({ location: "cpu-pinned", type, data, dims });
  }

  static fromGpuBuffer(gpuBuffer: unknown, options: TensorFromGpuBufferOptions<Tensor.GpuBufferDataTypes>) {
    return new OrtTensor({
      ...options,
      location: "gpu-buffer",
      type: options.dataType ?? "float32",
      gpuBuffer,
    });
  }

  static fromMLTensor(mlTensor: unknown, options: TensorFromMLTensorOptions<Tensor.MLTensorDataTypes>) {
    return new OrtTensor({
      ...options,
      location: "ml-tensor",
      type: options.dataType ?? "float32",
      mlTensor,
    });
  }

  static fromTexture(texture: unknown, options: TensorFromTextureOptions<"float32">): OrtTensor {
    const dims = [1, options.height, options.width, 4];
    return new OrtTensor({ ...options, location: "texture", type: "float32", texture, dims });
  }

  get location(): Tensor.DataLocation {
    return this.dataLocation;
  }

  get data(): Tensor.DataType {
    this.throwIfDisposed();
    if (this.cpuData) return this.cpuData;
    throw new Error(`The tensor's location is "${this.location}"; await getData() to have it on the CPU.`);
  }

  get gpuBuffer(): Tensor.GpuBufferType {
    return this.handleAt("gpu-buffer") as Tensor.GpuBufferType;
  }

  get texture(): Tensor.TextureType {
    return this.handleAt("texture") as Tensor.TextureType;
  }

  get mlTensor(): Tensor.MLTensorType {
    return this.handleAt("ml-tensor") as Tensor.MLTensorType;
  }

  async getData(releaseData = false): Promise<Tensor.DataType> {
    this.throwIfDisposed();
    if (this.cpuData) return this.cpuData;
    if (!this.downloader) throw new Error("The tensor was made without a `download` function.");
    this.download ??= this.downloader();
    try {
      this.cpuData = await this.download;
    } finally {
      this.download = undefined;
    }
    this.dataLocation = "cpu";
    this.downloader = undefined;
    if (releaseData) this.releaseDeviceMemory();
    return this.cpuData;
  }

  reshape(dims: readonly number[]): OrtTensor {
    this.throwIfDisposed();
    const { type, location, cpuData: data, onDevice } = this;
    if (location === "cpu") return new OrtTensor(type, data, dims);
    if (!onDevice) return new OrtTensor({ location, type, data, dims });
    if (this.downloader || this.disposer)
      throw new Error("A tensor that owns memory on the GPU cannot be reshaped; await getData() first.");
    if (sizeOf(dims) !== this.size)
      throw new Error(`A tensor of shape ${describeShape(this.dims)} cannot become ${describeShape(dims)}.`);
    return new OrtTensor({ location, type, dims, [HANDLES[onDevice.location]]: onDevice.handle });
  }

  dispose(): void {
    if (this.download) throw new Error("The tensor cannot be disposed while getData() is reading it.");
    this.releaseDeviceMemory();
    this.cpuData = this.downloader = undefined;
    this.dataLocation = "none";
  }

  toImageData(options: TensorToImageDataOptions = {}): ImageData {
    return pixelsOf(this, options);
  }

  toDataURL(options: TensorToDataUrlOptions = {}): string {
    return dataUrlOf(pixelsOf(this, options));
  }

  private adopt(parameters: OnDevice): void {
    const { location, download, dispose } = parameters;
    if (!Object.hasOwn(HANDLES, location))
      throw new Error(`A tensor cannot be made at the location ${describeValue(location)}.`);
    if (this.type === "string")
      throw new TypeError(`A string tensor cannot have the location "${location}".`);
    this.onDevice = { location, handle: Reflect.get(parameters, HANDLES[location]) };
    this.downloader = download;
    this.disposer = dispose;
  }

  private handleAt(location: OnDevice["location"]): unknown {
    this.throwIfDisposed();
    if (this.onDevice?.location === location) return this.onDevice.handle;
    throw new Error(`The tensor has no ${HANDLES[location]}, since its location is "${this.location}".`);
  }

  private releaseDeviceMemory(): void {
    this.disposer?.();
    this.disposer = this.onDevice = undefined;
  }

  private throwIfDisposed(): void {
    if (this.location === "none") throw new Error("The tensor has been disposed.");
  }
}
