import { untilAborted } from "../abort.js";
import { classOf, describeCause } from "../describe.js";
import { FirecrestError } from "../errors.js";
import type { FileProgress, Progress } from "../progress.js";
import type { LoadOptions, Source } from "../public_types.js";
import { ModelCache } from "./cache.js";
import { announcedLength, readBody, requireOk } from "./http.js";
import { type Fetcher, type Origin, originOf } from "./origin.js";
import type { Contents, FileSet, Reader } from "./reader.js";
import { siblingOf } from "./sibling.js";

type Explain = (cause: unknown) => FirecrestError;

/** Opens a model's file and its external data, on the caller's thread, wherever the model is to run. */
export class SourceFiles implements FileSet {
  readonly #origin: Origin;
  readonly #given: Map<string, Origin>;
  readonly #progress: Progress;
  readonly #cache: ModelCache | undefined;
  readonly #fetch: Fetcher;
  readonly #readers: Reader[] = [];
  readonly #closing = new AbortController();
  #model: Contents | undefined;

  constructor(source: Source, { externalData = {}, cache, fetch: given }: LoadOptions, progress: Progress) {
    this.#origin = originOf(source);
    const entries =
      classOf(externalData) === "Map"
        ? [...(externalData as Map<string, Source>)]
        : Object.entries(externalData);
    this.#given = new Map(entries.map(([location, data]) => [keyOf(location), originOf(data)]));
    this.#progress = progress;
    const init = { ...given, signal: this.#closing.signal };
    this.#cache = cache ? new ModelCache(cache, init) : undefined;
    // A hash can be of only one file.
    const initFor = (url: URL) => (url === this.#origin.address ? init : { ...init, integrity: "" });
    this.#fetch = (url) => this.#cache?.fetch(url) ?? fetch(url, initFor(url));
  }

  get name(): string {
    return this.#origin.name;
  }

  openModel(): Contents {
    this.#model ??= this.#open(
      this.#origin,
      (cause) => new FirecrestError("READ_FAILED", describeCause(cause), { cause }),
    );
    return this.#model;
  }

  openExternalData(locations: string[]): Contents[] {
    // All are located first, so that a refused model causes no download.
    const origins = locations.map((location) => [location, this.#locate(location)] as const);
    return origins.map(([location, origin]) =>
      this.#open(origin, explainExternal(`"${location}" (${origin.name})`)),
    );
  }

  /** For files that have proved to be a model. */
  async keepInCache(signal: AbortSignal | undefined): Promise<void> {
    if (this.#cache) await untilAborted(this.#cache.commit(), signal);
  }

  /** Ends unfinished downloads too. */
  close(): void {
    this.#closing.abort();
    for (const reader of this.#readers.splice(0)) reader.close();
  }

  #locate(location: string): Origin {
    try {
      return this.#given.get(keyOf(location)) ?? originOf(siblingOf(this.#origin.address, location));
    } catch (cause) {
      throw explainExternal(`"${location}"`)(cause);
    }
  }

  #open(origin: Origin, explain: Explain): Contents {
    const fail = (cause: unknown): never => {
      throw cause instanceof FirecrestError ? cause : explain(cause);
    };
    const progress = this.#progress.addFile();
    try {
      const opened = origin.open(this.#fetch);
      return "read" in opened ? this.#atHand(opened, progress, fail) : this.#arriving(opened, progress, fail);
    } catch (cause) {
      return fail(cause);
    }
  }

  #atHand(reader: Reader, progress: FileProgress, fail: (cause: unknown) => never): Contents {
    this.#readers.push(reader);
    progress.add(reader.size);
    progress.finish();
    return {
      size: reader.size,
      read: (offset, into) => {
        try {
          // A closed descriptor may be another file's by now.
          this.#closing.signal.throwIfAborted();
          reader.read(offset, into);
        } catch (cause) {
          fail(cause);
        }
      },
    };
  }

  #arriving(answer: Promise<Response>, progress: FileProgress, fail: (cause: unknown) => never): Contents {
    // The load may fail before anything reads this.
    answer.catch(() => {});
    progress.expect(null);
    return (take) =>
      answer
        .then(async (response) => {
          progress.expect(announcedLength(requireOk(response)));
          await readBody(response, this.#closing.signal, (bytes) => {
            take(bytes);
            progress.add(bytes.length);
          });
          progress.finish();
        })
        .catch(fail);
  }
}

/** Exporters write a location with or without a leading "./", and a caller cannot tell which. */
function keyOf(location: string): string {
  return String(location).replace(/^\.\//, "");
}

function explainExternal(file: string): Explain {
  return (cause) =>
    new FirecrestError("EXTERNAL_DATA", `The external data ${file} cannot be read. ${describeCause(cause)}`, {
      cause,
    });
}
