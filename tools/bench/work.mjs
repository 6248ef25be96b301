// How much work a run is, as the ONNX file spells it: whatever an engine saves counts in its favour.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runPython } from "../models/python.mjs";
import { installOnce, repositoryRoot, sha256 } from "../setup/index.mjs";
import { isCacheInput } from "./decoding.mjs";
import { elementCount } from "./feeds.mjs";

/** @typedef {{ type: string, shape: number[] }} Operand */
/** @typedef {{ operator: string, inputs: Operand[], outputs: Operand[] }} TracedNode */
/** @typedef {{ multiplyAdds: number } | { bytes: number }} Work */
/** @typedef {(inputs: number[][], output: number[]) => number} Counter Takes shapes. */

/** @type {Counter} */
const product = ([left], output) => elementCount(output) * left[left.length - 1];

/**
 * Holds whether or not the left operand is transposed.
 * @type {Counter}
 */
const gemm = ([left], [, columns]) => elementCount(left) * columns;

/** @type {Counter} */
const convolution = ([, weights], output) => elementCount(output) * elementCount(weights.slice(1));

/** @type {Counter} */
const recurrence = ([[steps, batch], weights, recurrent]) =>
  steps * batch * (elementCount(weights) + elementCount(recurrent));

/**
 * Scores and their weighted sum, without a cache. The keys' length is the last axis but one in either layout.
 * @type {Counter}
 */
const attention = ([queries, keys], output) =>
  (elementCount(queries) + elementCount(output)) * keys[keys.length - 2];

/**
 * onnxruntime's own operator, which first projects its input to queries, keys and values.
 * @type {Counter}
 */
const projectedAttention = ([input, [, columns]], output) =>
  elementCount(input) * columns + attention([output, output], output);

/** @type {Record<string, Counter>} */
const COUNTERS = {
  Conv: convolution,
  ConvInteger: convolution,
  QLinearConv: ([input, , , weights], output) => convolution([input, weights], output),
  ConvTranspose: ([input, weights]) => elementCount(input) * elementCount(weights.slice(1)),
  MatMul: product,
  MatMulInteger: product,
  MatMulNBits: product,
  QLinearMatMul: product,
  Gemm: gemm,
  QGemm: gemm,
  Attention: (inputs, output) => (inputs[1].length === 2 ? projectedAttention : attention)(inputs, output),
  LSTM: recurrence,
  GRU: recurrence,
  RNN: recurrence,
};

/** @type {Record<string, number>} */
const ELEMENT_BYTES = { float: 4, float32: 4, uint8: 1 };

/** @param {number[]} amounts */
const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);

/** @param {Operand} operand */
function bytesOf({ type, shape }) {
  if (!ELEMENT_BYTES[type]) throw new Error(`The size of the type ${type} is not known.`);
  return ELEMENT_BYTES[type] * elementCount(shape);
}

/** @param {TracedNode[]} nodes */
export function countMultiplyAdds(nodes) {
  const shapesOf = (/** @type {Operand[]} */ operands) => operands.map(({ shape }) => shape);
  return sum(
    nodes.map(
      ({ operator, inputs, outputs }) => COUNTERS[operator]?.(shapesOf(inputs), shapesOf(outputs)[0]) ?? 0,
    ),
  );
}

/**
 * What a decoding step must read: the weights of its products, and the cache. `stats().weightBytes` would
 * also count the table that a step gathers one row from, and the branch of an If that it does not take.
 * @param {TracedNode[]} nodes
 * @param {import("../models/tensors.mjs").StoredTensors} inputs
 */
export function countBytesRead(nodes, inputs) {
  const weights = nodes.flatMap(({ operator, inputs: [, ...operands] }) => {
    // The products of attention have a batch and heads on both sides.
    const hasWeights = operator === "MatMul" ? operands[0].shape.length === 2 : operator in COUNTERS;
    return hasWeights ? operands : [];
  });
  const cache = Object.entries(inputs).flatMap(([name, { dtype, shape }]) =>
    isCacheInput(name) ? [{ type: dtype, shape }] : [],
  );
  return sum([...weights, ...cache].map(bytesOf));
}

/**
 * Python's onnxruntime is needed only the first time for each model and shape.
 * @param {import("./subject.mjs").Subject} subject
 * @returns {Promise<Work>}
 */
export async function workOf({ model, workload, identity, source, inputFolder, inputs }) {
  const script = readFileSync(join(repositoryRoot, "tools/models/trace_nodes.py"), "utf8");
  const key = sha256(identity + JSON.stringify(inputs) + script).slice(0, 16);
  const traced = await installOnce(`bench/${model}-nodes-${key}`, async (folder) => {
    mkdirSync(folder);
    const args = [join(source.folder, source.file), inputFolder, JSON.stringify(inputs)];
    await runPython("trace_nodes.py", [...args, join(folder, "nodes.json")], { light: true });
  });
  const nodes = JSON.parse(readFileSync(join(traced, "nodes.json"), "utf8"));
  return workload.decodes
    ? { bytes: countBytesRead(nodes, inputs) }
    : { multiplyAdds: countMultiplyAdds(nodes) };
}
