/** Fetches a URL, and rejects unless the server reports success. */
export async function fetchOk(url: URL, signal?: AbortSignal): Promise<Response> {
  return requireOk(await fetch(url, { signal }));
}

export function requireOk(response: Response): Response {
  if (response.ok) return response;
  const status = `${response.status} ${response.statusText}`.trim();
  throw new Error(`The server answered with status ${status}.`);
}
