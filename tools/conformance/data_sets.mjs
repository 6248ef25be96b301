// Reads the inputs and expected outputs of a case in the layout of ONNX's backend tests.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DTYPES, decode } from "./schema.mjs";

/** @import { DType, Tensor } from "firecrest" */
/** @typedef {Tensor | Tensor[] | null} Value */

/**
 * @param {string} folder Holds model.onnx and test_data_set_N folders.
 * @returns {{ inputs: Record<string, Value>, outputs: Record<string, Value> }[]}
 */
export function readDataSets(folder) {
  const { graph } = decode("Model", readFileSync(join(folder, "model.onnx")));
  const constants = new Set(graph.initializers.map((/** @type {any} */ { name }) => name));
  const inputs = graph.inputs.filter((/** @type {any} */ { name }) => !constants.has(name));
  return readdirSync(folder)
    .filter((name) => /^test_data_set_\d+$/.test(name))
    .sort()
    .map((name) => ({
      inputs: readValues(join(folder, name, "input"), inputs),
      outputs: readValues(join(folder, name, "output"), graph.outputs),
    }));
}

/**
 * @param {string} stem
 * @param {{ name: string, type?: { sequence?: object, optional?: object } }[]} signatures
 */
function readValues(stem, signatures) {
  return Object.fromEntries(
    signatures.map(({ name, type }, index) => {
      const bytes = readFileSync(`${stem}_${index}.pb`);
      if (type?.sequence) return [name, decode("Sequence", bytes).tensors.map(toTensor)];
      if (!type?.optional) return [name, toTensor(decode("Tensor", bytes))];
      const { tensor, sequence } = decode("Optional", bytes);
      return [name, tensor ? toTensor(tensor) : (sequence?.tensors.map(toTensor) ?? null)];
    }),
  );
}

/**
 * @param {any} message
 * @returns {Tensor}
 */
function toTensor(message) {
  const entry = Object.entries(DTYPES).find(([, { number }]) => number === message.dataType);
  if (!entry) throw new Error(`ONNX's element type ${message.dataType} has no dtype.`);
  const [dtype, { array }] = entry;
  const listed = ["float", "double", "int32", "int64", "uint64", "string"].flatMap(
    (field) => message[`${field}Data`],
  );
  return {
    dtype: /** @type {DType} */ (dtype),
    shape: message.dims.map(Number),
    data: message.rawData ? new array(Uint8Array.from(message.rawData).buffer) : array.from(listed),
  };
}
