// Repeats on firecrest the runs that recording.py stored.
import { Errors, readTensors } from "./tensors.mjs";

/** @import { Model, Tensor } from "firecrest" */
/** @import { Tensors } from "./tensors.mjs" */

/**
 * Returns the largest error. State, caches and tokens come from firecrest's own earlier steps. What a model
 * keeps inside is not fed.
 * @param {import("./zoo.mjs").Case} recorded
 * @param {string} folder
 * @param {Record<string, Model>} models
 * @param {(model: Model, feeds: Tensors) => Promise<void>} inspect Sees each step's inputs.
 */
export async function replay({ steps, carry, greedy }, folder, models, inspect) {
  const errors = new Errors();
  /** @type {Tensors} */
  const values = {};
  for (const model of Object.values(models)) await model.reset();
  for (const [index, step] of steps.entries()) {
    const model = models[step.model];
    Object.assign(values, await readTensors(folder, step.inputs));
    const fed = model.inputs.filter(({ name }) => !Object.values(model.state).includes(name));
    const feeds = Object.fromEntries(fed.map(({ name }) => [name, values[name]]));
    const results = withoutMaps(await model.run(feeds, { outputs: model.outputs.map(({ name }) => name) }));
    const expected = await readTensors(folder, step.outputs);
    errors.add(results, expected);
    await inspect(model, feeds);

    for (const [output, input] of Object.entries(carry)) {
      if (results[output]?.data.length > 0) values[input] = results[output];
    }
    if (greedy && results.logits) {
      values.input_ids = likeliestTokens(results.logits);
      const [got, wanted] = [values.input_ids, likeliestTokens(expected.logits)].map(({ data }) =>
        data.join(),
      );
      if (got !== wanted) throw new Error(`Step ${index} chose the tokens ${got}, not ${wanted}.`);
    }
  }
  return errors.largest;
}

/**
 * @param {Tensor} logits Float32 [rows, positions, vocabulary].
 * @returns {Tensor} The choice at each row's last position.
 */
function likeliestTokens({ shape: [rows, positions, vocabulary], data }) {
  const tokens = BigInt64Array.from({ length: rows }, (_, row) => {
    const end = (row + 1) * positions * vocabulary;
    const scores = /** @type {Float32Array} */ (data).subarray(end - vocabulary, end);
    return BigInt(scores.indexOf(scores.reduce((best, score) => Math.max(best, score))));
  });
  return { dtype: "int64", shape: [rows, 1], data: tokens };
}

/**
 * Turns each array of Maps into a tensor of sorted keys and one of their values.
 * @param {Record<string, unknown>} outputs
 */
function withoutMaps(outputs) {
  /** @type {Tensors} */
  const tensors = {};
  for (const [name, value] of Object.entries(outputs)) {
    if (!Array.isArray(value)) {
      tensors[name] = /** @type {Tensor} */ (value);
      continue;
    }
    const maps = /** @type {Map<string, number>[]} */ (value);
    const keys = maps.map((map) => [...map.keys()].sort());
    const shape = [maps.length, maps[0]?.size ?? 0];
    const numbers = maps.flatMap((map, row) => keys[row].map((key) => map.get(key) ?? Number.NaN));
    tensors[`${name} keys`] = { dtype: "string", shape, data: keys.flat() };
    tensors[`${name} values`] = { dtype: "float32", shape, data: Float32Array.from(numbers) };
  }
  return tensors;
}
