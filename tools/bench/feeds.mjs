// The inputs of workloads. Other sizes repeat the zoo's recorded values, since random ones would flatten
// attention and break the ranges that a quantised model was calibrated for.
import { readTensors } from "../models/tensors.mjs";
import { isCacheInput, tokenAt } from "./decoding.mjs";
import { mapValues } from "./records.mjs";

/** @import { Tensor } from "firecrest" */
/** @import { StoredTensors, Tensors } from "../models/tensors.mjs" */
/** @typedef {(model: import("../models/zoo.mjs").CachedModel) => Promise<Tensors>} FeedMaker */

/** @type {FeedMaker} */
export function firstInputs({ folder, cases }) {
  return readTensors(folder, cases[0].steps[0].inputs);
}

/**
 * The first case's inputs, each brought to `size` along an axis.
 * @param {number} axis
 * @param {number} size
 * @returns {FeedMaker}
 */
export function repeatedAlong(axis, size) {
  return async (model) => mapValues(await firstInputs(model), (tensor) => resize(tensor, axis, size));
}

/**
 * One token, after a cache of `position` others.
 * @param {number} position
 * @returns {FeedMaker}
 */
export function decodingStep(position) {
  return async ({ folder, cases }) => {
    const values = await readTensors(folder, valuesAfter(cases[0]));
    for (const [name, tensor] of Object.entries(values)) {
      // The encoder's part of a cache does not grow.
      if (isCacheInput(name) && !name.includes(".encoder.")) values[name] = resize(tensor, 2, position);
    }
    return { ...values, ...tokenAt(values, position), input_ids: resize(values.input_ids, 1, 1) };
  };
}

/**
 * The latest value of each input of the model that runs last.
 * @param {import("../models/zoo.mjs").Case} recorded
 */
function valuesAfter({ steps, carry }) {
  /** @type {StoredTensors} */
  const values = {};
  for (const { model, inputs, outputs } of steps) {
    if (model === steps.at(-1)?.model) Object.assign(values, inputs);
    for (const [output, input] of Object.entries(carry)) {
      if (outputs[output]?.shape.every((size) => size > 0)) values[input] = outputs[output];
    }
  }
  return values;
}

/**
 * Cuts a tensor short along an axis, or repeats it.
 * @param {Tensor} tensor
 * @param {number} axis
 * @param {number} size
 */
export function resize(tensor, axis, size) {
  const { shape } = tensor;
  const inner = elementCount(shape.slice(axis + 1));
  return gather(tensor, shape.with(axis, size), (index) => {
    const outer = Math.floor(index / (size * inner));
    return outer * shape[axis] * inner + ((index % (size * inner)) % (shape[axis] * inner));
  });
}

/** @param {Tensor} image [1, channels, height, width]. */
export function channelsLast(image) {
  const [, channels, height, width] = image.shape;
  const sourceOf = (/** @type {number} */ index) =>
    (index % channels) * height * width + Math.floor(index / channels);
  return gather(image, [1, height, width, channels], sourceOf);
}

/**
 * @param {Tensor} tensor Of numbers.
 * @param {readonly number[]} shape
 * @param {(index: number) => number} sourceOf
 * @returns {Tensor}
 */
function gather({ dtype, data }, shape, sourceOf) {
  const gathered = Reflect.construct(data.constructor, [elementCount(shape)]);
  for (let index = 0; index < gathered.length; index++) gathered[index] = data[sourceOf(index)];
  return { dtype, shape, data: gathered };
}

/** @param {readonly number[]} shape */
export function elementCount(shape) {
  return shape.reduce((count, size) => count * size, 1);
}
