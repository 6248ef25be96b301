// Makes a failing graph smaller while it still fails.
import { pruned } from "./graphs.mjs";
import { RUNS } from "./sizes.mjs";

const MAX_ATTEMPTS = 400;

/** The list without one half, then without one quarter, and so on. */
function* shortened(items) {
  for (let length = items.length >> 1; length > 0; length >>= 1) {
    for (let start = 0; start < items.length; start += length) yield items.toSpliced(start, length);
  }
}

function* smallerGraphs(graph, expectations) {
  for (const outputs of shortened(graph.outputs)) yield { ...graph, outputs };
  for (const runs of shortened(graph.runs)) yield { ...graph, runs };
  // An earlier value takes the place of the last output.
  const last = graph.nodes.at(-1);
  const others = graph.outputs.filter((value) => !last?.outputs.includes(value));
  for (const { outputs } of graph.nodes.slice(0, -1))
    yield { ...graph, outputs: [...new Set([...others, ...outputs])] };
  if (!expectations) return;
  // A node gives way to inputs that are fed what it computed.
  const feedsFor = (value) => RUNS.map((run) => expectations[graph.runs.indexOf(run)]?.tensorOf(value));
  for (const { outputs } of graph.nodes.toReversed()) {
    if (outputs.every(({ shape }) => shape))
      yield { ...graph, cuts: new Map([...graph.cuts, ...outputs.map((value) => [value, feedsFor(value)])]) };
  }
}

/** A failure has a `graph`, and `expectations` if the reference could run it. `failureOf` finds a graph's, if any. */
export async function shrink(failure, failureOf) {
  let attempts = 0;
  async function findSmaller({ graph, expectations }) {
    for (const candidate of smallerGraphs(graph, expectations)) {
      if (attempts++ >= MAX_ATTEMPTS) break;
      const smaller = await failureOf(pruned(candidate));
      if (smaller) return findSmaller(smaller).then((smallest) => smallest ?? smaller);
    }
    return undefined;
  }
  return (await findSmaller(failure)) ?? failure;
}
