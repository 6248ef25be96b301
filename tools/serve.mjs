import { once } from "node:events";
import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";
import { pipeline } from "node:stream/promises";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */

const LOOPBACK = "127.0.0.1";
const LOOPBACK_HOST_HEADER = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const CONTENT_TYPES = new Map([
  [".css", "text/css; charset=utf-8"],
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".json", "application/json"],
  [".map", "application/json"],
  [".md", "text/markdown; charset=utf-8"],
  [".mjs", "text/javascript; charset=utf-8"],
  [".png", "image/png"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

const ISOLATION_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/**
 * @typedef {object} ServeOptions
 * @property {Record<string, string>} routes URL prefixes, each ending in "/", and the folders that
 *   they serve. The longest matching prefix wins.
 * @property {boolean} [isolated] Sends the headers that let a page use threads. True by default.
 * @property {Record<string, string>} [headers] Sent with every response.
 * @property {number} [port] By default, any free one.
 * @property {(file: string) => void} [onFile] Hears of each file that is sent.
 */

/**
 * Serves folders to this machine only. The `url` is an origin, with no trailing slash.
 * Rejects with the code `EADDRINUSE` if the port is taken.
 * @param {ServeOptions} options
 * @returns {Promise<{ url: string, close(): Promise<void> }>}
 */
export async function serve({ routes, isolated = true, headers, port = 0, onFile }) {
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries({ ...(isolated && ISOLATION_HEADERS), ...headers })) {
      response.setHeader(name, value);
    }
    // A client that leaves during a download must not end the process.
    respond(request, response, routes, onFile).catch(() => response.destroy());
  });
  await once(server.listen(port, LOOPBACK), "listening");
  return {
    url: `http://${LOOPBACK}:${/** @type {AddressInfo} */ (server.address()).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/**
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 * @param {ServeOptions["routes"]} routes
 * @param {ServeOptions["onFile"]} onFile
 */
async function respond(request, response, routes, onFile) {
  // A web site can point its own name at the loopback address, but it cannot forge this header.
  if (!LOOPBACK_HOST_HEADER.test(request.headers.host ?? "")) {
    return refuse(response, 403, "This server answers only to localhost.");
  }
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.setHeader("Allow", "GET, HEAD");
    return refuse(response, 405, "This server only sends files.");
  }
  const file = await findFile(routes, request.url ?? "/").catch(() => undefined);
  if (!file) return refuse(response, 404, "Not found.");

  response.writeHead(200, {
    "Content-Type": CONTENT_TYPES.get(extname(file.path)) ?? "application/octet-stream",
    "Content-Length": file.size,
    "Cache-Control": "no-cache",
  });
  if (request.method === "HEAD") return void response.end();
  onFile?.(file.path);
  await pipeline(createReadStream(file.path), response);
}

/**
 * The file that a URL names, if it lies inside a route's folder once links are followed.
 * Rejects if the URL is malformed or the file is missing.
 * @param {ServeOptions["routes"]} routes
 * @param {string} url
 */
async function findFile(routes, url) {
  const pathname = decodeURIComponent(new URL(url, "http://localhost").pathname);
  const [route] = Object.entries(routes)
    .filter(([prefix]) => pathname.startsWith(prefix))
    .sort(([a], [b]) => b.length - a.length);
  if (!route) return undefined;

  const [prefix, folder] = route;
  const root = join(await realpath(folder), sep);
  const index = pathname.endsWith("/") ? "index.html" : "";
  const path = await realpath(join(root, pathname.slice(prefix.length), index));
  const stats = await stat(path);
  return path.startsWith(root) && stats.isFile() ? { path, size: stats.size } : undefined;
}

/**
 * @param {ServerResponse} response
 * @param {number} status
 * @param {string} reason
 */
function refuse(response, status, reason) {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${reason}\n`);
}
