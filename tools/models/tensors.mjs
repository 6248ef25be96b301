// Reading and comparing the tensors of stored cases. Runs in Node and in a page.

const ARRAY_TYPES = { float32: Float32Array, int64: BigInt64Array };

/** @typedef {keyof typeof ARRAY_TYPES} StoredDtype */
/** @typedef {Record<string, { dtype: StoredDtype, shape: number[], file: string }>} StoredTensors */
/** @typedef {Record<string, { dtype: StoredDtype, shape: number[], data: Float32Array | BigInt64Array }>} Tensors */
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
    tensors[name] = { dtype, shape, data: new ARRAY_TYPES[dtype](await readBytes(`${folder}/${file}`)) };
  }
  return tensors;
}

/**
 * The largest relative L2 error among the outputs, or NaN if one holds a NaN.
 * Throws if an output is missing or has another dtype or shape.
 * @param {Results} actual
 * @param {Results} expected
 */
export function relativeError(actual, expected) {
  const errors = Object.entries(expected).map(([name, wanted]) => {
    const got = actual[name];
    if (!got) throw new Error(`Output "${name}" is missing.`);
    if (describe(got) !== describe(wanted)) {
      throw new Error(`Output "${name}" is ${describe(got)}, not ${describe(wanted)}.`);
    }
    let squaredError = 0;
    let squaredNorm = 0;
    for (let i = 0; i < wanted.data.length; i++) {
      squaredError += (Number(got.data[i]) - Number(wanted.data[i])) ** 2;
      squaredNorm += Number(wanted.data[i]) ** 2;
    }
    return squaredError === 0 ? 0 : Math.sqrt(squaredError / squaredNorm);
  });
  return Math.max(...errors);
}

/** @param {Results[string]} tensor */
function describe({ dtype, shape }) {
  return `${dtype} [${shape.join(", ")}]`;
}
