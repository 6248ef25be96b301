// A graph as plain data, which can leave a worker.

/** @import { Signature, Tensor } from "firecrest" */
/** @import { AttributeValue, Graph, Operator, Port, Variable } from "firecrest/graph" */

/**
 * @typedef {object} Value An input or output of a node.
 * @property {string} port
 * @property {string} name
 * @property {string} type
 * @property {string} [constant] Present for a constant: its elements if they are few, and else empty.
 * @property {number[]} nodes The positions of the nodes at its other end.
 *
 * @typedef {object} Node An operator, or one of the graph's inputs and outputs.
 * @property {"input" | "operator" | "output"} kind
 * @property {string} type
 * @property {string} name
 * @property {string} description
 * @property {string} shape Of its result.
 * @property {Value[]} inputs
 * @property {Value[]} outputs
 * @property {[name: string, value: string][]} attributes
 *
 * @typedef {[from: number, to: number]} Edge
 * @typedef {{ nodes: Node[], edges: Edge[] }} Outline Producers come before their users.
 */

const MAX_SHOWN_ELEMENTS = 8;
const MAX_SHOWN_ITEMS = 32;
const FUNCTION = /\w\(/;

/** The others hold bit patterns, which would mislead. */
const PLAIN_DTYPE = /^(float(32|64)|u?int(8|16|32|64)|bool|string)$/;

/**
 * @param {Variable} variable
 * @returns {Signature}
 */
export function signatureOf({ name, dtype, shape, keys, sequence, optional, isInput }) {
  return {
    name,
    dtype,
    shape: isInput ? shape : (shape?.map(abbreviate) ?? null),
    ...(keys && { keys }),
    ...(sequence && { sequence }),
    ...(optional && { optional }),
  };
}

/**
 * The formula of a computed size can fill several lines, so this keeps only the names on which it depends.
 * @param {number | string} size
 */
function abbreviate(size) {
  if (typeof size === "number" || !FUNCTION.test(size)) return size;
  return `f(${[...new Set(size.match(/\b[a-z_][\w.]*(?![\w.(])/gi))].join(", ")})`;
}

/** @param {Pick<Signature, "dtype" | "shape" | "keys" | "sequence" | "optional">} type */
export function describeType({ dtype, shape, keys, sequence, optional }) {
  const item = keys
    ? `map from ${keys} to ${dtype}`
    : `${dtype} ${shape ? `[${shape.join(", ")}]` : "of any shape"}`;
  return `${optional ? "optional " : ""}${sequence ? "sequence of " : ""}${item}`;
}

/**
 * @param {Graph} graph
 * @returns {Outline}
 */
export function outlineOf(graph) {
  const nodes = [
    ...graph.inputs.map((variable) => endNode("input", variable)),
    ...graph.operators.map(operatorNode),
    ...graph.outputs.map((variable) => endNode("output", variable)),
  ];
  /** @type {Map<string, { position: number, value: Value }>} */
  const sources = new Map();
  /** @type {Edge[]} */
  const edges = [];
  for (const [position, { inputs, outputs }] of nodes.entries()) {
    for (const input of inputs) {
      const source = sources.get(input.name);
      if (!source) continue;
      input.nodes.push(source.position);
      if (!source.value.nodes.includes(position)) source.value.nodes.push(position);
    }
    for (const from of new Set(inputs.flatMap((input) => input.nodes))) edges.push([from, position]);
    for (const value of outputs) sources.set(value.name, { position, value });
  }
  return { nodes, edges };
}

/**
 * @param {"input" | "output"} kind
 * @param {Variable} variable
 * @returns {Node}
 */
function endNode(kind, variable) {
  const values = [describeValue(kind === "input" ? variable : underOwnName(variable), "value")];
  return {
    kind,
    type: kind === "input" ? "Input" : "Output",
    name: variable.name,
    description: `An ${kind} of the model.`,
    shape: shortShape(variable),
    inputs: kind === "input" ? [] : values,
    outputs: kind === "input" ? values : [],
    attributes: [],
  };
}

/**
 * An output of the graph may go by another name than its producer gives it.
 * @param {Variable} output
 */
function underOwnName(output) {
  const produced = output.producer?.outputs ?? [];
  return produced.some((value) => value?.name === output.name)
    ? output
    : (produced.find((value) => value?.isOutput) ?? output);
}

/**
 * @param {Operator} op
 * @returns {Node}
 */
function operatorNode({ type, name, descriptor, inputs, outputs, attributes }) {
  return {
    kind: "operator",
    type,
    name,
    description: descriptor.description,
    shape: shortShape(outputs.find(Boolean)),
    inputs: describeValues(inputs, descriptor.inputs),
    outputs: describeValues(outputs, descriptor.outputs),
    attributes: Object.entries(attributes).map(([key, value]) => [key, describeAttribute(value)]),
  };
}

/** @param {Variable | null | undefined} variable */
function shortShape(variable) {
  return variable?.shape?.map((size) => (FUNCTION.test(`${size}`) ? "?" : size)).join(" × ") ?? "";
}

/**
 * @param {(Variable | null)[]} variables
 * @param {Port[]} ports The last may take several values.
 */
function describeValues(variables, ports) {
  return variables.flatMap((variable, position) =>
    variable ? [describeValue(variable, (ports[position] ?? ports.at(-1))?.name ?? "")] : [],
  );
}

/**
 * @param {Variable} variable
 * @param {string} port
 * @returns {Value}
 */
function describeValue(variable, port) {
  const signature = signatureOf(variable);
  const value = { port, name: signature.name, type: describeType(signature), nodes: [] };
  if (!variable.isConstant) return value;
  // Reading copies the elements, so weights are left unread.
  const elements = isShown(signature) ? variable.read()?.data : undefined;
  return { ...value, constant: elements ? describeList([...elements]) : "" };
}

/** @param {Pick<Signature, "dtype" | "shape">} type */
function isShown({ dtype, shape }) {
  const count = shape?.map(Number).reduce((product, size) => product * size, 1) ?? Infinity;
  return PLAIN_DTYPE.test(dtype) && count <= MAX_SHOWN_ELEMENTS;
}

/** @param {AttributeValue} value */
function describeAttribute(value) {
  if (typeof value !== "object") return describeList([value]);
  if (Array.isArray(value)) return `[${describeList(value)}]`;
  if ("dtype" in value)
    return describeType(value) + (isShown(value) ? `: ${describeList([...value.data])}` : "");
  const body = /** @type {Graph} */ (value);
  const types = body.operators.map((op) => op.type);
  body.dispose();
  return `a graph of ${describeList(types) || "no operators"}`;
}

/** @param {readonly unknown[]} items */
function describeList(items) {
  const texts = items
    .slice(0, MAX_SHOWN_ITEMS)
    .map((item) =>
      typeof item === "number" && !Number.isInteger(item) ? Number(item.toPrecision(6)) : item,
    );
  return texts.join(", ") + (items.length > texts.length ? `, and ${items.length - texts.length} more` : "");
}
