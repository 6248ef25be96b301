// Small ONNX models, built in code.
import { DTYPES, encode } from "../../../tools/conformance/schema.mjs";

/** A shape holds sizes and names; without one the rank is unknown. */
export function tensorType(dtype, shape) {
  const dimensions = shape?.map((size) => (typeof size === "string" ? { name: size } : { size }));
  return { tensor: { dataType: DTYPES[dtype].number, shape: shape && { dimensions } } };
}

export const sequenceType = (item) => ({ sequence: { item } });
export const optionalType = (item) => ({ optional: { item } });
export const mapType = (keys, values) => ({
  map: { keyType: DTYPES[keys].number, value: tensorType(values) },
});

export const node = (opType, inputs, output, name = `${output}_node`) => ({
  opType,
  inputs,
  outputs: [output],
  name,
});
export const value = (name, shape, dtype = "float32") => ({ name, type: tensorType(dtype, shape) });

export function constant(name, dims, values, dtype = "float32") {
  const { number, array } = DTYPES[dtype];
  return { name, dims, dataType: number, rawData: new Uint8Array(array.from(values).buffer) };
}

export function externalConstant(name, dims, location) {
  const externalData = [{ key: "location", value: location }];
  return { name, dims, dataType: DTYPES.float32.number, dataLocation: 1, externalData };
}

export function modelOf(graph, opset = { version: 21 }) {
  return encode("Model", { irVersion: 10, opsets: [opset], graph: { name: "test", ...graph } });
}

/** Gives its inputs back, under the same names. `types` holds pairs of a name and a type. */
export function echoModel(types) {
  const values = types.map(([name, type]) => ({ name, type }));
  return modelOf({ inputs: values, outputs: values });
}

/** An integer, a text, or a list of whichever its first item is. */
function attribute([name, given]) {
  if (!Array.isArray(given)) return { name, [typeof given === "string" ? "text" : "integer"]: given };
  return { name, [typeof given[0] === "string" ? "texts" : "integers"]: given };
}

/** From `x`, of this type, to `y`. */
export function oneNodeModel(type, { opType, domain = "", opset = domain ? 1 : 21, attributes = {} }) {
  const only = { ...node(opType, ["x"], "y"), domain, attributes: Object.entries(attributes).map(attribute) };
  const graph = { nodes: [only], inputs: [{ name: "x", type }], outputs: [{ name: "y" }] };
  return modelOf(graph, { domain, version: opset });
}

/** y = x > 0, by an operator that only the full binary has. */
export function binarizerModel() {
  return oneNodeModel(tensorType("float32", [2]), { opType: "Binarizer", domain: "ai.onnx.ml" });
}

/** sum = a + b and product = a * b, all of shape [batch, 2]. */
export function arithmeticModel() {
  const values = (...names) => names.map((name) => value(name, ["batch", 2]));
  return modelOf({
    nodes: [node("Add", ["a", "b"], "sum"), node("Mul", ["a", "b"], "product")],
    inputs: values("a", "b"),
    outputs: values("sum", "product"),
  });
}

export const OFFSETS = new Uint8Array(Float32Array.of(10, 20, 30).buffer);

/** y = x + offsets, where the file at `location` holds three offsets. */
export function externalDataModel(location) {
  return modelOf({
    nodes: [node("Add", ["x", "offsets"], "y")],
    initializers: [externalConstant("offsets", [3], location)],
    inputs: [value("x", [3])],
    outputs: [value("y", [3])],
  });
}

/** y = [10, 20, 30][index], which fails while running if an index is out of range. */
export function lookupModel() {
  return modelOf({
    nodes: [node("Gather", ["table", "index"], "y")],
    initializers: [constant("table", [3], [10, 20, 30])],
    inputs: [value("index", ["count"], "int64")],
    outputs: [value("y", ["count"])],
  });
}

/** The quotient and the remainder of two lists of integers. */
export function divisionModel(dtype) {
  return modelOf({
    nodes: [node("Div", ["a", "b"], "quotient"), node("Mod", ["a", "b"], "remainder")],
    inputs: ["a", "b"].map((name) => value(name, ["count"], dtype)),
    outputs: [{ name: "quotient" }, { name: "remainder" }],
  });
}

/** y = column + row, which can be far larger than its inputs. `z` is a second such value. */
export function outerSumModel() {
  return modelOf({
    nodes: [node("Add", ["column", "row"], "y"), node("Mul", ["column", "row"], "z")],
    inputs: [value("column", ["rows", 1]), value("row", ["columns"])],
    outputs: ["y", "z"].map((name) => value(name, ["rows", "columns"])),
  });
}

/** Moves each row of x one place to the right per step, by a matrix product, so that results are exact. */
export function rotationModel(width, steps) {
  return productsModel(width, Array(steps).fill(1));
}

