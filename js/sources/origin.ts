// Turns the many kinds of source into one.
import { classOf, describeValue } from "../describe.js";
import { nodeModules } from "../environment.js";
import { FirecrestError } from "../errors.js";
import { bodyPieces } from "./http.js";
import { bytesReader, fileReader, type Reader } from "./reader.js";

export interface Origin {
  /** For messages. */
  name: string;
  /** The URL or path, where other files can lie beside this one. */
  address?: URL | string;
  /** What is at hand gives a reader, and anything else its pieces as they arrive. */
  open(signal: AbortSignal): Reader | AsyncIterable<Uint8Array>;
}

export function originOf(source: unknown): Origin {
  if (typeof source === "string") {
    const isPath = nodeModules() && !/^(https?|file|data|blob):/i.test(source);
    return isPath ? pathOrigin(source) : urlOrigin(source);
  }
  if (ArrayBuffer.isView(source)) return bytesOrigin(source.buffer, source.byteOffset, source.byteLength);
  switch (classOf(source)) {
    case "URL":
      return urlOrigin(String(source));
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return bytesOrigin(source as ArrayBuffer, 0, (source as ArrayBuffer).byteLength);
    case "Blob":
    case "File":
      return { name: (source as File).name || "the Blob", open: () => blobPieces(source as Blob) };
    case "Response":
      return responseOrigin(source as Response);
  }
  const message = `A source is a URL, a path, bytes, a Blob or a Response, not ${describeValue(source)}.`;
  throw new FirecrestError("INVALID_ARGUMENT", message);
}

function pathOrigin(path: string): Origin {
  const builtin = nodeModules() as typeof process.getBuiltinModule;
  return {
    name: path,
    address: builtin("node:path").resolve(path),
    open: () => fileReader(builtin("node:fs"), path),
  };
}

function urlOrigin(text: string): Origin {
  let url: URL;
  try {
    url = new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
    const urls = url.protocol === "file:" && nodeModules()?.("node:url");
    if (urls) return pathOrigin(urls.fileURLToPath(url.href));
  } catch (cause) {
    throw new FirecrestError("INVALID_ARGUMENT", `${describeValue(text)} is not a valid URL.`, { cause });
  }
  return {
    name: url.protocol === "data:" ? "the data URL" : url.href,
    address: hasFolder(url.href) ? url : undefined,
    open: (signal) => bodyPieces(fetch(url, { signal }), signal),
  };
}

function responseOrigin(response: Response): Origin {
  const isLocated = hasFolder(response.url);
  return {
    name: isLocated ? response.url : "the Response",
    address: isLocated ? new URL(response.url) : undefined,
    open: (signal) => bodyPieces(response, signal),
  };
}

function bytesOrigin(buffer: ArrayBufferLike, offset: number, length: number): Origin {
  return { name: "the given bytes", open: () => bytesReader(new Uint8Array(buffer, offset, length)) };
}

function hasFolder(url: string): boolean {
  return /^[^/:]+:\//.test(url);
}

async function* blobPieces(blob: Blob): AsyncIterable<Uint8Array> {
  yield new Uint8Array(await blob.arrayBuffer());
}
