import assert from "node:assert/strict";
import { test } from "node:test";
import { tensor } from "firecrest";
import { failure, loadFor } from "./support/fixtures.mjs";
import { echoModel, mapType, oneNodeModel, sequenceType, tensorType } from "./support/models.mjs";

const DOMAIN = "ai.onnx.ml";
const loadNode = (t, type, node) => loadFor(t, oneNodeModel(type, { domain: DOMAIN, ...node }));
const apply = async (model, x) => (await model.run({ x })).y;
const mapOf = (object) => new Map(Object.entries(object));

test("ZipMap gives a Map for each row, with numbers for the int64 keys that allow it", async (t) => {
  const x = tensor([1, 2, 3, 4], [2, 2]);
  const zip = (attributes) =>
    loadNode(t, tensorType("float32", ["rows", 2]), { opType: "ZipMap", attributes });
  const named = await zip({ classlabels_strings: ["cat", "__proto__"] });
  assert.deepEqual(named.outputs, [
    { name: "y", dtype: "float32", shape: null, keys: "string", sequence: true },
  ]);
  assert.deepEqual(
    (await apply(named, x)).map((map) => [...map].join(" ")),
    ["cat,1 __proto__,2", "cat,3 __proto__,4"],
  );
  assert.deepEqual(await apply(named, tensor([], [0, 2])), []);
  const numbered = await zip({ classlabels_int64s: [-7, "4611686018427387905"] });
  assert.deepEqual([...(await apply(numbered, x))[1].keys()], [-7, 2n ** 62n + 1n]);
});

test("a map input takes a Map or a plain object", async (t) => {
  const attributes = { string_vocabulary: ["a", "b", "c"] };
  const model = await loadNode(t, mapType("string", "float32"), { opType: "DictVectorizer", attributes });
  assert.deepEqual(model.inputs, [{ name: "x", dtype: "float32", shape: null, keys: "string" }]);
  const features = { c: 3, unlisted: 9, a: 1 };
  for (const x of [features, mapOf(features)])
    assert.deepEqual(await apply(model, x), tensor([1, 0, 3], [1, 3]));
  assert.deepEqual(await apply(model, {}), tensor([0, 0, 0], [1, 3]));
  await assert.rejects(
    apply(model, { a: "1" }),
    failure("INVALID_INPUT", '"1" at "a"', "map from string to float32"),
  );
  await assert.rejects(apply(model, new Map([[1, 1]])), failure("INVALID_INPUT", "the key 1"));
  await assert.rejects(apply(model, [1]), failure("INVALID_INPUT", "not a Map"));
});

test("CastMap orders values by their integer keys, densely or in place", async (t) => {
  const cast = (attributes) => loadNode(t, mapType("int64", "string"), { opType: "CastMap", attributes });
  const x = new Map().set(3n, "1.5").set(1, "-2");
  assert.deepEqual(await apply(await cast({}), x), tensor([-2, 1.5], [1, 2]));
  const sparse = await cast({ cast_to: "TO_INT64", map_form: "SPARSE", max_map: 3 });
  assert.deepEqual(await apply(sparse, { 1: "4", 5: "6" }), tensor([0, 4, 0], [1, 3], "int64"));
  await assert.rejects(apply(sparse, { "-1": "4" }), failure("RUN_FAILED", "the key -1"));
  await assert.rejects(apply(sparse, { one: "4" }), failure("INVALID_INPUT", 'the key "one"'));
});

test("maps that wait in the queue are copied", async (t) => {
  const model = await loadFor(t, echoModel([["x", sequenceType(mapType("string", "int64"))]]));
  const map = mapOf({ a: 1 });
  const runs = [model.run({ x: [] }), model.run({ x: [map, { b: 2n }] })];
  map.clear();
  assert.deepEqual(await Promise.all(runs), [{ x: [] }, { x: [mapOf({ a: 1 }), mapOf({ b: 2 })] }]);
});
