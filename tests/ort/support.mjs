// Runs the same code on firecrest/ort and on ONNX Runtime Web, which is the oracle.
import assert from "node:assert/strict";
import * as ours from "firecrest/ort";
import * as theirs from "onnxruntime-web";

theirs.env.logLevel = "fatal";
theirs.env.wasm.numThreads = 1;

export const NUMERIC_TYPES = [
  "float32",
  "float64",
  "int8",
  "int16",
  "int32",
  "int64",
  "uint8",
  "uint16",
  "uint32",
  "uint64",
];

export const plain = ({ type, dims, size, location, data }) => ({ type, dims, size, location, data });

export const plainOutputs = (outputs) =>
  Object.entries(outputs).map(([name, tensor]) => [name, plain(tensor)]);

/** Both must give the same value, which is returned. */
export async function sameOnBoth(work) {
  const expected = await work(theirs);
  assert.deepEqual(await work(ours), expected, String(work));
  return expected;
}

/** Both must throw, ours with this message. A TypeError or RangeError of theirs must be one of ours too. */
export async function refusedByBoth(work, message) {
  let kind;
  await assert.rejects(
    async () => work(theirs),
    (error) => {
      kind = error.constructor;
      return true;
    },
    String(work),
  );
  await assert.rejects(
    async () => work(ours),
    (error) => assert.match(error.message, message) ?? error instanceof kind,
    String(work),
  );
}

export async function sessionFor(t, ort, ...parameters) {
  const session = await ort.InferenceSession.create(...parameters);
  t.after(() => session.release());
  return session;
}

/** For `arithmeticModel`, whose sum is then [4, 6] and whose product is [3, 8]. */
export const feedsOf = ({ Tensor }) => ({
  a: new Tensor("float32", [1, 2], [1, 2]),
  b: new Tensor("float32", [3, 4], [1, 2]),
});
