import { describeShape, describeValue } from "../describe.js";
import type { Feed, Feeds, GpuTensor, Model, Tensor as PlainTensor, RunOptions, Value } from "../index.js";
import type { SessionHandler } from "./backend.js";
import { copyByShader, inWholeWords, readBuffer, USAGE } from "./gpu_buffers.js";
import type { Tensor } from "./tensor.js";
import { OrtTensor } from "./tensor_class.js";
import { arrayIn, byteLengthOf, dataFor, isTensorType, sizeOf } from "./tensor_data.js";

type NumericType = Tensor.CpuPinnedDataTypes;

/** Tensors are told by their members, since they may be of another copy of the class. */
export function isTensorLike(value: unknown): value is Tensor {
  const { type, dims } = Object(value);
  return typeof type === "string" && Array.isArray(dims);
}

const bytesIn = ({ type, dims }: Tensor) => byteLengthOf(type as NumericType, sizeOf(dims));

/** Carries the values of one run between ONNX Runtime's tensors and firecrest's. */
export class Transfer {
  readonly #model: Model;
  readonly #leftOnGpu: ReadonlySet<string>;
  /** Buffers that no tensor of the caller's has. */
  readonly #temporary = new Set<GPUBuffer>();

  constructor(model: Model, leftOnGpu: ReadonlySet<string>) {
    this.#model = model;
    this.#leftOnGpu = leftOnGpu;
  }

  inputsOf(feeds: SessionHandler.FeedsType): Feeds {
    const given = Object.entries(feeds).filter(([, tensor]) => tensor !== undefined);
    return Object.fromEntries(given.map(([name, tensor]) => [name, this.#inputOf(name, tensor)]));
  }

  runOptionsOf(fetches: SessionHandler.FetchesType): RunOptions {
    const gpuOutputs: [string, GPUBuffer | true][] = [];
    for (const [name, tensor] of Object.entries(fetches)) {
      if (tensor) {
        const buffer = this.#bufferOf(tensor, `The tensor for output "${name}"`, USAGE.copyDestination);
        if (buffer) gpuOutputs.push([name, buffer.usage & USAGE.copyDestination ? buffer : true]);
      } else if (this.#model.device && this.#leftOnGpu.has(name)) {
        gpuOutputs.push([name, true]);
      }
    }
    return { outputs: Object.keys(fetches), gpuOutputs: Object.fromEntries(gpuOutputs) };
  }

  resultsOf(outputs: Record<string, Value>, fetches: SessionHandler.FetchesType): SessionHandler.ReturnType {
    const entries = Object.entries(outputs);
    for (const [name, value] of entries) {
      const { buffer } = Object(value);
      if (buffer && buffer !== fetches[name]?.gpuBuffer) this.#temporary.add(buffer);
    }
    // All are checked first, so that a refusal leaves no buffer without an owner.
    for (const [name, value] of entries) checkOutput(name, value, fetches[name]);
    return Object.fromEntries(
      (entries as [string, PlainTensor | GpuTensor][]).map(([name, value]) => {
        const tensor = fetches[name];
        return [name, tensor ? this.#fill(tensor, value) : (this.#resultOf(value) as Tensor)];
      }),
    );
  }

  close(): void {
    for (const buffer of this.#temporary) buffer.destroy();
  }

  #inputOf(name: string, tensor: unknown): Feed {
    if (!isTensorLike(tensor))
      throw new TypeError(`Input "${name}" is ${describeValue(tensor)}, not a Tensor.`);
    const { type: dtype, dims } = tensor;
    // ONNX Runtime does not check the shape of an input that is declared a scalar, and apps feed it [1].
    const isScalar = this.#model.inputs.some((input) => input.name === name && input.shape?.length === 0);
    const shape = isScalar && dims.every((size) => size === 1) ? [] : [...dims];

    const buffer = this.#bufferOf(tensor, `Input "${name}"`, USAGE.copySource);
    if (!buffer)
      return { dtype, shape, data: dtype === "string" ? [...tensor.data] : tensor.data } as PlainTensor;
    if (buffer.usage & USAGE.copySource) return { dtype, shape, buffer };

    const device = this.#model.device as GPUDevice;
    const size = inWholeWords(bytesIn(tensor));
    const copy = device.createBuffer({ size, usage: USAGE.storage | USAGE.copySource });
    this.#temporary.add(copy);
    copyByShader(device, buffer, copy, size);
    return { dtype, shape, buffer: copy };
  }

  /** Nothing for a tensor on the CPU. Throws where the session cannot reach the tensor. */
  #bufferOf(tensor: Tensor, subject: string, copyUsage: number): GPUBuffer | undefined {
    const { location = "cpu" } = tensor;
    if (location === "cpu" || location === "cpu-pinned") return undefined;
    if (location === "none") throw new Error(`${subject} has been disposed.`);
    if (location !== "gpu-buffer" || !this.#model.device)
      throw new Error(
        `${subject} has the location "${location}", which this session cannot reach; await its getData().`,
      );

    const buffer = tensor.gpuBuffer;
    if (!(buffer.usage & (copyUsage | USAGE.storage)))
      throw new Error(`${subject} is in a buffer without the usage STORAGE.`);
    const needed = inWholeWords(bytesIn(tensor));
    if (buffer.size < needed)
      throw new Error(`${subject} needs ${needed} bytes, but its buffer has ${buffer.size}.`);
    return buffer;
  }

  #resultOf(value: PlainTensor | GpuTensor): OrtTensor {
    const dims = [...value.shape];
    if ("data" in value) return new OrtTensor(value.dtype, value.data, dims);

    const { buffer: gpuBuffer } = value;
    const [type, size] = [value.dtype as NumericType, sizeOf(dims)];
    if (size === 0) return new OrtTensor(type, arrayIn(new ArrayBuffer(0), type, 0), dims);
    this.#temporary.delete(gpuBuffer);
    const device = this.#model.device as GPUDevice;
    const download = async () =>
      arrayIn(await readBuffer(device, gpuBuffer, byteLengthOf(type, size)), type, size);
    const dispose = () => gpuBuffer.destroy();
    return new OrtTensor({ location: "gpu-buffer", type, dims, gpuBuffer, download, dispose });
  }

  #fill(tensor: Tensor, value: PlainTensor | GpuTensor): Tensor {
    if ("buffer" in value) {
      if (value.buffer !== tensor.gpuBuffer)
        copyByShader(this.#model.device as GPUDevice, value.buffer, tensor.gpuBuffer, bytesIn(tensor));
    } else if (Array.isArray(tensor.data)) {
      Object.assign(tensor.data, value.data);
    } else {
      // Both as the same class, since float16 may be in either of two.
      (dataFor(tensor.type, tensor.data) as Uint8Array).set(dataFor(tensor.type, value.data) as Uint8Array);
    }
    return tensor;
  }
}

function checkOutput(name: string, value: Value, destination: Tensor | null | undefined): void {
  const { dtype, shape } = Object(value);
  if (!isTensorType(dtype)) {
    const kind = dtype ? `of type ${dtype}` : "a sequence, a map or empty";
    const advice = "Name the other outputs in the fetches of run, or use firecrest's own API";
    throw new Error(`Output "${name}" is ${kind}, which a Tensor cannot hold. ${advice}.`);
  }
  if (!destination) return;
  const computed = `${dtype} ${describeShape(shape)}`;
  const given = `${destination.type} ${describeShape(destination.dims)}`;
  if (computed !== given)
    throw new Error(`Output "${name}" is ${computed}, but the tensor for it is ${given}.`);
}
