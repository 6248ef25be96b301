import { FirecrestError } from "./errors.js";

function abortError(signal: AbortSignal): FirecrestError {
  return new FirecrestError("ABORTED", "The operation was aborted.", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Settles as `work` does, or rejects as soon as the signal is aborted, if it `mayLeave` then. The work goes on. */
export function untilAborted<T>(
  work: Promise<T>,
  signal: AbortSignal | undefined,
  mayLeave = () => true,
): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => mayLeave() && reject(abortError(signal));
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
