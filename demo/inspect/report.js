// Fills the page's sections for the open model, and answers their controls.
import { find, setText } from "../common/dom.js";
import { offerDownloads } from "../common/downloads.js";
import { formatBytes } from "../common/format.js";
import { fillCensus } from "./details.js";
import { GraphView } from "./graph_view.js";
import { MemoryView } from "./memory_view.js";
import { showSignature } from "./signature_form.js";
import { Task } from "./task.js";
import { timeModel } from "./timing.js";
import { TimingView } from "./timing_view.js";

/** @import { Inspection } from "./inspection.js" */

const signatureForm = find("#signature", HTMLFormElement);
const convertForm = find("#convert", HTMLFormElement);
const graphView = new GraphView();
const memoryView = new MemoryView();
const timingViews = { cpu: new TimingView("cpu", "CPU"), webgpu: new TimingView("webgpu", "WebGPU") };
const tasks = {
  optimize: new Task("optimize"),
  graph: new Task("graph"),
  memory: new Task("memory"),
  convert: new Task("convert"),
};

/** @type {Inspection} */
let model;
/** @type {ReturnType<typeof showSignature>} */
let fields;

/** @param {Inspection} inspection Its signal takes the report away again. */
export function showReport(inspection) {
  model = inspection;
  model.signal.addEventListener("abort", hideReport);
  find("#report").hidden = false;
  setText("#model-name", model.file.name);
  setText("#model-size", formatBytes(model.file.size));
  fields = showSignature(model.signature);
  showCounts();
  tasks.optimize.run("Optimising…", () => model.optimized, showCounts);
  showGraph();
  showMemory();
  // Timing waits for the other work, which would compete with it.
  Promise.allSettled([model.optimized, model.layOut(model.imported)]).then(() => {
    const isIdle = Object.values(timingViews).every((view) => !view.isRunning);
    if (!inspection.signal.aborted && isIdle && signatureForm.checkValidity()) time("cpu");
  });
}

function hideReport() {
  find("#report").hidden = true;
  memoryView.show();
  for (const task of Object.values(tasks)) task.cancel();
  for (const view of Object.values(timingViews)) view.reset();
  offerDownloads(find("#downloads"), []);
  find("#find", HTMLInputElement).value = "";
  find("#stage [value=imported]", HTMLInputElement).checked = true;
}

/** @param {import("./outline.js").Outline} [optimized] */
function showCounts(optimized) {
  for (const [stage, outline] of Object.entries({ imported: model.imported, optimized })) {
    const operators = outline?.nodes.filter(({ kind }) => kind === "operator");
    setText(`#${stage}-count`, operators?.length.toLocaleString("en") ?? "–");
  }
  fillCensus(model.imported, optimized);
}

function showGraph() {
  const { imported, optimized, layOut } = model;
  const stage = find("#stage :checked", HTMLInputElement).value;
  graphView.clear();
  tasks.graph.run(
    "Laying out the graph…",
    async () => {
      const outline = stage === "imported" ? imported : await optimized;
      return { outline, layout: await layOut(outline) };
    },
    ({ outline, layout }) => graphView.show(outline, layout),
  );
}

function showMemory() {
  tasks.memory.run(
    "Planning…",
    () => model.plan(fields.shapes()),
    (plan) => memoryView.show(plan),
  );
}

/** @param {"cpu" | "webgpu"} backend */
function time(backend) {
  const { file, externalData } = model;
  // Two measurements at once would slow each other.
  for (const view of Object.values(timingViews)) if (view.isRunning) view.reset();
  timingViews[backend].run(async (signal) =>
    timeModel(file, fields.feeds(), { backend, externalData, signal }),
  );
}

function convert() {
  const choices = new FormData(convertForm);
  const stem = model.file.name.replace(/\.[^.]*$/, "").replaceAll("\\", "_") || "model";
  const name = `${stem}.${choices.get("extension")}`;
  const megabytes = Number(choices.get("split"));
  const options = { float16: choices.has("float16"), maxFileBytes: Math.floor(megabytes * 1e6) || undefined };
  offerDownloads(find("#downloads"), []);
  tasks.convert.run(
    "Converting…",
    () => model.convert(name, options),
    (files) => {
      const links = offerDownloads(find("#downloads"), files);
      // Browsers block a burst of downloads.
      if (links.length === 1) links[0].click();
      else setText("#convert-status", "Save each of these files, into one folder.");
    },
  );
}

find("#stage").addEventListener("change", showGraph);

for (const backend of /** @type {const} */ (["cpu", "webgpu"])) {
  const view = timingViews[backend];
  view.reset();
  view.button.addEventListener("click", () => {
    if (view.isRunning) view.reset();
    else if (signatureForm.reportValidity()) time(backend);
  });
}

signatureForm.addEventListener("submit", (event) => event.preventDefault());
signatureForm.addEventListener("input", () => {
  // The figures were for other inputs.
  for (const view of Object.values(timingViews)) view.reset();
  if (signatureForm.checkValidity()) showMemory();
});

convertForm.addEventListener("submit", (event) => {
  event.preventDefault();
  convert();
});
