// Well-formed files that hold no sound graph. The package and the command line refuse each in the same words.
import { constant, modelOf, node, value } from "./models.mjs";

const INTEGER_ATTRIBUTE = 2;

const from = (graph, opset) =>
  modelOf({ inputs: [value("x", [3])], outputs: [value("y", [3])], ...graph }, opset);
const withNodes = (...nodes) => from({ nodes });
const withAttributes = (attributes) => withNodes({ ...node("LeakyRelu", ["x"], "y"), attributes });
const withWeightOfShape = (dims) =>
  from({ nodes: [node("Add", ["x", "w"], "y")], initializers: [constant("w", dims, [1, 2, 3])] });

export const BROKEN_MODELS = [
  {
    fault: "a cycle",
    bytes: withNodes(node("Add", ["x", "y"], "sum"), node("Relu", ["sum"], "y")),
    code: "INVALID_MODEL",
    message: /cycle: \w+ node "(sum|y)_node" reads "(y|sum)"/,
  },
  {
    fault: "a value that nothing produces",
    bytes: withNodes(node("Add", ["x", "ghost"], "y")),
    code: "INVALID_MODEL",
    message: /"y_node" reads "ghost", which no node/,
  },
  {
    fault: "a value that two nodes produce",
    bytes: withNodes(node("Relu", ["x"], "y", "first"), node("Neg", ["x"], "y", "second")),
    code: "INVALID_MODEL",
    message: /"y" is defined twice: .*"first".*"second"/,
  },
  {
    fault: "a tensor whose bytes do not match its shape",
    bytes: withWeightOfShape([4]),
    code: "INVALID_MODEL",
    message: /"w": .*\[4\] needs 16 bytes, but the model gives 12/,
  },
  {
    fault: "a negative size",
    bytes: withWeightOfShape([-3]),
    code: "INVALID_MODEL",
    message: /"w": .*\[-3\] has a negative size/,
  },
  {
    fault: "sizes whose product overflows",
    bytes: withWeightOfShape([2 ** 32, 2 ** 32]),
    code: "OUT_OF_MEMORY",
    message: /"w": .*\[4294967296, 4294967296\] is past the limit/,
  },
  {
    fault: "an attribute of the wrong type",
    bytes: withAttributes([{ name: "alpha", type: INTEGER_ATTRIBUTE, integer: 1 }]),
    code: "INVALID_MODEL",
    message: /"y_node": .*"alpha" is int; expected float/,
  },
  {
    fault: "too many attributes on a node",
    bytes: withAttributes(Array.from({ length: 257 }, (_, index) => ({ name: `a${index}`, integer: 1 }))),
    code: "INVALID_MODEL",
    message: /"y_node" has more than 256 attributes/,
  },
  {
    fault: "an unknown opset",
    bytes: from({ nodes: [node("Relu", ["x"], "y")] }, { version: 99 }),
    code: "UNSUPPORTED_MODEL",
    message: /opset 99 /,
  },
];
