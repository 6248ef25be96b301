// Takes the user's files, and opens one model among them at a time.
import { find, messageOf } from "../common/dom.js";
import { listenForFiles } from "./file_input.js";
import { inspect } from "./inspection.js";
import { externalDataFor, findModels, isNamedAsModel } from "./model_files.js";
import { Task } from "./task.js";

/** @import { Files } from "./model_files.js" */

const SAMPLE = "digits.onnx";

const opening = new Task("open");
const choice = find("#model-choice", HTMLSelectElement);
const cancelButton = find("#cancel");

/** @type {Files} */
let files = new Map();
let lacksData = false;
let current = new AbortController();

/** @param {Promise<Files> | Files} given Without a model, they may be the data that the last one lacked. */
function open(given) {
  close();
  const controller = new AbortController();
  const { signal } = controller;
  current = controller;
  cancelButton.hidden = false;

  async function work() {
    try {
      const added = await given;
      signal.throwIfAborted();
      take(added);
      // Not a static import, so that the page can say so if the runtime is missing.
      await import("firecrest");
      const { showReport } = await import("./report.js");
      const path = choice.value;
      const file = /** @type {File} */ (files.get(path));
      return { showReport, inspection: await inspect(file, externalDataFor(path, files), signal) };
    } catch (error) {
      if (signal.aborted) throw error;
      controller.abort();
      if (Object(error).code !== "EXTERNAL_DATA") throw error;
      lacksData = true;
      throw new Error(`${messageOf(error)}\nAdd that file now, or drop the folder that holds both.`);
    } finally {
      if (current === controller) hideCancel();
    }
  }
  opening.run("Reading the model…", work, ({ showReport, inspection }) => showReport(inspection));
}

/** @param {Files} added */
function take(added) {
  const completes = lacksData && ![...added.keys()].some(isNamedAsModel);
  lacksData = false;
  if (added === files) return;
  if (completes) {
    files = new Map([...files, ...added]);
    return;
  }
  files = added;
  const models = findModels(files);
  choice.replaceChildren(...models.map((path) => new Option(path, path)));
  find("#choice").hidden = models.length < 2;
  if (models.length === 0)
    throw new Error("There is no .onnx or .crest file among these. Give the model and its data together.");
}

function close() {
  opening.cancel();
  current.abort();
}

function hideCancel() {
  if (document.activeElement === cancelButton) find("#choose-files").focus();
  cancelButton.hidden = true;
}

async function fetchSample() {
  const response = await fetch(SAMPLE);
  if (!response.ok) throw new Error(`${response.url} gave HTTP status ${response.status}.`);
  return new Map([[SAMPLE, new File([await response.blob()], SAMPLE)]]);
}

listenForFiles(open);
find("#sample").addEventListener("click", () => open(fetchSample()));
choice.addEventListener("change", () => open(files));
cancelButton.addEventListener("click", () => {
  close();
  hideCancel();
});
