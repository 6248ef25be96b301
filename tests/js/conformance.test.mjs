import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { findDifference } from "../../tools/conformance/compare.mjs";
import { runCase } from "../../tools/conformance/run_case.mjs";
import { DTYPES, encode } from "../../tools/conformance/schema.mjs";
import { findFaults } from "../../tools/conformance/verdict.mjs";
import { folderWith } from "./support/fixtures.mjs";
import { modelWithOperators } from "./support/models.mjs";

test("a case passes, differs, is refused as unsupported, or fails", async (t) => {
  const stored = (value) =>
    encode("Tensor", { dims: [1], dataType: DTYPES.float32.number, floatData: [value] });
  const statusOf = async (model, expected) => {
    const files = {
      "test_data_set_0/input_0.pb": stored(-2),
      "test_data_set_0/output_0.pb": stored(expected),
    };
    return (await runCase(folderWith(t, { "model.onnx": model, ...files }), {})).status;
  };
  assert.equal(await statusOf(modelWithOperators(["Relu"]), 0), "passed");
  assert.equal(await statusOf(modelWithOperators(["Relu"]), -2), "differing");
  assert.equal(await statusOf(modelWithOperators(["Warp"]), 0), "refused");
  assert.equal(await statusOf("<html>", 0), "failed");
});

test("the comparison allows rounding and nothing else", () => {
  const half = (bits) => tensor(Uint16Array.of(bits), [], "float16");
  assert.equal(findDifference(tensor([1.0001, Number.NaN, -0]), tensor([1, Number.NaN, 0])), undefined);
  assert.equal(findDifference(half(0x3c01), half(0x3c00)), undefined);
  const unequal = [
    [tensor([1.01]), tensor([1])],
    [tensor([Number.NaN]), tensor([1])],
    [tensor([1e30]), tensor([Number.POSITIVE_INFINITY])],
    [half(0x3c10), half(0x3c00)],
    [tensor([2n ** 60n + 1n]), tensor([2n ** 60n])],
    [tensor([1], [1, 1]), tensor([1])],
    [tensor([1], [1], "float64"), tensor([1])],
    [[tensor(["a"])], [tensor(["b"])]],
    [undefined, null],
  ];
  for (const [actual, expected] of unequal) assert.equal(typeof findDifference(actual, expected), "string");
});

test("an outcome that is not the listed one is a fault, a new pass too", () => {
  const statuses = { good: "passed", lacking: "refused", disputed: "differing" };
  const outcomes = new Map(
    Object.entries(statuses).map(([name, status]) => [name, { status, detail: "why" }]),
  );
  const faultsWith = (refused, differing) =>
    findFaults(outcomes, { refused: { refused }, differing: { differing }, drawn: [] });
  assert.deepEqual(faultsWith(["lacking"], ["disputed"]), []);
  assert.deepEqual(faultsWith([], ["disputed"]), ["lacking (refused): why"]);
  assert.deepEqual(faultsWith(["lacking", "disputed"], []), ["disputed (differing): why"]);
  assert.deepEqual(faultsWith(["lacking", "good"], ["disputed"]), [
    "good is listed as refused, but it passes.",
  ]);
});

test("a case of random numbers may have any values, but no other fault", () => {
  const faultsOf = (actual) => {
    const detail = findDifference(actual, tensor([1]));
    const outcomes = new Map([["dice", { status: detail ? "differing" : "passed", detail }]]);
    return findFaults(outcomes, { refused: {}, differing: {}, drawn: ["dice"] }).length;
  };
  assert.deepEqual([tensor([1]), tensor([0]), tensor([1, 1])].map(faultsOf), [0, 0, 1]);
});
