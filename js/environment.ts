// What differs between a page, a worker and Node.

/**
 * Node's own modules, where there are any. Bundlers for the web would try to resolve an `import` of them,
 * even a dynamic one.
 */
export function nodeModules(): typeof process.getBuiltinModule | undefined {
  return globalThis.process?.getBuiltinModule;
}

/** Not a DOM that a test runner simulates in Node. */
export function isMainThreadOfPage(): boolean {
  return typeof document !== "undefined" && !nodeModules();
}

/** The most that a model takes, however many cores the host has. */
export const MAX_THREADS = 64;

export function logicalCores(): number {
  return nodeModules()?.("node:os").availableParallelism() ?? navigator.hardwareConcurrency ?? 1;
}

/** Lets other tasks run. Timers would do it too, but browsers delay them by 4 ms, or by 1 s in a hidden tab. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    const timers = nodeModules()?.("node:timers");
    if (timers) return void timers.setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
