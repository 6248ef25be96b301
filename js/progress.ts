import { describeCause } from "./describe.js";
import { FirecrestError } from "./errors.js";
import type { LoadOptions, LoadPhase } from "./public_types.js";

/** Hears how one file arrives. */
export interface FileProgress {
  /** The size that the server has announced, if any. */
  expect(bytes: number | null): void;
  add(bytes: number): void;
  finish(): void;
}

interface FileState {
  loaded: number;
  total: number | null;
  isComplete: boolean;
}

const ending = ({ loaded }: FileState) => ({ total: loaded, isComplete: true });

/** Sums up the files of one load for `onProgress`. */
export class Progress {
  #listener: LoadOptions["onProgress"];
  #phase: LoadPhase = "download";
  readonly #files: FileState[] = [];

  constructor(listener: LoadOptions["onProgress"]) {
    this.#listener = listener;
  }

  addFile(): FileProgress {
    const file: FileState = { loaded: 0, total: null, isComplete: false };
    this.#files.push(file);
    const update = (change: Partial<FileState>) => {
      Object.assign(file, change);
      // The length was that of compressed bytes. Another origin's Content-Encoding cannot be seen.
      if (file.total !== null && file.loaded > file.total) file.total = null;
      this.#report();
    };
    return {
      expect: (total) => update({ total }),
      add: (bytes) => update({ loaded: file.loaded + bytes }),
      finish: () => update(ending(file)),
    };
  }

  enter(phase: LoadPhase): void {
    this.#phase = phase;
    // A .crest file can be ready before its response has ended.
    if (phase === "ready") for (const file of this.#files) Object.assign(file, ending(file));
    this.#report();
  }

  /** Downloads that are being cancelled could otherwise report after `load` has settled. */
  end(): void {
    this.#listener = undefined;
  }

  #report(): void {
    const listener = this.#listener;
    if (!listener) return;
    let loaded = 0;
    let total: number | null = 0;
    for (const file of this.#files) {
      loaded += file.loaded;
      total = total === null || file.total === null ? null : total + file.total;
    }
    // A .crest file is prepared as it arrives, and it is the download that the user waits for.
    const phase = this.#files.every((file) => file.isComplete) ? this.#phase : "download";
    try {
      listener({ phase, loaded, total });
    } catch (cause) {
      throw new FirecrestError("INVALID_ARGUMENT", `onProgress threw: ${describeCause(cause)}`, { cause });
    }
  }
}
