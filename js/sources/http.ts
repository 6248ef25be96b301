/** Fetches a URL, and rejects unless the server reports success. */
export async function fetchOk(url: URL, signal?: AbortSignal): Promise<Response> {
  return requireOk(await fetch(url, { signal }));
}

function requireOk(response: Response): Response {
  if (response.ok) return response;
  const status = `${response.status} ${response.statusText}`.trim();
  throw new Error(`The server answered with status ${status}.`);
}

/** The body of a successful response, piece by piece. The signal cancels it. */
export async function* bodyPieces(
  response: Response | Promise<Response>,
  signal: AbortSignal,
): AsyncIterable<Uint8Array> {
  // Safari cannot iterate over a stream.
  const reader = requireOk(await response).body?.getReader();
  if (!reader) return;
  const cancel = () => reader.cancel().catch(() => {});
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}
