import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { replay } from "../../tools/models/replay.mjs";
import { relativeError } from "../../tools/models/tensors.mjs";
import { errorBound, faultsOf } from "../../tools/models/verdict.mjs";

const floats = (...values) => ({
  dtype: "float32",
  shape: [1, 1, values.length],
  data: Float32Array.from(values),
});

const findings = (changes) => ({
  errors: [1e-6, 1e-6],
  binary: "lean",
  stats: { steps: { reference: 0 } },
  strayOperators: [],
  ...changes,
});

test("a model fails for its error, a NaN, the full binary or a reference step", () => {
  assert.deepEqual(faultsOf({}, [1e-3, 1e-4], findings()), []);
  for (const [changes, fault] of [
    [{ errors: [0, 2e-4] }, /case 1 is 0.0002/],
    [{ errors: [null, 0] }, /NaN/],
    [{ binary: "full" }, /full binary/],
    [{ stats: { steps: { reference: 1 } } }, /reference kernels/],
  ]) {
    assert.match(faultsOf({}, [1e-3, 1e-4], findings(changes)).join(), fault);
  }
});

test("an entry may allow the full binary", () => {
  assert.deepEqual(faultsOf({ full: true }, [1e-3, 1e-4], findings({ binary: "full" })), []);
});

test("only an int8 model is bounded by its quantisation error", () => {
  assert.equal(errorBound({ arithmetic: "int8" }, { quantizationError: 0.05 }), 0.05);
  assert.equal(errorBound({}, { quantizationError: 0.05 }), 1e-4);
});

test("the error is that of the worst output, and labels must be equal", () => {
  const expected = { a: floats(1), b: floats(3, 4) };
  assert.equal(relativeError({ a: floats(1), b: floats(3, 6.5) }, expected), 0.5);
  assert.equal(relativeError({ a: floats(Number.NaN), b: floats(3, 4) }, expected), Number.NaN);
  const label = (text) => ({ label: { dtype: "string", shape: [1], data: [text] } });
  assert.throws(() => relativeError(label("cat"), label("dog")), /has cat at 0, not dog/);
});

test("a decoder continues from its own cache and token, and fails on another token", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "firecrest-zoo-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "logits"), floats(1, 2).data);
  const step = {
    model: "decoder",
    inputs: {},
    outputs: { logits: { dtype: "float32", shape: [1, 1, 2], file: "logits" } },
  };
  const recorded = { steps: [step, step], carry: { present: "past" }, greedy: true };
  const decoderOf = (logits) => ({
    decoder: {
      inputs: [{ name: "input_ids" }, { name: "past" }],
      outputs: [{ name: "logits" }, { name: "present" }],
      state: {},
      reset: async () => {},
      run: async () => ({ logits, present: floats(7) }),
    },
  });

  const seen = [];
  assert.equal(await replay(recorded, folder, decoderOf(floats(1, 2)), (_, feeds) => seen.push(feeds)), 0);
  assert.deepEqual(seen[1], {
    input_ids: { dtype: "int64", shape: [1, 1], data: BigInt64Array.of(1n) },
    past: floats(7),
  });
  await assert.rejects(
    replay(recorded, folder, decoderOf(floats(2, 1)), () => {}),
    /chose the tokens 0, not 1/,
  );
});
