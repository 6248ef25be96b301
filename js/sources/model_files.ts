import type { CoreSource } from "firecrest:glue";
import { classOf, describeCause } from "../describe.js";
import { FirecrestError } from "../errors.js";
import type { LoadOptions, Source } from "../public_types.js";
import { Download } from "./download.js";
import { type Origin, originOf } from "./origin.js";
import type { Reader } from "./reader.js";
import { siblingOf } from "./sibling.js";

type Explain = (cause: unknown) => FirecrestError;

/** A model's file and its external data, which stay open while the model loads. */
export class ModelFiles {
  /** Why a read by the core failed. The core itself learns only that it did. */
  readFailure: FirecrestError | undefined;
  /** Whether the core has tried to read bytes that had not arrived. */
  wasReadEarly = false;
  /** Until it is set, nothing is discarded, so the core can start again. */
  mayDiscard = false;

  readonly #model: Origin;
  readonly #given: Map<string, Origin>;
  readonly #readers: Reader[] = [];
  readonly #downloads = new AbortController();
  #unfinishedDownloads = 0;
  #downloadFailure: FirecrestError | undefined;
  #onChange = () => {};

  constructor(source: Source, externalData: LoadOptions["externalData"] = {}) {
    this.#model = originOf(source);
    const entries =
      classOf(externalData) === "Map"
        ? [...(externalData as Map<string, Source>)]
        : Object.entries(externalData);
    this.#given = new Map(entries.map(([location, data]) => [location, originOf(data)]));
  }

  get name(): string {
    return this.#model.name;
  }

  get haveArrived(): boolean {
    return this.#unfinishedDownloads === 0;
  }

  /** Checks the condition whenever more has arrived, until it holds or all has. Rejects if a download fails. */
  async until(condition: () => boolean = () => false): Promise<void> {
    for (;;) {
      if (this.#downloadFailure) throw this.#downloadFailure;
      if (this.haveArrived || this.#downloads.signal.aborted || condition()) return;
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
    }
  }

  openModel(): CoreSource {
    return this.#open(
      this.#model,
      (cause) => new FirecrestError("READ_FAILED", describeCause(cause), { cause }),
    );
  }

  openExternalData(locations: string[]): CoreSource[] {
    // All are located first, so that a refused model causes no download.
    const origins = locations.map((location) => [location, this.#locate(location)] as const);
    return origins.map(([location, origin]) =>
      this.#open(origin, explainExternal(`"${location}" (${origin.name})`)),
    );
  }

  /** Ends unfinished downloads too. */
  close(): void {
    this.#downloads.abort();
    for (const reader of this.#readers.splice(0)) reader.close();
  }

  #locate(location: string): Origin {
    try {
      return this.#given.get(location) ?? originOf(siblingOf(this.#model.address, location));
    } catch (cause) {
      throw explainExternal(`"${location}"`)(cause);
    }
  }

  #open(origin: Origin, explain: Explain): CoreSource {
    let opened: ReturnType<Origin["open"]>;
    try {
      opened = origin.open(this.#downloads.signal);
    } catch (cause) {
      throw explain(cause);
    }
    const reader = "read" in opened ? opened : this.#download(opened, explain);
    const download = reader instanceof Download ? reader : undefined;
    this.#readers.push(reader);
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
        } catch (cause) {
          this.readFailure = explain(cause);
          return false;
        }
      },
    };
  }

  #download(pieces: AsyncIterable<Uint8Array>, explain: Explain): Download {
    const download = new Download();
    this.#unfinishedDownloads++;
    download
      .receive(pieces, () => this.#onChange())
      .then(
        () => this.#unfinishedDownloads--,
        (cause) => {
          this.#downloadFailure ??= explain(cause);
        },
      )
      .then(() => this.#onChange());
    return download;
  }
}

function explainExternal(file: string): Explain {
  return (cause) =>
    new FirecrestError("EXTERNAL_DATA", `The external data ${file} cannot be read. ${describeCause(cause)}`, {
      cause,
    });
}
