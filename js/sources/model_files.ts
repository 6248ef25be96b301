import type { CoreSource } from "firecrest:glue";
import { classOf, describeCause } from "../describe.js";
import { FirecrestError } from "../errors.js";
import type { LoadOptions, Source } from "../public_types.js";
import { type Origin, originOf } from "./origin.js";
import type { Reader } from "./reader.js";
import { siblingOf } from "./sibling.js";

type Explain = (cause: unknown) => FirecrestError;

/** A model's file and its external data, which stay open while the model loads. */
export class ModelFiles {
  /** Why a read by the core failed. The core itself learns only that it did. */
  readFailure: FirecrestError | undefined;

  readonly #model: Origin;
  readonly #given: Map<string, Origin>;
  readonly #readers: Reader[] = [];
  readonly #downloads = new AbortController();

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

  openModel(): Promise<CoreSource> {
    return this.#open(
      this.#model,
      (cause) => new FirecrestError("READ_FAILED", describeCause(cause), { cause }),
    );
  }

  async openExternalData(locations: string[]): Promise<CoreSource[]> {
    // All are located first, so that a refused model causes no download.
    const origins = locations.map((location) => [location, this.#locate(location)] as const);
    return Promise.all(
      origins.map(([location, origin]) =>
        this.#open(origin, explainExternal(`"${location}" (${origin.name})`)),
      ),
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

  async #open(origin: Origin, explain: Explain): Promise<CoreSource> {
    let reader: Reader;
    try {
      reader = await origin.open(this.#downloads.signal);
    } catch (cause) {
      throw explain(cause);
    }
    this.#readers.push(reader);
    if (this.#downloads.signal.aborted) this.close();
    return {
      size: reader.size,
      read: (offset, into) => {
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
}

function explainExternal(file: string): Explain {
  return (cause) =>
    new FirecrestError("EXTERNAL_DATA", `The external data ${file} cannot be read. ${describeCause(cause)}`, {
      cause,
    });
}
