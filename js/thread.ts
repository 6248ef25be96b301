// The script of a pool thread.
import createModule from "firecrest:glue";
import { nodeModules } from "./environment.js";

const port = nodeModules()?.("node:worker_threads").parentPort;
if (port) {
  // The glue knows only web workers.
  Object.assign(globalThis, {
    WorkerGlobalScope: Object,
    self: globalThis,
    location: { href: "" },
    postMessage: port.postMessage.bind(port),
  });
  port.on("message", (data) => self.onmessage?.({ data } as MessageEvent));
}

// The name by which the glue knows that it is to serve as a thread.
Object.defineProperty(self, "name", { value: "em-pthread" });
createModule();
