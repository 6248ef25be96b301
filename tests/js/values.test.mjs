import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { tensor } from "firecrest";
import { DTYPES } from "../../tools/conformance/schema.mjs";
import { failure, loadFor } from "./support/fixtures.mjs";
import { echoModel, optionalType, sequenceType, tensorType } from "./support/models.mjs";

const loadEcho = (t, type) => loadFor(t, echoModel([["x", type]]));
const echo = async (model, x) => (await model.run({ x })).x;

test("every numeric dtype crosses the boundary unchanged", async (t) => {
  const bytesForFive = { int4: 3, uint4: 3, float4e2m1: 3, int2: 2, uint2: 2 };
  for (const [dtype, { array }] of Object.entries(DTYPES)) {
    if (dtype === "string" || dtype === "bool") continue;
    const length = bytesForFive[dtype] ?? 5 * array.BYTES_PER_ELEMENT;
    const bytes = Uint8Array.from({ length }, (_, index) => 1 + 37 * (length - 1 - index));
    const x = { dtype, shape: [5], data: new array(bytes.buffer) };
    const model = await loadEcho(t, tensorType(dtype, [5]));
    assert.equal(model.inputs[0].dtype, dtype);
    assert.deepEqual(await echo(model, x), x);
  }
});

test("any byte but 0 is true", async (t) => {
  const model = await loadEcho(t, tensorType("bool", [3]));
  const x = { dtype: "bool", shape: [3], data: Uint8Array.of(0, 1, 255) };
  assert.deepEqual(await echo(model, x), tensor([false, true, true]));
  assert.equal(x.data[2], 255);
});

test("strings keep every character, run after run", async (t) => {
  const model = await loadEcho(t, tensorType("string", ["count"]));
  for (const texts of [["", "a\0b", "\ufeffmarked", "火冠 🐦", ""], ["long ".repeat(100_000)], []]) {
    const x = tensor(texts, [texts.length], "string");
    assert.deepEqual(await echo(model, x), x);
  }
});

test("a Float16Array is read as bits", { skip: !globalThis.Float16Array }, async (t) => {
  const model = await loadEcho(t, tensorType("float16", [2]));
  const data = Float16Array.of(1, -2);
  const bits = tensor(Uint16Array.of(0x3c00, 0xc000), [2], "float16");
  assert.deepEqual(await echo(model, { dtype: "float16", shape: [2], data }), bits);
  assert.deepEqual(tensor(data), bits);
});

test("an input of unknown rank takes scalars, empty tensors, views and arrays of another realm", async (t) => {
  const model = await loadEcho(t, tensorType("float32"));
  assert.equal(model.inputs[0].shape, null);
  for (const x of [tensor(7), tensor([], [2, 0]), tensor(Float32Array.of(1, 2, 3, 4).subarray(1, 3))]) {
    assert.deepEqual(await echo(model, x), x);
  }
  const data = runInNewContext("Float32Array.of(5)");
  assert.deepEqual(await echo(model, { dtype: "float32", shape: [1], data }), tensor([5]));
});

test("a sequence is an array of tensors", async (t) => {
  const model = await loadEcho(t, sequenceType(tensorType("int32")));
  assert.deepEqual(model.inputs, [{ name: "x", dtype: "int32", shape: null, sequence: true }]);
  for (const x of [[tensor(Int32Array.of(1, 2)), tensor(3, [], "int32")], []]) {
    assert.deepEqual(await echo(model, x), x);
  }
  await assert.rejects(echo(model, tensor(3, [], "int32")), failure("INVALID_INPUT", "sequence of int32"));
  await assert.rejects(echo(model, [null]), failure("INVALID_INPUT", "index 0"));
  await assert.rejects(echo(model, [tensor([1])]), failure("INVALID_INPUT", "float32", "int32"));
});

test("an empty optional is null, or left out", async (t) => {
  const floats = tensorType("float32", [1]);
  for (const [type, x] of [
    [floats, tensor([1])],
    [sequenceType(floats), [tensor([1]), tensor([2])]],
  ]) {
    const model = await loadEcho(t, optionalType(type));
    assert.equal(model.inputs[0].optional, true);
    assert.deepEqual(await echo(model, x), x);
    assert.equal(await echo(model, null), null);
    assert.deepEqual(await model.run({}), { x: null });
  }
});

test("any name works as a key", async (t) => {
  const names = ["__proto__", "constructor", "then", "0", "a/b:0 ü 🐦"];
  const model = await loadFor(t, echoModel(names.map((name) => [name, tensorType("float32", [])])));
  const feeds = Object.fromEntries(names.map((name, index) => [name, tensor(index)]));
  assert.deepEqual(await model.run(feeds), feeds);
  await assert.rejects(model.run({}), failure("INVALID_INPUT", '"__proto__" is missing'));
});
