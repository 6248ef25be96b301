// An application for the bundlers. The page's query says what it does.
import * as firecrest from "firecrest";
import { Graph } from "firecrest/graph";
import { toTensor } from "firecrest/image";
import { Tensor } from "firecrest/ort";
import { check, describeFailure } from "./check.js";

// A thread that loaded this bundle would fail here.
document.title = [toTensor, Tensor].map((entry) => typeof entry).join();

const query = new URLSearchParams(location.search);

function checkInOwnWorker() {
  const worker = new Worker(new URL("./own_worker.js", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  });
}

/** The second model goes by way of a graph, which must find the runtime's files too. */
async function load(url, options) {
  const source = url.includes("rare") ? await Graph.open(url, { runtimeFolder: options.runtimeFolder }) : url;
  return firecrest.load(source, options);
}

const options = JSON.parse(query.get("options") ?? "{}");
globalThis.outcome = (
  query.has("own-worker") ? checkInOwnWorker() : check({ ...firecrest, load }, options)
).catch(describeFailure);
