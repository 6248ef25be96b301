// An application for the bundlers. The page's query says what it does.
import * as firecrest from "firecrest";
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

const options = JSON.parse(query.get("options") ?? "{}");
globalThis.outcome = (query.has("own-worker") ? checkInOwnWorker() : check(firecrest, options)).catch(
  describeFailure,
);