/** Likewise, where the first step moves by one place, the second by two, and so on. */
export function rotationsModel(width, steps) {
  return productsModel(
    width,
    Array.from({ length: steps }, (_, step) => step + 1),
  );
}

function productsModel(width, shifts) {
  const rotation = (shift) => {
    const matrix = new Float32Array(width * width);
    for (let row = 0; row < width; row++) matrix[row * width + ((row + shift) % width)] = 1;
    return constant(`by${shift}`, [width, width], matrix);
  };
  const names = Array.from({ length: shifts.length + 1 }, (_, step) => `step${step}`)
    .with(0, "x")
    .with(-1, "y");
  return modelOf({
    nodes: names.slice(1).map((name, step) => node("MatMul", [names[step], `by${shifts[step]}`], name)),
    initializers: [...new Set(shifts)].map(rotation),
    inputs: [value("x", ["rows", width])],
    outputs: [value("y", ["rows", width])],
  });
}

/** An input of `rotationModel` and its result. */
export function rotationCase(rows, width, steps) {
  const shape = [rows, width];
  const x = Float32Array.from({ length: rows * width }, (_, index) => index);
  const y = x.map((_, index) => index - (index % width) + ((index + width - (steps % width)) % width));
  return { x: { dtype: "float32", shape, data: x }, y: { dtype: "float32", shape, data: y } };
}

/** `low` and `high` are the halves of a constant that counts from 0. */
export function splitTableModel(size) {
  return modelOf({
    nodes: [{ opType: "Split", inputs: ["table", "sizes"], outputs: ["low", "high"] }],
    initializers: [
      constant(
        "table",
        [size],
        Float32Array.from({ length: size }, (_, index) => index),
      ),
      constant("sizes", [2], [size / 2, size / 2].map(BigInt), "int64"),
    ],
    outputs: ["low", "high"].map((name) => value(name, [size / 2])),
  });
}

export function modelWithOperators(opTypes) {
  return modelOf({
    nodes: opTypes.map((opType) => node(opType, ["x"], opType)),
    inputs: [value("x", [1])],
    outputs: opTypes.map((opType) => value(opType, [1])),
  });
}

export const GRAPH_ATTRIBUTE = 5;

/** y = x times a matrix that swaps its two columns, `trips` times over. */
export function swappingModel() {
  const body = {
    inputs: [{ name: "trip" }, { name: "go" }, { name: "value" }],
    nodes: [{ opType: "MatMul", inputs: ["value", "swap"], outputs: ["next"] }],
    outputs: [{ name: "go" }, { name: "next" }],
  };
  const attributes = [{ name: "body", type: GRAPH_ATTRIBUTE, graph: body }];
  const graph = {
    inputs: [value("x", ["batch", 2]), value("trips", [], "int64")],
    initializers: [{ name: "swap", dims: [2, 2], dataType: DTYPES.float32.number, floatData: [0, 1, 1, 0] }],
    nodes: [{ opType: "Loop", inputs: ["trips", "", "x"], outputs: ["y"], attributes }],
    outputs: [{ name: "y" }],
  };
  return modelOf(graph);
}

/** Two Loops that have no input but constants, and never end. The body of the one behind `idle` has no node. */
export function endlessModel() {
  const loop = (output, nodes, result) => {
    const inputs = ["trip", "go", "value"].map((name) => ({ name }));
    const graph = { inputs, nodes, outputs: [{ name: "go" }, { name: result }] };
    const attributes = [{ name: "body", type: GRAPH_ATTRIBUTE, graph }];
    return { opType: "Loop", inputs: ["", "", "start"], outputs: [output], attributes };
  };
  return modelOf({
    nodes: [loop("idle", [], "value"), loop("busy", [node("Neg", ["value"], "next")], "next")],
    initializers: [constant("start", [1], [1])],
    outputs: [{ name: "idle" }, { name: "busy" }],
  });
}

/** One step of 10^12 multiply-adds. */
export function slowStepModel() {
  return modelOf({
    nodes: [node("Conv", ["image", "kernel"], "y")],
    inputs: [value("image", [1, 1, 2000, 2000]), value("kernel", [1, 1, 1000, 1000])],
    outputs: [{ name: "y" }],
  });
}

/** Appends x to each row of a cache, and gives the sum of all that the cache then holds. */
export function summingModel(past = "past_key_values.0", present = "present.0") {
  const graph = {
    inputs: [value("x", ["batch", "tokens"]), value(past, ["batch", "past"])],
    nodes: [
      {
        opType: "Concat",
        inputs: [past, "x"],
        outputs: [present],
        attributes: [{ name: "axis", integer: 1 }],
      },
      { opType: "ReduceSum", inputs: [present], outputs: ["sum"] },
    ],
    outputs: [{ name: "sum" }, { name: present }],
  };
  return modelOf(graph);
}
