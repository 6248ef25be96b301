import type { Gpu } from "./gpu.js";
import { copySpan, roundUp, type Span, Store, USAGE } from "./store.js";

const MAP_READ = 1;

export interface Download {
  from: Span;
  into: Uint8Array;
}

/** Brings any number of results back through one mapping. */
export class Readback {
  readonly staging: Store;

  constructor(gpu: Gpu) {
    this.staging = new Store(gpu, USAGE.mapRead | USAGE.copyDestination);
  }

  static bytesFor(downloads: readonly Download[]): number {
    return downloads.reduce((sum, { into }) => sum + roundUp(into.length, 4), 0);
  }

  encode(encoder: GPUCommandEncoder, downloads: readonly Download[]): void {
    let offset = 0;
    for (const { from, into } of downloads) {
      copySpan(encoder, from, this.staging, into.length, offset);
      offset += roundUp(into.length, 4);
    }
  }

  /** For once `encode`'s work has been submitted. */
  async receive(downloads: readonly Download[]): Promise<void> {
    const { partBytes } = this.staging;
    const total = Readback.bytesFor(downloads);
    const buffers = this.staging.buffers.slice(0, Math.ceil(total / partBytes));
    const sizeOf = (part: number) => Math.min(partBytes, total - part * partBytes);
    try {
      await Promise.all(buffers.map((buffer, part) => buffer.mapAsync(MAP_READ, 0, sizeOf(part))));
      const parts = buffers.map((buffer, part) => new Uint8Array(buffer.getMappedRange(0, sizeOf(part))));
      let offset = 0;
      for (const { into } of downloads) {
        for (let done = 0; done < into.length; ) {
          const start = (offset + done) % partBytes;
          const piece = parts[Math.floor((offset + done) / partBytes)].subarray(
            start,
            start + into.length - done,
          );
          into.set(piece, done);
          done += piece.length;
        }
        offset += roundUp(into.length, 4);
      }
    } finally {
      for (const buffer of buffers) buffer.unmap();
    }
  }
}
