import { coalesce } from "../common/coalesce.js";
import { find, html, setText, showError, track } from "../common/dom.js";
import { formatBytes, formatCount, formatTime } from "../common/format.js";
import { LineIndex } from "./line_index.js";

const MAX_RESULTS = 8;

const lines = find("#lines", HTMLTextAreaElement);
const query = find("#query", HTMLInputElement);
const startButton = find("#start");
const progressBar = find("#progress", HTMLProgressElement);

/** @type {AbortController | undefined} */
let download;

/** @param {import("firecrest").LoadProgress} progress */
function showProgress({ phase, loaded, total }) {
  if (total) progressBar.value = loaded / total;
  else progressBar.removeAttribute("value");
  setText("#bytes", total ? `${formatBytes(loaded)} of ${formatBytes(total)}` : formatBytes(loaded));
  setText("#status", phase === "download" ? "Downloading the model…" : "Preparing the model…");
}

/** @param {{ line: string, similarity: number }[]} results */
function showResults(results) {
  const items = results.map(({ line, similarity }, rank) =>
    html(
      "li",
      { class: rank === 0 && "best" },
      html("span", { class: "line" }, line),
      track(similarity),
      html("span", { class: "value" }, (Math.round(similarity * 100) / 100).toFixed(2)),
    ),
  );
  find("#results").replaceChildren(...items);
}

/** @param {LineIndex} index */
async function search(index) {
  showError("#error");
  const text = lines.value;
  await index.update(text, (done, total) => {
    setText("#status", `Reading line ${done} of ${total}…`);
    return lines.value === text;
  });
  // The edit has queued another search.
  if (lines.value !== text) return;

  const wanted = query.value.trim();
  if (!wanted || index.size === 0) {
    showResults([]);
    return setText("#status", index.size ? "Type what you are looking for." : "Add some lines to search.");
  }
  const start = performance.now();
  showResults((await index.search(wanted)).slice(0, MAX_RESULTS));
  setText(
    "#status",
    `Searched ${formatCount(index.size, "line")} in ${formatTime(performance.now() - start)}.`,
  );
}

/** @param {AbortSignal} signal */
async function start(signal) {
  showProgress({ phase: "download", loaded: 0, total: null });
  // Not a static import, so that the page can say so if a library is missing.
  const { loadEncoder } = await import("./encoder.js");
  const { embed } = await loadEncoder({ signal, onProgress: showProgress });
  const index = new LineIndex(embed);
  const update = coalesce(
    () => search(index),
    (error) => showError("#error", error),
  );
  lines.addEventListener("input", update);
  query.addEventListener("input", update);
  if (document.activeElement === startButton) query.focus();
  find("#setup").hidden = true;
  update();
}

/** @param {AbortController | undefined} controller */
function setDownload(controller) {
  download = controller;
  find("#downloading").hidden = !download;
  startButton.textContent = download ? "Cancel" : "Download the model";
  startButton.classList.toggle("primary", !download);
}

startButton.addEventListener("click", async () => {
  if (download) return download.abort();
  const controller = new AbortController();
  showError("#error");
  setDownload(controller);
  try {
    await start(controller.signal);
  } catch (error) {
    const { aborted } = controller.signal;
    setText("#status", aborted ? "The download was cancelled." : "The model did not load.");
    if (!aborted) showError("#error", error);
  }
  setDownload(undefined);
});
