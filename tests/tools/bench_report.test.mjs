import assert from "node:assert/strict";
import { test } from "node:test";
import { readOptions, scheduleOf } from "../../tools/bench/options.mjs";
import { report } from "../../tools/bench/report.mjs";
import { findTarget, TARGETS } from "../../tools/bench/targets.mjs";
import { WORKLOADS } from "../../tools/bench/workloads.mjs";

const PEAKS = { node: { multiplyAddsPerSecond: 20e9, bytesPerSecond: 10e9 } };

const score = (runMs, rest = {}) => ({ runMs, firstMs: 500, ...rest });

/** By default on ResNet-50 in Node on one thread. */
function reportOn(scores, rest = {}, faults = []) {
  const comparison = { model: "resnet50", title: "Net", host: "node", threads: 1, scores, ...rest };
  return report({ comparisons: [comparison], growths: [], peaks: PEAKS, faults });
}

test("a row has both times, their ratio, and the target with its aim", () => {
  const { markdown, failures } = reportOn({ firecrest: score(10), ort: score(50) });
  assert.match(markdown, /10\.0 ms +\| 50\.0 ms +\| 5\.00 +\| ≥ 2 \(2\.5\) +\|/);
  assert.doesNotMatch(markdown, /gzipped|LiteRT|memory +\|/);
  assert.deepEqual(failures, []);
});

test("a slow run fails only where there is a target, and is still shown", () => {
  const scores = { firecrest: score(10), ort: score(11) };
  const { markdown, failures } = reportOn(scores);
  assert.match(failures.join(), /ratio of 1\.100; the target is ≥ 2/);
  assert.match(markdown, /1\.10 .*MISSED/);
  assert.deepEqual(reportOn(scores, { threads: 7 }).failures, []);
});

test("baseline SIMD may tie with ORT Web, but LiteRT.js must be beaten", () => {
  const pair = { firecrest: score(10), ort: score(50) };
  assert.deepEqual(reportOn({ ...pair, baseline: score(50) }).failures, []);
  assert.match(reportOn({ ...pair, baseline: score(51) }).failures.join(), /baseline SIMD/);
  const inChromium = { host: "chromium" };
  assert.deepEqual(reportOn({ ...pair, litert: score(11) }, inChromium).failures, []);
  assert.match(reportOn({ ...pair, litert: score(10) }, inChromium).failures.join(), /LiteRT/);
});

test("the download is held to a size, and memory and start-up to a ratio", () => {
  const failuresWith = (ours, theirs, setting) =>
    reportOn({ firecrest: score(1, ours), ort: score(50, theirs) }, setting).failures.join();
  const [theirs, inChromium] = [{ downloadBytes: 9e6 }, { host: "chromium" }];
  assert.equal(failuresWith({ downloadBytes: 600e3 }, theirs, inChromium), "");
  assert.match(failuresWith({ downloadBytes: 601e3 }, theirs, inChromium), /601 KB; the target is ≤ 600 KB/);
  assert.match(failuresWith({ peakBytes: 400e6 }, { peakBytes: 600e6 }), /memory has a ratio of 1\.500/);
  assert.match(failuresWith({}, {}, { model: "digits" }), /first result has a ratio of 1\.000/);
});

test("a share is of the multiply-add peak, or for decoding of the bandwidth", () => {
  const scores = { firecrest: score(100), ort: score(500) };
  assert.match(reportOn(scores, { work: { multiplyAdds: 3e9 } }).markdown, /\| 150% +\|/);
  assert.match(reportOn(scores, { work: { bytes: 0.4e9 } }).markdown, /\| 40% of bandwidth/);
  assert.doesNotMatch(reportOn(scores, { work: { bytes: 0.4e9 }, threads: 2 }).markdown, /%/);
});

test("a decoder that keeps its cache has a row and a target of its own", () => {
  const scores = { firecrest: score(10), stateful: score(50), ort: score(200) };
  assert.match(reportOn(scores, { model: "smollm2-4bit" }).failures.join(), /^Net, with state.* 4\.000/);
});

test("an engine that could not run is a failure that leaves the other tables", () => {
  const scores = { firecrest: score(10), litert: score(20) };
  const { markdown, failures } = reportOn(scores, { host: "chromium" }, ["ORT Web failed"]);
  assert.match(markdown, /Against LiteRT/);
  assert.deepEqual(failures, ["ORT Web failed"]);
});

test("growth is each engine's time at the large size over that at the small", () => {
  const scores = [
    { firecrest: score(10), ort: score(20) },
    { firecrest: score(95), ort: score(300) },
  ];
  const growths = [{ model: "minilm", title: "Net", host: "node", threads: 1, change: "batch", scores }];
  const { markdown } = report({ comparisons: [], growths, peaks: {}, faults: [] });
  assert.match(markdown, /10\.0 → 95\.0 ms +\| 9\.5 +\| 20\.0 → 300 ms +\| 15\.0/);
});

test("a run without flags reaches every target", () => {
  const contests = Object.entries(WORKLOADS).flatMap(([model, workload]) =>
    scheduleOf(workload, readOptions([])).map((rules) => ({ model, ...rules })),
  );
  for (const target of TARGETS) {
    const reached = contests.filter((contest) => findTarget(target.figure, contest) === target);
    if (target.models) {
      assert.deepEqual(reached.map(({ model }) => model).sort(), target.models.toSorted());
    } else {
      assert.ok(reached.some(({ engines }) => engines.includes(target.figure)));
    }
  }
});
