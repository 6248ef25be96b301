// Calling a worker's functions from the page.

/** @typedef {Record<string, (...parameters: any[]) => unknown>} Functions */

/**
 * The worker's side.
 * @param {Functions} functions
 */
export function answerCalls(functions) {
  addEventListener("message", async ({ data: { id, name, parameters } }) => {
    try {
      postMessage({ id, result: await functions[name](...parameters) });
    } catch (error) {
      // A cloned error would lose its code.
      const { message = String(error), code } = Object(error);
      postMessage({ id, failure: { message, code } });
    }
  });
}

/**
 * The page's side. The signal ends the worker even in the middle of a call, and rejects all calls.
 * @template {Functions} Remote
 * @param {URL} script
 * @param {AbortSignal} signal
 * @returns {<Name extends keyof Remote>(name: Name, ...parameters: Parameters<Remote[Name]>) =>
 *   Promise<Awaited<ReturnType<Remote[Name]>>>}
 */
export function startWorker(script, signal) {
  signal.throwIfAborted();
  const worker = new Worker(script, { type: "module" });
  /** @type {Map<number, { resolve(result: any): void, reject(error: unknown): void }>} */
  const waiting = new Map();
  let lastId = 0;
  /** @type {unknown} */
  let ending;

  /** @param {unknown} reason */
  function end(reason) {
    ending = reason;
    worker.terminate();
    for (const { reject } of waiting.values()) reject(reason);
  }

  signal.addEventListener("abort", () => end(signal.reason));
  worker.addEventListener("error", ({ message }) => end(new Error(message ?? `${script} could not start.`)));
  worker.addEventListener("message", ({ data: { id, result, failure } }) => {
    if (failure) waiting.get(id)?.reject(Object.assign(new Error(), failure));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });

  return (name, ...parameters) =>
    new Promise((resolve, reject) => {
      if (ending) return reject(ending);
      waiting.set(++lastId, { resolve, reject });
      worker.postMessage({ id: lastId, name, parameters });
    });
}
