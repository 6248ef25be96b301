import type { Gpu } from "./gpu.js";

/** The values of `GPUBufferUsage`, which is no global in Node. */
export const USAGE = {
  mapRead: 1,
  copySource: 4,
  copyDestination: 8,
  uniform: 64,
  storage: 128,
  queries: 512,
};
export const STORAGE_USAGE = USAGE.storage | USAGE.copySource | USAGE.copyDestination;

/** So that shaders can read whole vectors of four words. */
const SIZE_STEP = 16;

export const roundUp = (size: number, step: number) => Math.ceil(size / step) * step;

/** Bytes that run on from one buffer into the next. */
export interface Span {
  readonly buffers: readonly GPUBuffer[];
  readonly partBytes: number;
}

export const spanOf = (buffer: GPUBuffer): Span => ({
  buffers: [buffer],
  partBytes: Number.MAX_SAFE_INTEGER,
});

/** GPU memory of any size. It takes several buffers where one could not be bound. */
export class Store implements Span {
  buffers: readonly GPUBuffer[] = [];
  size = 0;
  readonly partBytes: number;

  constructor(
    private readonly gpu: Gpu,
    private readonly usage = STORAGE_USAGE,
  ) {
    this.partBytes = gpu.partBytes;
  }

  holds(bytes: number): boolean {
    return this.buffers.length > 0 && bytes <= this.size;
  }

  /** An empty store that can take this one's place. Growing by half spares a lengthening sequence most of that. */
  larger(bytes: number): Store {
    const larger = new Store(this.gpu, this.usage);
    larger.size = roundUp(Math.max(bytes, this.size * 1.5, 1), SIZE_STEP);
    larger.buffers = Array.from({ length: Math.ceil(larger.size / this.partBytes) }, (_, part) =>
      this.gpu.device.createBuffer({
        size: Math.min(this.partBytes, larger.size - part * this.partBytes),
        usage: this.usage,
      }),
    );
    return larger;
  }

  takeOver(other: Store): void {
    this.destroy();
    this.buffers = other.buffers;
    this.size = other.size;
  }

  /** Replaces the contents at once, ahead of any work that has not been submitted. */
  fill(data: ArrayBufferView): void {
    if (!this.holds(data.byteLength)) this.takeOver(this.larger(data.byteLength));
    writeSpan(this.gpu.device.queue, this, data);
  }

  destroy(): void {
    for (const buffer of this.buffers) buffer.destroy();
    this.buffers = [];
    this.size = 0;
  }
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Writes whole words, as WebGPU demands, so up to three zeros follow the data. */
export function writeSpan(queue: GPUQueue, { buffers, partBytes }: Span, data: ArrayBufferView): void {
  const bytes = bytesOf(data);
  const whole = bytes.length - (bytes.length % 4);
  const write = (start: number, piece: Uint8Array) =>
    queue.writeBuffer(
      buffers[Math.floor(start / partBytes)],
      start % partBytes,
      piece.buffer,
      piece.byteOffset,
      piece.length,
    );
  for (let start = 0; start < whole; start += partBytes)
    write(start, bytes.subarray(start, Math.min(start + partBytes, whole)));
  if (whole === bytes.length) return;
  const lastWord = new Uint8Array(4);
  lastWord.set(bytes.subarray(whole));
  write(whole, lastWord);
}

/** Copies the words that hold the first `bytes` of `from`, to `offset` in `into`. */
export function copySpan(
  encoder: GPUCommandEncoder,
  from: Span,
  into: Span,
  bytes: number,
  offset = 0,
): void {
  const total = roundUp(bytes, 4);
  for (let done = 0; done < total; ) {
    const source = done % from.partBytes;
    const target = (offset + done) % into.partBytes;
    const size = Math.min(total - done, from.partBytes - source, into.partBytes - target);
    const fromBuffer = from.buffers[Math.floor(done / from.partBytes)];
    encoder.copyBufferToBuffer(
      fromBuffer,
      source,
      into.buffers[Math.floor((offset + done) / into.partBytes)],
      target,
      size,
    );
    done += size;
  }
}
