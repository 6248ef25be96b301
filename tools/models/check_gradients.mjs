// Runs the backward graph of one model on its cases, and measures it against autograd.py.
import { readFileSync, writeFileSync } from "node:fs";
import { load } from "firecrest";
import { Graph } from "firecrest/graph";
import { runPython } from "./python.mjs";
import { readTensors, relativeError } from "./tensors.mjs";

/** @import { Results, StoredTensors } from "./tensors.mjs" */

/**
 * @typedef {object} GradientFindings
 * @property {{ gradient: string, error: number | null }[]} errors For each gradient in each case. Null for NaN,
 *   which JSON lacks.
 * @property {import("firecrest").Stats} stats
 */

/** A softmax ignores a shift of all its scores, so this gradient is zero, and has no relative error. */
const WITHOUT_EFFECT = "key.bias";

/** @param {Graph} graph */
const inputsAndWeights = (graph) =>
  graph.variables
    .filter((value) => (value.isInput || value.isConstant) && value.dtype === "float32")
    .filter(({ name, shape }) => shape?.some((size) => size !== 1) && !name.endsWith(WITHOUT_EFFECT))
    .map(({ name }) => name);

/**
 * Uniform in (-1, 1), and the same on every call.
 * @param {number[]} shape
 */
function randomTensor(shape) {
  let state = 1;
  const data = Float32Array.from({ length: shape.reduce((count, size) => count * size, 1) }, () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x40000000 - 1;
  });
  return /** @type {const} */ ({ dtype: "float32", shape, data });
}

/**
 * @param {import("./zoo.mjs").CachedModel & { scratch: string, backend: "cpu" | "webgpu" }} job `scratch` is
 *   the folder in which files are exchanged with Python.
 * @returns {Promise<GradientFindings>}
 */
export default async function checkGradients({ folder, cases, scratch, backend }) {
  const graph = await Graph.open(`${folder}/model.onnx`);
  const of = graph.outputs[0].name;
  const wrt = inputsAndWeights(graph);
  const activations = graph.operators.filter((op) => op.type === "Relu").map((op) => op.output());
  for (const value of activations) graph.addOutput(value);
  const model = await load(graph.gradient({ of, wrt }), { backend, worker: false });

  let files = 0;
  /** @param {Results[string]} tensor Of float32. */
  const store = ({ dtype, shape, data }) => {
    const file = `tensor${files++}`;
    writeFileSync(`${scratch}/${file}`, /** @type {Float32Array} */ (data));
    return { dtype, shape, file };
  };
  const results = [];
  const runs = [];
  for (const { steps } of cases) {
    const seed = randomTensor(steps[0].outputs[of].shape);
    const outputs = await model.run({
      ...(await readTensors(folder, steps[0].inputs)),
      [`${of}_grad`]: seed,
    });
    results.push(outputs);
    runs.push({ seed: store(seed), activations: activations.map(({ name }) => store(outputs[name])) });
  }
  writeFileSync(`${scratch}/request.json`, JSON.stringify({ wrt, runs }));
  await runPython("autograd.py", [folder, scratch]);

  /** @type {StoredTensors[]} */
  const expected = JSON.parse(readFileSync(`${scratch}/gradients.json`, "utf8"));
  const errors = [];
  for (const [index, outputs] of results.entries()) {
    for (const [gradient, tensor] of Object.entries(await readTensors(scratch, expected[index])))
      errors.push({ gradient, error: relativeError(outputs, { [gradient]: tensor }) });
  }
  return { errors, stats: await model.stats() };
}
