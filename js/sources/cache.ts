// Keeps downloaded files in Cache Storage. docs/format.md describes an entry.
import { startTimeout } from "../timeout.js";

const DEFAULT_NAME = "firecrest";
const DIGEST_HEADER = "Firecrest-Digest";
/** The server's Content-Length, which may be of compressed bytes. */
const SENT_LENGTH_HEADER = "Firecrest-Sent-Length";
/** The browser's hash takes its input whole, and a model may be too large for that. */
const DIGEST_BLOCK_BYTES = 8 << 20;
const BLOCKS_AT_ONCE = 4;
/** A connection can be too poor to fail. */
const REVALIDATION_MILLISECONDS = 5000;

/** Each header that tells a file's version, and the one that asks whether it still holds. */
const VALIDATORS = [
  ["ETag", "If-None-Match"],
  ["Last-Modified", "If-Modified-Since"],
] as const;

/** Serves one load. Whatever goes wrong with the storage, the file still comes from the network. */
export class ModelCache {
  readonly #storage: Promise<Cache | undefined>;
  readonly #init: RequestInit;
  readonly #fresh: { url: URL; headers: Headers; body: Promise<Blob | undefined> }[] = [];
  /** Whether a stored file is in use that the server could not confirm. It is then not asked about the others. */
  #hasTrusted = false;

  constructor(name: true | string, init: RequestInit) {
    this.#storage = quietly(async () =>
      asksForWholeFile(init) ? caches.open(name === true ? DEFAULT_NAME : name) : undefined,
    );
    this.#init = init;
  }

  async fetch(url: URL): Promise<Response> {
    const storage = url.protocol.startsWith("http") ? await this.#storage : undefined;
    if (!storage) return fetch(url, this.#init);
    const entry = await quietly(() => storage.match(url));
    let response = entry && !this.#hasTrusted ? await this.#newerThan(entry, url) : undefined;
    if (entry && !response) {
      const stored = await quietly(() => intactCopy(entry));
      if (stored) return stored;
    }
    response ??= await this.#request(url);
    if (response.ok) {
      this.#fresh.push({ url, headers: response.headers, body: quietly(() => response.clone().blob()) });
      this.#refuseMixture();
    }
    return response;
  }

  /** Stores what was downloaded. Never rejects. */
  async commit(): Promise<void> {
    const storage = await this.#storage;
    if (!storage) return;
    // All at first, which frees their quota and leaves no mixture of versions if storing stops half-way.
    for (const { url } of this.#fresh) await quietly(() => storage.delete(url));
    for (const { url, headers, body } of this.#fresh) {
      const blob = await body;
      if (blob) await quietly(async () => storage.put(url, await entryOf(blob, headers)));
    }
  }

  /** Past the browser's own cache, which would hold the file a second time, and might give an old one. */
  #request(url: URL, change?: RequestInit): Promise<Response> {
    return fetch(url, { cache: "no-store", ...this.#init, ...change });
  }

  /** Nothing if the entry is to be used. */
  async #newerThan(entry: Response, url: URL): Promise<Response | undefined> {
    if (this.#fresh.length > 0) return this.#revalidate(entry, url);
    let cancelTimeout = () => {};
    try {
      const response = await new Promise<Response | undefined>((resolve, reject) => {
        cancelTimeout = startTimeout(reject, REVALIDATION_MILLISECONDS);
        this.#revalidate(entry, url).then(resolve, reject);
      });
      const isOutage = response && (response.status >= 500 || response.status === 429);
      if (!isOutage) return response;
    } catch {
      // There is no network.
    } finally {
      cancelTimeout();
    }
    this.#hasTrusted = true;
    this.#refuseMixture();
    return undefined;
  }

  /** A graph with weights of another version would give wrong results and no error. */
  #refuseMixture(): void {
    if (this.#hasTrusted && this.#fresh.length > 0)
      throw new Error(
        "The server sent only some of the model's files, and the stored ones may be older. Try again.",
      );
  }

  async #revalidate(entry: Response, url: URL): Promise<Response | undefined> {
    const isCurrent = (answer: Response) =>
      answer.status === 304 || (answer.ok && isSameVersion(answer, entry));
    let response: Response | undefined;
    if (url.origin === globalThis.origin) {
      const headers = new Headers(this.#init.headers);
      for (const [name, condition] of VALIDATORS) {
        const value = entry.headers.get(name);
        if (value) headers.set(condition, value);
      }
      // This fails where the URL redirects to another origin.
      response = await quietly(() => this.#request(url, { headers }));
    } else {
      // Conditions would need a preflight request, which few hosts of static files answer.
      const head = await quietly(() => this.#request(url, { method: "HEAD" }));
      if (head && isCurrent(head)) return undefined;
    }
    response ??= await this.#request(url);
    if (!isCurrent(response)) return response;
    quietly(async () => response.body?.cancel());
    return undefined;
  }
}

/** Cache Storage refuses any other answer, but cannot tell one from the entry that we make of it. */
function asksForWholeFile({ method = "GET", headers }: RequestInit): boolean {
  return method === "GET" && !new Headers(headers).has("Range");
}

async function quietly<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

function isSameVersion(response: Response, entry: Response): boolean {
  const name = VALIDATORS.map(([name]) => name).find((name) => response.headers.has(name));
  if (!name || response.headers.get(name) !== entry.headers.get(name)) return false;
  // A date counts only seconds, and some hosts give every file the same one.
  const [length, earlier] = [response.headers.get("Content-Length"), entry.headers.get(SENT_LENGTH_HEADER)];
  return name === "ETag" || !length || !earlier || length === earlier;
}

async function entryOf(body: Blob, given: Headers): Promise<Response> {
  const headers = new Headers({ "Content-Length": String(body.size), [DIGEST_HEADER]: await digestOf(body) });
  const keep = (name: string, as = name) => given.has(name) && headers.set(as, given.get(name) as string);
  for (const [name] of VALIDATORS) keep(name);
  keep("Content-Length", SENT_LENGTH_HEADER);
  return new Response(body, { headers });
}

/** ONNX has no checksum, so a damaged weight would give wrong results and no error. */
async function intactCopy(entry: Response): Promise<Response | undefined> {
  const body = await entry.blob();
  if ((await digestOf(body)) !== entry.headers.get(DIGEST_HEADER)) return undefined;
  return new Response(body, { headers: entry.headers });
}

async function digestOf(body: Blob): Promise<string> {
  const hash = async (blob: Blob) => crypto.subtle.digest("SHA-256", await blob.arrayBuffer());
  const blocks: Promise<ArrayBuffer>[] = [];
  for (let start = 0; start < body.size; start += DIGEST_BLOCK_BYTES) {
    blocks.push(hash(body.slice(start, start + DIGEST_BLOCK_BYTES)));
    if (blocks.length % BLOCKS_AT_ONCE === 0) await Promise.all(blocks);
  }
  const digest = await hash(new Blob(await Promise.all(blocks)));
  return `1:${btoa(String.fromCharCode(...new Uint8Array(digest)))}`;
}
