import { yieldToEventLoop } from "../environment.js";

/** Copying this much takes a page a millisecond or two. */
export const BYTES_PER_TASK = 4 << 20;

export function requireOk(response: Response): Response {
  if (response.ok) return response;
  const status = `${response.status} ${response.statusText}`.trim();
  throw new Error(`The server answered with status ${status}.`);
}

/** The length of the body, where the headers tell it. */
export function announcedLength({ headers }: Response): number | null {
  const length = headers.get("Content-Length") ?? "";
  const isEncoded = (headers.get("Content-Encoding") ?? "identity") !== "identity";
  return /^\d+$/.test(length) && !isEncoded ? Number(length) : null;
}

/** Passes a body on, piece by piece. The signal cancels it. */
export async function readBody(
  response: Response,
  signal: AbortSignal,
  take: (bytes: Uint8Array) => void,
): Promise<void> {
  if (response.bodyUsed) throw new Error("Its body has already been read.");
  // Safari cannot iterate over a stream.
  const reader = response.body?.getReader();
  if (!reader) return;
  const cancel = () => reader.cancel().catch(() => {});
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  let bytesInTask = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    take(next.value);
    bytesInTask += next.value.length;
    if (bytesInTask < BYTES_PER_TASK) continue;
    // What a Blob or the cache has ready would all come in one task, and freeze the page.
    await yieldToEventLoop();
    bytesInTask = 0;
  }
  signal.removeEventListener("abort", cancel);
}
