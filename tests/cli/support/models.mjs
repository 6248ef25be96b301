// Small models and arrays for the command line's tests.
import { constant, modelOf, node, value } from "../../js/support/models.mjs";

export const WIDTH = 64;

/** hidden = Relu(Identity(x) * w1), and y = hidden * w2 + shift. */
export function layersModel() {
  const weights = (name, phase) =>
    constant(
      name,
      [WIDTH, WIDTH],
      Array.from({ length: WIDTH * WIDTH }, (_, index) => Math.sin(index * index + phase)),
    );
  return modelOf({
    nodes: [
      node("Identity", ["x"], "same"),
      node("MatMul", ["same", "w1"], "product"),
      node("Relu", ["product"], "hidden"),
      node("MatMul", ["hidden", "w2"], "unshifted"),
      node("Add", ["unshifted", "shift"], "y"),
    ],
    initializers: [weights("w1", 1), weights("w2", 2)],
    inputs: [value("x", ["batch", WIDTH]), value("shift", ["batch", 1])],
    outputs: [value("y", ["batch", WIDTH])],
  });
}

/** Its one output, y, is this constant. */
export function constantModel(dims, values, dtype = "float32") {
  return modelOf({ initializers: [constant("y", dims, values, dtype)], outputs: [value("y", dims, dtype)] });
}

/** y = x, for any shape. */
export function identityModel(dtype) {
  return modelOf({
    nodes: [node("Identity", ["x"], "y")],
    inputs: [value("x", undefined, dtype)],
    outputs: [value("y", undefined, dtype)],
  });
}

/** A .npy file with these bytes for its elements. */
export function npyFile(descr, shape, bytes, { version = 1, isFortran = false } = {}) {
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const header = `{'descr': ${descr}, 'fortran_order': ${isFortran ? "True" : "False"}, 'shape': (${sizes}), }  \n`;
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUInt16LE(header.length);
  const start = Buffer.from([0x93, ...Buffer.from("NUMPY"), version, 0]);
  return Buffer.concat([start, length, Buffer.from(header), bytes]);
}

export const bytesOf = (array) => Buffer.from(array.buffer);
