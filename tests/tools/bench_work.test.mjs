import assert from "node:assert/strict";
import { test } from "node:test";
import { channelsLast, resize } from "../../tools/bench/feeds.mjs";
import { countBytesRead, countMultiplyAdds } from "../../tools/bench/work.mjs";

/** Shapes are written as "2x3", with ":type" where that is not float. */
function node(operator, inputs, output) {
  const operand = (text) => {
    const [shape, type = "float"] = text.split(":");
    return { type, shape: shape.split("x").map(Number) };
  };
  return { operator, inputs: inputs.split(" ").map(operand), outputs: [operand(output)] };
}

test("multiply-adds follow each operator's definition", () => {
  const cases = [
    [node("Conv", "1x6x8x8 4x3x3x3 4", "1x4x6x6"), 4 * 36 * 27],
    [node("QLinearConv", "1x6x8x8 1 1 4x3x3x3", "1x4x6x6"), 4 * 36 * 27],
    [node("ConvTranspose", "1x6x10 6x5x4", "1x5x22"), 6 * 10 * 5 * 4],
    [node("MatMul", "2x3x5 5x7", "2x3x7"), 2 * 3 * 5 * 7],
    [node("MatMulNBits", "1x1x64 7x2x16:uint8 14", "1x1x7"), 64 * 7],
    [node("Gemm", "5x3 7x5", "3x7"), 3 * 5 * 7],
    [node("Attention", "1x2x3x4 1x2x5x4 1x2x5x6", "1x2x3x6"), 2 * 3 * 5 * (4 + 6)],
    [node("Attention", "1x5x8 8x24 24", "1x5x8"), 5 * 8 * 24 + 2 * 5 * 5 * 8],
    [node("LSTM", "3x2x5 1x28x5 1x28x7", "3x1x2x7"), 3 * 2 * 28 * (5 + 7)],
    [node("Mul", "9 9", "9"), 0],
  ];
  for (const [traced, expected] of cases)
    assert.equal(countMultiplyAdds([traced]), expected, traced.operator);
});

test("a decoding step reads its products' weights and the cache once, and not the embedding table", () => {
  const nodes = [
    node("Gather", "1000x64 1x1:int64", "1x1x64"),
    node("MatMul", "1x1x64 64x10", "1x1x10"),
    node("MatMulNBits", "1x1x64 7x2x16:uint8 14", "1x1x7"),
    node("MatMul", "1x2x1x4 1x2x4x9", "1x2x1x9"),
  ];
  const inputs = {
    input_ids: { dtype: "int64", shape: [1, 1] },
    "past_key_values.0.key": { dtype: "float32", shape: [1, 2, 8, 4] },
  };
  assert.equal(countBytesRead(nodes, inputs), 640 * 4 + 7 * 32 + 14 * 4 + 64 * 4);
});

test("inputs are repeated or cut along an axis, or get their channels last", () => {
  const tensor = (shape, ...values) => ({ dtype: "float32", shape, data: Float32Array.from(values) });
  const image = tensor([1, 2, 1, 3], 1, 2, 3, 4, 5, 6);
  assert.deepEqual(resize(image, 3, 4), tensor([1, 2, 1, 4], 1, 2, 3, 1, 4, 5, 6, 4));
  assert.deepEqual(resize(image, 3, 1), tensor([1, 2, 1, 1], 1, 4));
  assert.deepEqual(resize(image, 1, 3), tensor([1, 3, 1, 3], 1, 2, 3, 4, 5, 6, 1, 2, 3));
  assert.deepEqual(channelsLast(image), tensor([1, 1, 3, 2], 1, 4, 2, 5, 3, 6));
});
