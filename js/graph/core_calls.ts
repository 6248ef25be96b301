// The calls of wasm/graph. Operators and variables are their ids, and graphs their numbers.
import type { CoreSource, CoreTensor } from "firecrest:glue";
import type { DType } from "../dtypes.js";
import type { Signature } from "../public_types.js";
import type { CoreDescriptor } from "./descriptor.js";
import type { AttributeKind, Format, MemoryPlan, Pass, ValueType } from "./types.js";

/** A string tensor has its elements in `texts`: strings on the way in, and UTF-8 on the way out. */
export interface PackedTensor extends CoreTensor {
  texts?: (string | Uint8Array)[];
}

/** Numbers are the bytes of int64s or float32s, and a graph is its number. */
export interface PackedAttribute {
  name: string;
  kind: AttributeKind;
  value: unknown;
}

/** A variable's id, a constant that is to have `dtype`, or a sequence. */
export type PackedOperand =
  number | null | { dtype: DType; tensor: PackedTensor } | { dtype: DType; items: PackedOperand[] };

/** A callback must not throw, since WebAssembly frames lie below it. */
export type Callback<Argument, Result> = (argument: Argument) => { result: Result } | { failure: string };

export type Ids = (number | null)[];

/** A built-in operator's type, or the number of a custom one. */
export type TypeKey = string | number;

export interface OperatorFacts {
  type: string;
  custom: number | null;
  name: string;
  inputs: Ids;
  outputs: Ids;
}

export interface VariableFacts extends Signature {
  producer: number | null;
  isConstant: boolean;
  isInput: boolean;
  isOutput: boolean;
}

export type Evaluated = PackedTensor | { items: PackedTensor[]; keys: PackedTensor[] } | null;

interface GivenFile {
  model: CoreSource;
  operators: number[];
  allowNewerOpset: boolean;
}

type None = Record<never, never>;
type OnOperator = { op: number };
type OnVariable = { variable: number };
type AtPosition = OnOperator & { position: number };
type Replacing = { anyType: boolean };

/** By name: its fields, and its result. */
export interface WorkbenchCalls {
  create: [None, number];
  externalLocations: [GivenFile, string[]];
  open: [GivenFile & { externalData: CoreSource[] }, number];
  define: [object, number];
  descriptor: [{ type: TypeKey }, CoreDescriptor];
  types: [None, string[]];
  passes: [None, Pass[]];
}

/** Each of these also has the field `graph`. */
export interface GraphCalls {
  ends: [None, { inputs: number[]; outputs: { name: string; variable: number }[] }];
  operators: [None, number[]];
  variables: [None, number[]];
  find: [{ name: string }, number];
  variable: [OnVariable, VariableFacts];
  name: [OnVariable, string];
  users: [OnVariable, number[]];
  value: [OnVariable, PackedTensor | null];
  operator: [OnOperator, OperatorFacts];
  attributes: [OnOperator, PackedAttribute[]];
  body: [OnOperator & { name: string }, number];
  customOperators: [None, number[]];
  isRemoved: [OnOperator | OnVariable, boolean];

  add: [
    {
      type: TypeKey;
      inputs: PackedOperand[];
      attributes: PackedAttribute[];
      wanted: boolean[];
      name: string | undefined;
    },
    number,
  ];
  constant: [{ tensor: PackedTensor; name: string }, number];
  addInput: [{ name: string; type: ValueType }, number];
  addVariable: [{ name: string; type: ValueType | number }, number];
  addGraphOutput: [OnVariable & { name: string }, undefined];
  removeGraphOutput: [{ name: string }, undefined];
  removeGraphInput: [OnVariable, undefined];
  rename: [OnVariable & { from: string; name: string }, undefined];
  replace: [OnOperator & Replacing & { type: TypeKey; attributes: PackedAttribute[] }, number];
  copy: [OnOperator, number];
  detach: [OnOperator, undefined];
  appendInput: [OnOperator & OnVariable & { port: string }, undefined];
  removeInput: [AtPosition, undefined];
  replaceInput: [AtPosition & OnVariable & Replacing, undefined];
  appendOutput: [OnOperator & OnVariable & { port: string }, undefined];
  removeOutput: [AtPosition, undefined];
  replaceOutput: [AtPosition & OnVariable & Replacing, undefined];
  replaceAllUses: [OnVariable & Replacing & { replacement: number }, undefined];
  include: [{ other: number; inputs: number[] }, number[]];
  beginEdit: [None, undefined];
  endEdit: [{ commit: boolean }, undefined];

  prune: [None, number];
  optimize: [{ skip: string[] }, number];
  rewrite: [{ rules: { apply: Callback<number, Ids>; fuses: boolean }[] }, number];
  clone: [None, number];
  cut: [{ inputs: string[]; outputs: string[] }, number];
  fixSizes: [
    { dimensions: { name: string; size: number }[]; shapes: { name: string; shape: number[] }[] },
    number,
  ];
  gradient: [{ of: string[]; wrt: string[] }, number];
  evaluate: [None, Evaluated[]];
  plan: [None, MemoryPlan];
  save: [
    {
      format: Format;
      fileName: string;
      maxFileBytes: number;
      float16: boolean;
      take: Callback<{ file: string; bytes: Uint8Array }, void>;
    },
    undefined,
  ];
  drop: [None, undefined];
}
