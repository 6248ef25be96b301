// Reading and comparing the tensors of stored cases. Runs in Node and in a page.
/// <reference lib="esnext.float16" />

const ARRAY_TYPES = { float16: Uint16Array, float32: Float32Array, int64: BigInt64Array, bool: Uint8Array };

/** @typedef {keyof typeof ARRAY_TYPES | "string"} StoredDtype */
/** @typedef {Record<string, { dtype: StoredDtype, shape: number[], file: string }>} StoredTensors */
/** @typedef {Record<string, import("firecrest").Tensor>} Tensors */
/** @typedef {Record<string, { dtype: string, shape: readonly number[], data: ArrayLike<unknown> }>} Results */

/**
 * @param {string} location A path in Node, a URL in a page.
 * @returns {Promise<ArrayBuffer>}
 */
async function readBytes(location) {
  if (!("document" in globalThis)) {
    const { readFile } = await import("node:fs/promises");
    // A Buffer may be a slice of a shared pool, so it is copied.
    return new Uint8Array(await readFile(location)).buffer;
  }
  const response = await fetch(location);
  if (!response.ok) throw new Error(`${location} gave HTTP status ${response.status}.`);
  return response.arrayBuffer();
}

/**
 * @param {string} folder A path in Node, a URL in a page.
 * @param {StoredTensors} stored
 */
export async function readTensors(folder, stored) {
  /** @type {Tensors} */
  const tensors = {};
  for (const [name, { dtype, shape, file }] of Object.entries(stored)) {
    const bytes = await readBytes(`${folder}/${file}`);
    const data =
      dtype === "string" ? JSON.parse(new TextDecoder().decode(bytes)) : new ARRAY_TYPES[dtype](bytes);
    tensors[name] = { dtype, shape, data };
  }
  return tensors;
}

/** The relative L2 error of each output, over all the runs that are added. */
export class Errors {
  /** @type {Map<string, { error: number, norm: number }>} */
  #squares = new Map();

  /**
   * Throws if an output is missing, has another dtype or shape, or differs and is not of floats.
   * @param {Results} actual
   * @param {Results} expected
   */
  add(actual, expected) {
    for (const [name, wanted] of Object.entries(expected)) {
      const got = actual[name];
      if (!got) throw new Error(`Output "${name}" is missing.`);
      if (describe(got) !== describe(wanted)) {
        throw new Error(`Output "${name}" is ${describe(got)}, not ${describe(wanted)}.`);
      }
      if (wanted.dtype.startsWith("float")) {
        this.#addSquares(name, numbersOf(got), numbersOf(wanted));
        continue;
      }
      const at = Array.from(wanted.data).findIndex((value, i) => value !== got.data[i]);
      if (at >= 0) throw new Error(`Output "${name}" has ${got.data[at]} at ${at}, not ${wanted.data[at]}.`);
    }
    return this;
  }

  /** NaN if an output held a NaN. */
  get largest() {
    const errors = [...this.#squares.values()].map(({ error, norm }) => (error === 0 ? 0 : error / norm));
    return Math.sqrt(Math.max(0, ...errors));
  }

  /**
   * @param {string} name
   * @param {ArrayLike<number>} got
   * @param {ArrayLike<number>} wanted
   */
  #addSquares(name, got, wanted) {
    let { error, norm } = this.#squares.get(name) ?? { error: 0, norm: 0 };
    for (let i = 0; i < wanted.length; i++) {
      error += (got[i] - wanted[i]) ** 2;
      norm += wanted[i] ** 2;
    }
    this.#squares.set(name, { error, norm });
  }
}

/**
 * The largest relative L2 error among the outputs of one run.
 * @param {Results} actual
 * @param {Results} expected
 */
export function relativeError(actual, expected) {
  return new Errors().add(actual, expected).largest;
}

/** @param {Results[string]} tensor Of floats. Float16 needs Node 24. */
function numbersOf({ dtype, data }) {
  if (dtype !== "float16") return /** @type {Float32Array} */ (data);
  const { buffer, byteOffset, length } = /** @type {Uint16Array} */ (data);
  return new Float16Array(buffer, byteOffset, length);
}

/** @param {Results[string]} tensor */
function describe({ dtype, shape }) {
  return `${dtype} [${shape.join(", ")}]`;
}
