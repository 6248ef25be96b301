// A graph as text.
import { feedsOf, sourcesOf } from "./graphs.mjs";
import { isStatic } from "./sizes.mjs";

const MAX_LISTED = 8;

/** A dynamic size is written as what it is in each run: 3|0|1. */
export function describe(graph) {
  const sizeText = (size) => (isStatic(size) ? size : graph.runs.map((run) => size[run]).join("|"));
  const typeText = ({ dtype, shape }) => `${dtype}[${shape?.map(sizeText).join(", ") ?? "?"}]`;
  const declaration = (value) => `${value.name}: ${typeText(value)}`;
  const isShort = ({ data }) => data.length <= MAX_LISTED;
  const operand = (value) => {
    if (!value?.constant) return value?.name ?? "none";
    return `${typeText(value)}{${isShort(value.constant) ? value.constant.data.join(", ") : "..."}}`;
  };
  const linesOf = ({ nodes, outputs }) => [
    ...nodes.flatMap((node) => {
      const attributes = Object.entries(node.attributes).map(
        ([name, value]) => `${name}=${JSON.stringify(value.real ?? value)}`,
      );
      const call = `${node.type}(${[...node.inputs.map(operand), ...attributes].join(", ")})`;
      return [
        `${node.outputs.map(declaration).join(", ")} = ${call}`,
        ...Object.entries(node.bodies).flatMap(([name, body]) => [
          `  ${name}(${body.inputs.map(declaration).join(", ")}):`,
          ...linesOf(body).map((line) => `    ${line}`),
        ]),
      ];
    }),
    `return ${outputs.map(operand).join(", ")}`,
  ];
  const inputs = sourcesOf(graph).inputs.map((value) => {
    const feeds = graph.runs.map((run) => feedsOf(graph, value)[run]);
    const contents = feeds.every(isShort) ? ` {${feeds.map(({ data }) => data.join(", ")).join(" | ")}}` : "";
    return `input ${declaration(value)}${contents}`;
  });
  return [...inputs, ...linesOf(graph)].join("\n");
}
