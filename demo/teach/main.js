import { coalesce } from "../common/coalesce.js";
import { find, setText, showError } from "../common/dom.js";
import { offerDownloads } from "../common/downloads.js";
import { formatCount } from "../common/format.js";
import { showBars } from "../digits/bars.js";
import { classify } from "../digits/classify.js";
import { DIGITS, toDigitImage } from "../digits/digit_image.js";
import { Pad } from "../digits/pad.js";
import { fetchSamples } from "../digits/samples.js";
import { ExampleList } from "./example_list.js";
import { showLosses } from "./loss_chart.js";
import { drawStar } from "./stars.js";
import { trainingSet } from "./training_set.js";

const MODEL = "digits.onnx";
const STEPS = 100;

const pad = new Pad(find("#pad"));
const examples = new ExampleList();
const labelField = find("#label", HTMLInputElement);
const fail = (/** @type {unknown} */ error) => showError("#error", error);

/** @type {{ model: import("firecrest").Model, names: string[] } | undefined} */
let tuned;
let isTraining = false;

async function loadParts() {
  // Not static imports, so that the page can say so if the runtime is missing.
  const [{ load }, { Graph }] = await Promise.all([import("firecrest"), import("firecrest/graph")]);
  const [{ fineTune }, graph, original, samples] = await Promise.all([
    import("./fine_tune.js"),
    Graph.open(MODEL),
    load(MODEL),
    fetchSamples(),
  ]);
  const digits = samples.map(({ label, image }) => ({ label: String(label), image }));
  return { load, fineTune, graph, original, digits };
}

const parts = loadParts();

const readPad = coalesce(async () => {
  const { original } = await parts;
  const { model, names } = tuned ?? { model: original, names: DIGITS };
  const image = toDigitImage(pad.read());
  const [before, now] = image ? await Promise.all([classify(original, image), classify(model, image)]) : [];
  setText("#before", before ? DIGITS[before.digit] : "?");
  setText("#answer", now && model !== original ? names[now.digit] : "?");
  showBars(find("#bars"), names, now?.probabilities);
}, fail);

/**
 * @param {typeof tuned} next
 * @param {[string, Blob][]} files
 */
function setTuned(next, files) {
  tuned?.model.dispose();
  tuned = next;
  offerDownloads(find("#downloads"), files);
  readPad();
}

async function train() {
  const { load, fineTune, graph, digits } = await parts;
  // Without the digits among the examples, the model would learn to give the new answer to everything.
  const { inputs, labels, names } = trainingSet([...digits, ...examples.all]);
  /** @type {number[]} */
  const losses = [];
  const onStep = (/** @type {number} */ loss) => {
    losses.push(loss);
    showLosses(losses, STEPS);
  };
  const result = await fineTune(graph, inputs, labels, { steps: STEPS, onStep });
  const file = new Blob([await result.save("onnx")]);
  setTuned({ model: await load(file), names }, [["digits-tuned.onnx", file]]);
}

/**
 * @param {Float32Array} drawing
 * @param {string} label
 */
function addExample(drawing, label) {
  const image = toDigitImage(drawing);
  showError("#example-error", image ? undefined : "Draw something first.");
  if (image) examples.add({ label, image });
}

pad.addEventListener("change", readPad);
find("#clear").addEventListener("click", () => pad.show(undefined));

find("#add").addEventListener("submit", (event) => {
  event.preventDefault();
  addExample(pad.read(), labelField.value.trim());
  pad.show(undefined);
});

find("#stars").addEventListener("click", () => {
  const first = examples.all.length;
  for (let variant = first; variant < first + 4; variant++) addExample(drawStar(variant), "★");
  // One that is not among the examples, to try the result on.
  pad.show(drawStar(-1));
});

examples.addEventListener("change", () => {
  if (!isTraining) setText("#status", `${formatCount(examples.all.length, "example")} to learn from`);
});

// The buttons stay enabled while it trains, since a disabled one would lose the focus.
find("#train").addEventListener("click", async () => {
  if (isTraining) return;
  const count = examples.all.length;
  if (count === 0) return fail("Add an example first.");
  showError("#error");
  setText("#status", "Training…");
  isTraining = true;
  try {
    await train();
    setText("#status", `Trained on ${formatCount(count, "example")}. Draw to try it.`);
  } catch (error) {
    setText("#status", "Something went wrong");
    fail(error);
  }
  isTraining = false;
});

find("#reset").addEventListener("click", () => {
  if (isTraining) return;
  examples.clear();
  showLosses([], STEPS);
  setTuned(undefined, []);
});

showLosses([], STEPS);
readPad();
parts.then(
  () => examples.dispatchEvent(new Event("change")),
  () => setText("#status", "Something went wrong"),
);
