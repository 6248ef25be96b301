import assert from "node:assert/strict";
import { test } from "node:test";
import { judgeOnGpu, reportOnGpu } from "../../tools/bench/gpu_comparison.mjs";
import { pack } from "../../tools/bench/packing.mjs";

const outputsOf = (value) => pack({ y: { dtype: "float32", shape: [1], data: Float32Array.of(value) } });
const THEIRS = { dispatches: 9, transferredBytes: 900, runMs: 30, outputs: outputsOf(1) };
const faultsWith = (ours, theirs = THEIRS) =>
  judgeOnGpu(
    "Net",
    { dispatches: 5, transferredBytes: 500, runMs: 10, outputs: outputsOf(1), ...ours },
    theirs,
    1e-4,
  ).faults.join();

test("on WebGPU, a tie in dispatches or bytes, a slow run and a wrong output each fail", () => {
  assert.equal(faultsWith({}), "");
  assert.match(faultsWith({ dispatches: 9 }), /dispatches/);
  assert.match(faultsWith({ transferredBytes: 900 }), /bytes/);
  assert.match(faultsWith({ runMs: 25 }), /ratio is 1\.20/);
  assert.match(faultsWith({ outputs: outputsOf(Number.NaN) }), /differ by NaN/);
});

test("a software adapter is held to no speed", () => {
  assert.equal(faultsWith({ runMs: undefined }, { ...THEIRS, runMs: undefined }), "");
});

test("a choice of models that leaves nothing to measure fails", () =>
  assert.rejects(reportOnGpu({ models: ["piper", "silero"] }), /does not measure piper or silero/));
