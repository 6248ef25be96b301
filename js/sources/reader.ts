// Random access to a file's bytes, wherever they are.
import type * as Fs from "node:fs";

export interface Reader {
  readonly size: number;
  /** Fills `into`, or throws. */
  read(offset: number, into: Uint8Array): void;
  close(): void;
}

/** Passes a file's bytes to `take` from front to back, and resolves after the last. It can be called once. */
export type Stream = (take: (bytes: Uint8Array) => void) => Promise<void>;

/** A file that is at hand, or one that arrives. Either fails with a FirecrestError that names it. */
export type Contents = Omit<Reader, "close"> | Stream;

/** The files of one model. */
export interface FileSet {
  openModel(): Contents;
  openExternalData(locations: string[]): Contents[];
}

export function bytesReader(bytes: Uint8Array): Reader {
  let held: Uint8Array | undefined = bytes;
  return {
    size: bytes.length,
    read(offset, into) {
      const part = held?.subarray(offset, offset + into.length);
      if (part?.length !== into.length)
        throw new Error("The bytes were detached while they were being read.");
      into.set(part);
    },
    close() {
      held = undefined;
    },
  };
}

/** Reads straight into the destination, so that the file is never in memory as a whole. */
export function fileReader(fs: typeof Fs, path: string): Reader {
  // Checked first, because opening a pipe would block.
  const stats = fs.statSync(path);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? "It is a folder." : "It is not a regular file.");
  const descriptor = fs.openSync(path, "r");
  return {
    size: stats.size,
    read(offset, into) {
      for (let filled = 0; filled < into.length; ) {
        const count = fs.readSync(descriptor, into, filled, into.length - filled, offset + filled);
        if (count === 0) throw new Error("The file became shorter while it was being read.");
        filled += count;
      }
    },
    close: () => fs.closeSync(descriptor),
  };
}
