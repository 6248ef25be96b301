// Turns the many kinds of source into one.
import { classOf, describeValue } from "../describe.js";
import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import { bytesReader, fileReader, type Reader } from "./reader.js";

export type Fetcher = (url: URL) => Promise<Response>;

export interface Origin {
  /** For messages. */
  name: string;
  /** The URL or path, where other files can lie beside this one. */
  address?: URL | string;
  /** What is at hand gives a reader, and anything else a response. */
  open(fetcher: Fetcher): Reader | Promise<Response>;
}

export function originOf(source: unknown): Origin {
  if (typeof source === "string") return isPath(source) ? pathOrigin(source) : urlOrigin(source);
  if (ArrayBuffer.isView(source)) return bytesOrigin(source.buffer, source.byteOffset, source.byteLength);
  switch (classOf(source)) {
    case "URL":
      return urlOrigin(source as URL);
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return bytesOrigin(source as ArrayBuffer, 0, (source as ArrayBuffer).byteLength);
    case "Blob":
    case "File":
      return { name: (source as File).name || "the Blob", open: () => blobResponse(source as Blob) };
    case "Response":
      return responseOrigin(source as Response);
  }
  const message = `A source is a URL, a path, bytes, a Blob or a Response, not ${describeValue(source)}.`;
  throw new FirecrestError("INVALID_ARGUMENT", message);
}

/** The URL of a path in Node, or of a URL that may be relative to the page or the worker. */
export function resolveUrl(place: string | URL): URL {
  const text = String(place);
  const urls = typeof place === "string" && isPath(place) && nodeModules()?.("node:url");
  if (urls) return new URL(urls.pathToFileURL(text).href);
  try {
    return new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch (cause) {
    throw invalidUrl(text, cause);
  }
}

function isPath(text: string): boolean {
  return Boolean(nodeModules()) && !/^(https?|file|data|blob):/i.test(text);
}

function invalidUrl(text: string, cause: unknown): FirecrestError {
  return new FirecrestError("INVALID_ARGUMENT", `${describeValue(text)} is not a valid URL.`, { cause });
}

function pathOrigin(path: string): Origin {
  const builtin = nodeModules() as typeof process.getBuiltinModule;
  const { isAbsolute, sep } = builtin("node:path");
  return {
    name: path,
    // Not normalised: after a link to a folder, ".." leads elsewhere than the text says.
    address: isAbsolute(path) ? path : process.cwd() + sep + path,
    open: () => fileReader(builtin("node:fs"), path),
  };
}

function urlOrigin(place: string | URL): Origin {
  const url = resolveUrl(place);
  try {
    const urls = url.protocol === "file:" && nodeModules()?.("node:url");
    if (urls) return pathOrigin(urls.fileURLToPath(url.href));
  } catch (cause) {
    throw invalidUrl(url.href, cause);
  }
  return {
    name: url.protocol === "data:" ? "the data URL" : url.href,
    address: hasFolder(url.href) ? url : undefined,
    open: (fetcher) => fetcher(url),
  };
}

function responseOrigin(response: Response): Origin {
  const isLocated = hasFolder(response.url);
  return {
    name: isLocated ? response.url : "the Response",
    address: isLocated ? new URL(response.url) : undefined,
    open: async () => response,
  };
}

function bytesOrigin(buffer: ArrayBufferLike, offset: number, length: number): Origin {
  return { name: "the given bytes", open: () => bytesReader(new Uint8Array(buffer, offset, length)) };
}

function hasFolder(url: string): boolean {
  return /^[^/:]+:\//.test(url);
}

async function blobResponse(blob: Blob): Promise<Response> {
  return new Response(blob, { headers: { "Content-Length": String(blob.size) } });
}
