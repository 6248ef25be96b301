// Putting one graph into another, or after it.
import { describeValue } from "../describe.js";
import { FirecrestError } from "../errors.js";
import { isListOf, isRecordOf, refuse } from "../option_rules.js";
import { isName } from "./arguments.js";
import type { Graph } from "./graph.js";
import { inEdit } from "./transaction.js";
import type { Variable } from "./variable.js";

const quoted = (names: string[]) => names.map((name) => `"${name}"`).join(", ") || "none";
const namesOf = (values: Variable[]) => values.map(({ name }) => name);

function refuseEdit(message: string): never {
  throw new FirecrestError("INVALID_EDIT", message);
}

function checkKnown(given: string[], known: string[], owner: string, noun: string): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown !== undefined) refuseEdit(`${owner} has no ${noun} "${unknown}"; it has ${quoted(known)}.`);
}

export function include(
  into: Graph,
  other: Graph,
  given: Record<string, Variable>,
): Record<string, Variable> {
  const { link } = into;
  if (other === into) refuseEdit("A graph cannot include itself. Include a clone.");
  const { graph } = link.admit(other, "The included graph");
  if (!isRecordOf(given, () => true))
    refuse(`The inputs to include with are ${describeValue(given)}, not an object.`);
  const names = namesOf(other.inputs);
  checkKnown(Object.keys(given), names, "The included graph", "input");
  const inputs = names.map((name) => {
    if (!Object.hasOwn(given, name)) refuseEdit(`The included graph's input "${name}" is given no value.`);
    return link.idOf(given[name], `The value for "${name}"`);
  });
  const results = inEdit(link, () => link.call("include", { other: graph, inputs }));
  return Object.fromEntries(
    namesOf(other.outputs).map((name, index) => [name, link.variable(results[index] as number)]),
  );
}

/** `links` go from outputs of the first graph to inputs of the second. */
export function join(
  first: Graph,
  second: Graph,
  links: Record<string, string | readonly string[]> | undefined,
): Graph {
  first.link.admit(second, "The graph to join");
  if (links !== undefined && !isRecordOf(links, (inputs) => isListOf([inputs].flat(), isName)))
    refuse("The links of join are an object from names of outputs to names of inputs.");
  const outputs = namesOf(first.outputs);
  const inputs = namesOf(second.inputs);
  const pairs = links
    ? Object.entries(links).flatMap(([output, to]) => [to].flat().map((input) => [output, input] as const))
    : guessLinks(outputs, inputs);
  const linkedOutputs = pairs.map(([output]) => output);
  const linkedInputs = pairs.map(([, input]) => input);
  checkKnown(linkedOutputs, outputs, "The first graph", "output");
  checkKnown(linkedInputs, inputs, "The second graph", "input");
  if (new Set(linkedInputs).size < pairs.length) refuseEdit("Two outputs are linked to one input.");

  const joined = first.clone();
  const given = new Map(pairs.map(([output, input]) => [input, joined.variable(output)]));
  for (const output of new Set(linkedOutputs)) joined.removeOutput(output);
  for (const input of second.inputs) {
    if (given.has(input.name)) continue;
    if (input.keys) refuseEdit(`The input "${input.name}" is a map, so it must be linked.`);
    const shared = joined.inputs.find(({ name }) => name === input.name);
    given.set(input.name, shared ?? joined.addInput(input.name, input));
  }
  const results = joined.include(second, Object.fromEntries(given));
  for (const name of namesOf(second.outputs)) joined.addOutput(results[name] as Variable, name);
  return joined;
}

function guessLinks(outputs: string[], inputs: string[]): [string, string][] {
  const common = outputs.filter((name) => inputs.includes(name));
  if (common.length > 0) return common.map((name) => [name, name]);
  if (outputs.length === 1 && inputs.length === 1) return [[outputs[0] as string, inputs[0] as string]];
  return refuseEdit(
    `join needs links from the outputs (${quoted(outputs)}) to the inputs (${quoted(inputs)}).`,
  );
}
