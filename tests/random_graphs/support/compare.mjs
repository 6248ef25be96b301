// Runs a graph on the reference and on a target, and tells them apart.
import { load } from "firecrest";
import { runModel } from "../../backends/support/suite.mjs";
import { errorBounds } from "./error_bounds.mjs";
import { feedsOf, toJob } from "./graphs.mjs";
import { shapeIn } from "./sizes.mjs";

/** A target has a name, and `run` gives it a graph and resolves to the outputs of each run. */
export function targetWith(name, options) {
  return { name, run: async (graph) => (await runModel(load, { ...toJob(graph), options })).results };
}

const REFERENCE = targetWith("the reference", { backend: "reference" });

/**
 * For each run, the contents of any value and its error bound. All values are outputs here, so the reference
 * overwrites none and shares no memory: a fault of the planner cannot be on both sides.
 */
export async function expectationsOf(graph) {
  const computed = graph.nodes.flatMap(({ outputs }) => outputs);
  const results = await REFERENCE.run({ ...graph, outputs: [...new Set([...computed, ...graph.outputs])] });
  return graph.runs.map((run, at) => {
    const tensorOf = (value) => value.constant ?? feedsOf(graph, value)?.[run] ?? results[at][value.name];
    for (const value of computed.filter(({ shape }) => shape)) {
      const [got, planned] = [tensorOf(value).shape, shapeIn(run, value.shape)];
      if (`${got}` !== `${planned}`)
        throw new Error(
          `In run ${at}, ${value.name} has shape [${got}], but the generator expects [${planned}].`,
        );
    }
    return { tensorOf, bounds: errorBounds(graph, tensorOf) };
  });
}

/** `mismatch` is the first one in words. `boundUsed` is the largest share of its bound that any error takes. */
export async function compare(graph, expectations, target) {
  let results;
  try {
    results = await target.run(graph);
  } catch (error) {
    return { mismatch: `It fails with ${error.code}: ${error.message}` };
  }
  let boundUsed = 0;
  for (const [at, { tensorOf, bounds }] of expectations.entries()) {
    for (const value of graph.outputs) {
      const { difference, share } = compareTensors(
        results[at][value.name],
        tensorOf(value),
        bounds.get(value),
      );
      if (difference) return { mismatch: `In run ${at}, ${value.name} ${difference}.` };
      boundUsed = Math.max(boundUsed, share);
    }
  }
  return { boundUsed };
}

function compareTensors(actual, expected, bound) {
  const typeOf = ({ dtype, shape, data }) => `${dtype}[${shape}] with ${data.length} elements`;
  if (typeOf(actual) !== typeOf(expected))
    return { difference: `is ${typeOf(actual)}, not ${typeOf(expected)}` };
  let share = 0;
  for (let index = 0; index < expected.data.length; index++) {
    const [got, wanted] = [actual.data[index], expected.data[index]];
    // A fusion need not keep the sign of a zero.
    if (got === wanted || Object.is(got, wanted)) continue;
    share = Math.max(share, Math.abs(Number(got - wanted)) / bound);
    if (!(share <= 1))
      return {
        difference: `has ${got} at index ${index}, not ${wanted}${bound ? ` ± ${bound.toPrecision(2)}` : ""}`,
      };
  }
  return { share };
}
