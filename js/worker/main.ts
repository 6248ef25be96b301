// The entry point of dist/firecrest-worker.js, which serves a model or one of its threads.
import createModule from "firecrest:glue";
import { nodeModules } from "../environment.js";
import { serveModel } from "./model_server.js";
import type { Port, WorkerRole } from "./spawn.js";

const node = nodeModules()?.("node:worker_threads");
const port = node?.parentPort;
if (port) {
  // The glue knows only web workers.
  Object.assign(globalThis, {
    WorkerGlobalScope: Object,
    self: globalThis,
    name: node.workerData,
    location: { href: "" },
    postMessage: port.postMessage.bind(port),
  });
  port.on("message", (data) => self.onmessage?.({ data } as MessageEvent));
}

if ((self.name as WorkerRole) === "em-pthread") createModule();
else serveModel(self as Port);
