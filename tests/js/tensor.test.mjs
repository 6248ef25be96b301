import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { failure } from "./support/fixtures.mjs";

test("the dtype and shape follow from the data", () => {
  assert.deepEqual(tensor([1, 2.5]), { dtype: "float32", shape: [2], data: Float32Array.of(1, 2.5) });
  assert.deepEqual(tensor([1n]), { dtype: "int64", shape: [1], data: BigInt64Array.of(1n) });
  assert.deepEqual(tensor([true, false]), { dtype: "bool", shape: [2], data: Uint8Array.of(1, 0) });
  assert.deepEqual(tensor("word"), { dtype: "string", shape: [], data: ["word"] });
  assert.deepEqual(tensor([]), { dtype: "float32", shape: [0], data: new Float32Array() });
  assert.equal(tensor(new Uint16Array(1)).dtype, "uint16");
});

test("a typed array that suits the dtype is shared", () => {
  const data = new Float32Array(6);
  assert.equal(tensor(data, [2, 3]).data, data);
  const pixels = new Uint8ClampedArray(4);
  assert.equal(tensor(pixels).data.buffer, pixels.buffer);
  assert.equal(tensor(pixels).dtype, "uint8");
});

test("other values are converted to the dtype", () => {
  assert.deepEqual(tensor([101, 2 ** 40], [1, 2], "int64").data, BigInt64Array.of(101n, 2n ** 40n));
  assert.deepEqual(tensor(Int32Array.of(-1), [], "int64").data, BigInt64Array.of(-1n));
  assert.deepEqual(tensor([3n], [1], "float64").data, Float64Array.of(3));
});

test("a value that the dtype cannot hold is refused, not wrapped", () => {
  const cases = [
    [256, "uint8"],
    [-1, "uint64"],
    [2n ** 63n, "int64"],
    [1.5, "int32"],
    [Number.NaN, "int64"],
    [2, "bool"],
    ["1", "float32"],
    [[1], "float32"],
  ];
  for (const [value, dtype] of cases) {
    assert.throws(() => tensor([0, value], [2], dtype), failure("INVALID_ARGUMENT", "index 1", dtype));
  }
});

test("dtypes stored as bit patterns take only their own array", () => {
  assert.throws(() => tensor([1], [1], "float16"), failure("INVALID_ARGUMENT", "Uint16Array"));
  assert.equal(tensor(new Uint8Array(2), [3], "int4").data.length, 2);
  assert.throws(() => tensor(new Uint8Array(3), [3], "int4"), failure("INVALID_ARGUMENT", "needs 2"));
});

test("parts that disagree are refused", () => {
  assert.throws(() => tensor([1, 2, 3], [2, 2]), failure("INVALID_ARGUMENT", "length 3", "[2, 2]"));
  assert.throws(() => tensor([1], [-1]), failure("INVALID_ARGUMENT", "[-1]"));
  assert.throws(() => tensor([1], "float32"), failure("INVALID_ARGUMENT", "shape"));
  assert.throws(() => tensor([1], [1], "float"), failure("INVALID_ARGUMENT", '"float"'));
  assert.throws(() => tensor(new ArrayBuffer(4)), failure("INVALID_ARGUMENT", "ArrayBuffer"));
  assert.throws(() => tensor(["a", 1]), failure("INVALID_ARGUMENT", "strings"));
});
