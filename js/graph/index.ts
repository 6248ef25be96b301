export { Builder } from "./builder.js";
export { defineOperator } from "./custom_operator.js";
export type {
  AttributeDefinition,
  AttributeValues,
  InputDefinition,
  OperatorDefinition,
  OutputDefinition,
  ShapeInput,
} from "./definition.js";
export {
  type CustomEager,
  describeOperators,
  type Eager,
  type EagerCall,
  type EagerOptions,
  type EagerOptionsWithOutputs,
  eager,
} from "./eager.js";
export { type Cut, type FixedSizes, type GradientOptions, Graph, type ValueOrName } from "./graph.js";
export { Operator } from "./operator.js";
export type { Operators } from "./operator_table.js";
export type * from "./types.js";
export { Variable } from "./variable.js";
