// A graph has `nodes`, `outputs`, the `runs` that it is given, and `cuts`: values that are fed in place of being
// computed, with their feeds. Its inputs and constants are whatever else it reads.
import { encode } from "../../../tools/conformance/schema.mjs";
import { attribute, tensorMessage } from "../../backends/support/samples.mjs";
import { GRAPH_ATTRIBUTE, tensorType } from "../../js/support/models.mjs";
import { isStatic } from "./sizes.mjs";

export const bodiesOf = (node) => Object.values(node.bodies ?? {});

/** With those of its bodies. */
export function valuesReadBy(node) {
  return [
    ...node.inputs.filter(Boolean),
    ...bodiesOf(node).flatMap((body) => body.nodes.flatMap(valuesReadBy)),
  ];
}

/** Without the nodes that no output needs. */
export function pruned(graph) {
  const needed = new Set(graph.outputs);
  const nodes = [];
  for (const whole of graph.nodes.toReversed()) {
    if (!whole.outputs.some((value) => needed.has(value) && !graph.cuts?.has(value))) continue;
    const bodies = Object.entries(whole.bodies ?? {}).map(([name, body]) => [name, pruned(body)]);
    const node = { ...whole, bodies: Object.fromEntries(bodies) };
    for (const value of valuesReadBy(node)) needed.add(value);
    nodes.push(node);
  }
  return { ...graph, nodes: nodes.reverse() };
}

/** One graph that holds them all side by side. */
export function merged(graphs) {
  const all = (key) => graphs.flatMap((graph) => graph[key]);
  return { ...graphs[0], nodes: all("nodes"), outputs: all("outputs") };
}

export const feedsOf = (graph, value) => graph.cuts.get(value) ?? value.feeds;

export function sourcesOf(graph) {
  const read = [...new Set([...graph.nodes.flatMap(valuesReadBy), ...graph.outputs])];
  return {
    inputs: read.filter((value) => feedsOf(graph, value)),
    constants: read.filter((value) => value.constant),
  };
}

function graphMessage({ nodes, inputs, outputs }) {
  const nameOf = (value) => value?.name ?? "";
  return {
    inputs: inputs?.map(({ name }) => ({ name })),
    outputs: outputs.map(({ name }) => ({ name })),
    nodes: nodes.map((node) => ({
      opType: node.type,
      name: node.outputs[0].name,
      inputs: node.inputs.map(nameOf),
      outputs: node.outputs.map(nameOf),
      attributes: [
        ...Object.entries(node.attributes).map(attribute),
        ...Object.entries(node.bodies).map(([name, body]) => ({
          name,
          type: GRAPH_ATTRIBUTE,
          graph: graphMessage(body),
        })),
      ],
    })),
  };
}

/** The ONNX model, and the feeds of each run. */
export function toJob(graph) {
  const { inputs, constants } = sourcesOf(graph);
  const declared = (size) => (isStatic(size) ? size : `n${size.join("_")}`);
  const message = {
    ...graphMessage(graph),
    inputs: inputs.map(({ name, dtype, shape }) => ({ name, type: tensorType(dtype, shape.map(declared)) })),
    initializers: constants.map(({ name, constant }) => tensorMessage(constant, name)),
  };
  return {
    source: encode("Model", { irVersion: 11, opsets: [{ version: 24 }], graph: message }),
    runs: graph.runs.map((run) =>
      Object.fromEntries(inputs.map((value) => [value.name, feedsOf(graph, value)[run]])),
    ),
  };
}
