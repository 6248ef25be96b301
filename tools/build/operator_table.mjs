// `node tools/build/operator_table.mjs` writes the operators' types from the registry of the built package.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { repositoryRoot } from "../setup/index.mjs";

/** @typedef {import("firecrest/graph").Descriptor} Descriptor */

export const TABLE_PATH = join(repositoryRoot, "js/graph/operator_table.ts");

const ATTRIBUTE_TYPES = {
  int: "number | bigint | boolean",
  float: "number",
  string: "string",
  ints: "readonly (number | bigint)[]",
  floats: "readonly number[]",
  strings: "readonly string[]",
  tensor: "Tensor",
  sizes: "never",
  graph: "Graph",
};

const HEAD = `// Generated from the registry by tools/build/operator_table.mjs.
import type { DType } from "../dtypes.js";
import type { Value } from "../public_types.js";
import type { Tensor } from "../tensor.js";
import type { Graph } from "./graph.js";

/** Each built-in operator's inputs and attributes, and what an eager call of it returns. */
export interface Operators<Input> {
`;

/** @param {Descriptor} descriptor */
function typeOfInputs({ inputs }) {
  // A tuple's optional items must all come after its required ones.
  const requiredCount = inputs.findLastIndex(({ arity }) => arity === "required" || arity === "variadic") + 1;
  const items = inputs.map(({ name, arity }, index) => {
    const label = name.replaceAll(/\W/g, "_");
    if (arity === "variadic" || arity === "mixed") return `...${label}: Input[]`;
    return arity === "required"
      ? `${label}: Input`
      : `${label}${index < requiredCount ? "" : "?"}: Input | null`;
  });
  return `[${items.join(", ")}]`;
}

/** @param {Descriptor} descriptor */
function typeOfAttributes({ attributes }) {
  const fields = attributes.map(({ name, kind, required, choices, takesDType }) => {
    const type = choices.map((choice) => JSON.stringify(choice)).join(" | ") || ATTRIBUTE_TYPES[kind];
    return `${name}${required ? "" : "?"}: ${takesDType ? "DType | number" : type}`;
  });
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "Record<string, never>";
}

/** @param {Descriptor} descriptor */
function typeOfResult({ takesContainers, givesList }) {
  return (takesContainers ? "Value" : "Tensor") + (givesList ? "[]" : "");
}

export async function operatorTable() {
  const { describeOperators } = await import("firecrest/graph");
  const descriptors = (await describeOperators()).sort((a, b) => (a.type < b.type ? -1 : 1));
  const entries = descriptors.map(
    (each) => `  /** ${each.description.replaceAll("*/", "* /")} */
  ${JSON.stringify(each.type)}: { inputs: ${typeOfInputs(each)}; attributes: ${typeOfAttributes(each)}; result: ${typeOfResult(each)} };
`,
  );
  return `${HEAD}${entries.join("")}}\n`;
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? "").href)
  writeFileSync(TABLE_PATH, await operatorTable());
