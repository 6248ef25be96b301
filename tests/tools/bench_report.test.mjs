import assert from "node:assert/strict";
import { test } from "node:test";
import { report } from "../../tools/bench/report.mjs";

/**
 * @param {number[]} runsMs
 * @param {number[]} [data]
 */
function measurement(runsMs, data = [3, 4]) {
  return { firstMs: 500, runsMs, outputs: { logits: { dtype: "float32", shape: [data.length], data } } };
}

/**
 * Reports on ResNet-50 in Node, which has a target on one thread.
 * @param {import("../../tools/bench/report.mjs").Comparison["rounds"]} rounds
 */
function reportOn(rounds, threads = 1) {
  const labels = ["ResNet-50", "Node", String(threads)];
  return report([{ model: "resnet50", host: "node", threads, labels, maxDifference: 1e-4, rounds }]);
}

test("each engine's best run of any round makes the ratio", () => {
  const { markdown, failures } = reportOn([
    { firecrest: measurement([90, 10]), ort: measurement([70]) },
    { firecrest: measurement([30]), ort: measurement([50, 60]) },
  ]);
  assert.match(markdown, /10\.0 ms +\| 50\.0 ms +\| 5\.00 +\| [\d.]+: met/);
  assert.doesNotMatch(markdown, /gzipped/);
  assert.deepEqual(failures, []);
});

test("a slow run fails only where there is a target", () => {
  const rounds = [{ firecrest: measurement([10]), ort: measurement([11]) }];
  assert.match(reportOn(rounds).failures.join(), /ratio 1\.100 is below the target/);
  assert.deepEqual(reportOn(rounds, 7).failures, []);
});

test("outputs that differ, hold a NaN or have another shape fail, however fast they came", () => {
  const reportOnOutput = (/** @type {number[]} */ data) =>
    reportOn([{ firecrest: measurement([1], data), ort: measurement([50]) }]);
  assert.match(reportOnOutput([3, 4.05]).failures.join(), /differ by 1\.0e-2/);
  assert.match(reportOnOutput([3, Number.NaN]).failures.join(), /differ by NaN/);
  assert.throws(() => reportOnOutput([3, 4, 5]), /is float32 \[3\], not float32 \[2\]/);
});
