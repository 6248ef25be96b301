import assert from "node:assert/strict";
import { test } from "node:test";
import { holdContest } from "../../tools/bench/contest.mjs";
import { tokensAfter } from "../../tools/bench/decoding.mjs";
import { measureWarm } from "../../tools/bench/measure.mjs";
import { pack, unpack } from "../../tools/bench/packing.mjs";

const floats = (...values) => ({ dtype: "float32", shape: [values.length], data: Float32Array.from(values) });
const integers = (...values) => ({
  dtype: "int64",
  shape: [1, values.length],
  data: BigInt64Array.from(values, BigInt),
});

const turn = (runMs, outputs = { logits: floats(3, 4) }) => ({ runMs, firstMs: 1, outputs: pack(outputs) });

/** Holds a contest in a host that plays back each engine's turns, and throws those that are errors. */
function contestOf(turns) {
  const host = {
    async call(_module, makeArgument) {
      const result = turns[makeArgument((folder) => folder).engine].shift();
      if (result instanceof Error) throw result;
      return { result };
    },
  };
  const rules = { engines: Object.keys(turns), rounds: turns.ort.length, threads: 1, seconds: 1 };
  return holdContest(host, { source: {}, maxDifference: 1e-4 }, rules);
}

test("each engine's best round counts", async () => {
  const { scores, faults } = await contestOf({ firecrest: [turn(10), turn(30)], ort: [turn(70), turn(50)] });
  assert.deepEqual([scores.firecrest.runMs, scores.ort.runMs, faults], [10, 50, []]);
});

test("outputs that differ, hold a NaN or have another shape fail, in whichever round", async () => {
  const faultsWith = async (logits) =>
    (await contestOf({ firecrest: [turn(1, { logits }), turn(1)], ort: [turn(9), turn(9)] })).faults.join();
  assert.match(await faultsWith(floats(3, 4.05)), /differ by 1\.0e-2/);
  assert.match(await faultsWith(floats(3, Number.NaN)), /differ by NaN/);
  assert.match(await faultsWith(floats(3, 4, 5)), /is float32 \[3\], not float32 \[2\]/);
});

test("an engine that fails costs only its own score", async () => {
  const { scores, faults } = await contestOf({
    firecrest: [turn(1), turn(1)],
    baseline: [turn(2), new Error("Out of memory.")],
    ort: [turn(9), turn(9)],
  });
  assert.deepEqual(Object.keys(scores).sort(), ["firecrest", "ort"]);
  assert.deepEqual(faults, ["firecrest on baseline SIMD failed: Out of memory."]);
});

test("only the engine that keeps the cache may leave it out of its outputs", async () => {
  const whole = { logits: floats(3, 4), "present.0.key": floats(1) };
  const { faults } = await contestOf({ firecrest: [turn(1)], stateful: [turn(1)], ort: [turn(9, whole)] });
  assert.deepEqual(faults, ['firecrest failed: Output "present.0.key" is missing.']);
});

test("tensors survive JSON, also views and values that it has no spelling for", () => {
  const view = { dtype: "float32", shape: [2], data: Float32Array.of(1, Number.NaN, -0).subarray(1) };
  const tensors = { view, ids: integers(2n ** 62n + 1n), empty: floats() };
  assert.deepEqual(unpack(JSON.parse(JSON.stringify(pack(tensors)))), tensors);
});

/** A decoder whose logits are the length of its cache, and which insists on a mask and position that fit. */
function fakeDecoder({ keepsCache }) {
  let kept;
  const positions = [];
  async function run({ "past_key_values.0.key": past = kept, attention_mask, position_ids }) {
    const position = past.data.length;
    assert.deepEqual([attention_mask.data.length, position_ids.data[0]], [position + 1, BigInt(position)]);
    positions.push(position);
    const present = floats(...past.data, 0);
    if (!keepsCache) return { logits: floats(position), "present.0.key": present };
    kept = present;
    return { logits: floats(position) };
  }
  async function reset() {
    kept = undefined;
  }
  return { positions, run, reset: keepsCache ? reset : undefined };
}

const FEEDS = {
  "past_key_values.0.key": floats(0, 0),
  attention_mask: integers(1, 1, 1),
  position_ids: integers(2),
};

test("a decoder gives the same two logits whether or not it keeps its cache", async () => {
  for (const keepsCache of [false, true]) {
    const { outputs } = await measureWarm(fakeDecoder({ keepsCache }), FEEDS, {
      seconds: 0,
      checksNextToken: true,
    });
    assert.deepEqual([outputs.logits, outputs["next logits"]], [floats(2), floats(3)]);
  }
});

test("a cache that is kept grows for 16 tokens and then starts again", async () => {
  const model = fakeDecoder({ keepsCache: true });
  const tokens = tokensAfter(model, FEEDS);
  for (let count = 0; count < 17; count++) await model.run((await tokens.next()).value);
  assert.deepEqual(model.positions, [...Array.from({ length: 17 }, (_, step) => 2 + step), 2, 3]);
});
