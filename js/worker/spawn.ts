// Starts firecrest-worker.js, alike in a browser and in Node.
import { nodeModules } from "../environment.js";

/** What the script is to be. The second is also how Emscripten's glue knows that it serves as a thread. */
export type WorkerRole = "firecrest" | "em-pthread";

/** One end of a connection. */
export interface Port {
  postMessage(message: unknown, transfer: Transferable[]): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

export interface SpawnedWorker extends Port {
  onerror: ((event: ErrorEvent) => void) | null;
  onmessageerror?: ((event: MessageEvent) => void) | null;
  terminate(): unknown;
  /** Whether Node waits for the worker before it exits. */
  keepAlive?(isKept: boolean): void;
}

/** Throws where workers are missing or forbidden, unless the browser tells that by an event. */
export function spawnWorker(url: string, role: WorkerRole): SpawnedWorker {
  const node = nodeModules()?.("node:worker_threads");
  if (!node) return new Worker(onOwnOrigin(url), { type: "module", name: role });

  // A worker would inherit flags such as --input-type, and crash on them.
  const thread = new node.Worker(new URL(url), { execArgv: [], workerData: role });
  let isEnding = false;
  const worker: SpawnedWorker = {
    onmessage: null,
    onerror: null,
    postMessage: (message, transfer) => thread.postMessage(message, transfer as ArrayBuffer[]),
    terminate() {
      isEnding = true;
      return thread.terminate();
    },
    // Node must not exit while somebody waits for the end.
    keepAlive: (isKept) => (isKept || isEnding ? thread.ref() : thread.unref()),
  };
  const fail = (message: string) =>
    worker.onerror?.(Object.assign(new Event("error"), { message }) as ErrorEvent);
  thread.on("message", (data) => worker.onmessage?.({ data } as MessageEvent));
  thread.on("error", (error) => fail(String(error)));
  thread.on("exit", (code) => fail(`it exited with code ${code}`));
  return worker;
}

const stubs = new Map<string, string>();

/** A worker's script must be of the page's origin, but it may import one from a CDN. */
function onOwnOrigin(url: string): string {
  if (new URL(url).origin === globalThis.origin) return url;
  // In an isolated page, WebKit refuses a static import. A dynamic one ends after the first message has come.
  const script = `const early = []; onmessage = (event) => early.push(event);
    import(${JSON.stringify(url)}).then(() => early.forEach((event) => onmessage(event)), reportError);`;
  const stub = stubs.get(url) ?? URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  stubs.set(url, stub);
  return stub;
}
