import type { CoreSource } from "firecrest:glue";
import { Download } from "./download.js";
import type { Contents, FileSet, Stream } from "./reader.js";

/** A model's files as the core reads them: at once, and as far as they have arrived. */
export class ModelFiles {
  /** Why a read by the core failed. The core itself learns only that it did. */
  readFailure: unknown;
  /** Whether the core has tried to read bytes that had not arrived. */
  wasReadEarly = false;
  /** Until it is set, nothing is discarded, so the core can start again. */
  mayDiscard = false;
  readonly model: CoreSource;

  #files: FileSet | undefined;
  #externalData: CoreSource[] | undefined;
  readonly #downloads: Download[] = [];
  #unfinishedDownloads = 0;
  #downloadFailure: unknown;
  #onChange = () => {};

  constructor(files: FileSet) {
    this.#files = files;
    this.model = this.#open(files.openModel());
  }

  /** Checks the condition whenever more has arrived, until it holds or all has. Rejects if a download fails. */
  async until(condition: () => boolean = () => false): Promise<void> {
    for (;;) {
      if (this.#downloadFailure) throw this.#downloadFailure;
      if (this.#unfinishedDownloads === 0 || !this.#files || condition()) return;
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
    }
  }

  /** A second attempt at the model gets the files that the first has opened. */
  openExternalData(locations: string[]): CoreSource[] {
    this.#externalData ??= this.#files?.openExternalData(locations).map((contents) => this.#open(contents));
    return this.#externalData ?? [];
  }

  /** Lets go of all bytes, though the core may keep its handles. */
  close(): void {
    this.#files = undefined;
    for (const download of this.#downloads) download.close();
  }

  #open(contents: Contents): CoreSource {
    const reader = typeof contents === "function" ? this.#download(contents) : contents;
    const download = reader instanceof Download ? reader : undefined;
    const hasArrived = (end: number) => !download || download.isComplete || end <= download.size;
    return {
      get size() {
        return reader.size;
      },
      hasArrived,
      discard: (offset, size) => {
        if (this.mayDiscard) download?.discard(offset, size);
      },
      read: (offset, into) => {
        if (!hasArrived(offset + into.length)) {
          this.wasReadEarly = true;
          return false;
        }
        try {
          reader.read(offset, into);
          return true;
        } catch (error) {
          this.readFailure = error;
          return false;
        }
      },
    };
  }

  #download(stream: Stream): Download {
    const download = new Download();
    this.#downloads.push(download);
    this.#unfinishedDownloads++;
    download
      .receive(stream, () => this.#onChange())
      .then(
        () => this.#unfinishedDownloads--,
        (error) => {
          this.#downloadFailure ??= error;
        },
      )
      .then(() => this.#onChange());
    return download;
  }
}
