import { FirecrestError } from "../errors.js";
import type { Reader, Stream } from "./reader.js";

interface Chunk {
  start: number;
  /** Undefined once all of it has been discarded. */
  bytes: Uint8Array | undefined;
  bytesInUse: number;
}

/** A file that arrives from front to back, and can be read as far as it has. */
export class Download implements Reader {
  /** So far. */
  size = 0;
  isComplete = false;
  #chunks: Chunk[] = [];

  /** Takes in the whole file, and calls `onChange` after each piece. */
  async receive(stream: Stream, onChange: () => void): Promise<void> {
    await stream((bytes) => {
      if (bytes.length === 0) return;
      this.#chunks.push({ start: this.size, bytes, bytesInUse: bytes.length });
      this.size += bytes.length;
      onChange();
    });
    this.isComplete = true;
  }

  read(offset: number, into: Uint8Array): void {
    this.#forEachOverlap(offset, into.length, ({ start, bytes }, from, to) => {
      if (!bytes) throw new FirecrestError("INTERNAL", "Bytes were read after they had been discarded.");
      into.set(bytes.subarray(from - start, to - start), from - offset);
    });
  }

  /** For a range that is never read again. No byte may be discarded twice. */
  discard(offset: number, size: number): void {
    this.#forEachOverlap(offset, size, (chunk, from, to) => {
      chunk.bytesInUse -= to - from;
      if (chunk.bytesInUse === 0) chunk.bytes = undefined;
    });
  }

  close(): void {
    this.#chunks = [];
  }

  #forEachOverlap(
    offset: number,
    size: number,
    visit: (chunk: Chunk, from: number, to: number) => void,
  ): void {
    const startOf = (index: number) => this.#chunks[index]?.start ?? this.size;
    let first = 0;
    for (let last = this.#chunks.length - 1; first < last; ) {
      const middle = (first + last + 1) >> 1;
      if (startOf(middle) <= offset) first = middle;
      else last = middle - 1;
    }
    for (let index = first; index < this.#chunks.length && startOf(index) < offset + size; index++) {
      const from = Math.max(offset, startOf(index));
      const to = Math.min(offset + size, startOf(index + 1));
      if (from < to) visit(this.#chunks[index] as Chunk, from, to);
    }
  }
}
