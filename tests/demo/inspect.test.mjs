import assert from "node:assert/strict";
import { test } from "node:test";
import * as dagre from "@dagrejs/dagre";
import { eager, Graph } from "firecrest/graph";
import { guessFill, makeFeed } from "../../demo/inspect/feeds.js";
import { layOut } from "../../demo/inspect/layout.js";
import { externalDataFor, findModels } from "../../demo/inspect/model_files.js";
import { outlineOf, signatureOf } from "../../demo/inspect/outline.js";
import { guessSizes, shapeWith } from "../../demo/inspect/sizes.js";
import { DTYPES } from "../../tools/conformance/schema.mjs";
import { loadFor } from "../js/support/fixtures.mjs";
import {
  arithmeticModel,
  echoModel,
  mapType,
  optionalType,
  sequenceType,
  tensorType,
} from "../js/support/models.mjs";
import { deepModel } from "./support/models.mjs";

const filesAt = (...paths) => new Map(paths.map((path) => [path, `contents of ${path}`]));

test("models are told from their data by name, and a lone file is tried", () => {
  assert.deepEqual(findModels(filesAt("m/b.crest", "m/b.crest.part2", "A.ONNX", "notes.txt")), [
    "A.ONNX",
    "m/b.crest",
  ]);
  assert.deepEqual(findModels(filesAt("download")), ["download"]);
  assert.deepEqual(findModels(filesAt("model.onnx_data")), []);
});

test("a location means the file in the model's own folder before any other", () => {
  for (const paths of [
    ["m/a.onnx", "m/w", "w"],
    ["w", "m/w", "m/a.onnx"],
  ]) {
    const data = externalDataFor("m/a.onnx", filesAt(...paths));
    assert.equal(data.get("w"), "contents of m/w");
  }
});

test("the guessed sizes fit a decoder and an image, and unnamed axes get their own", () => {
  const inputs = [
    { name: "ids", shape: ["batch_size", "sequence_length"] },
    { name: "mask", shape: ["batch_size", "past_sequence_length + 1"] },
    { name: "key", shape: ["batch_size", 4, "past_sequence_length", 8] },
    { name: "image", shape: ["?", 3, "?", "?"] },
  ];
  const sizes = guessSizes(inputs).set("image[2]", 100);
  assert.deepEqual(
    inputs.map((input) => shapeWith(input, sizes)),
    [
      [1, 32],
      [1, 32],
      [1, 4, 0, 8],
      [1, 3, 100, 224],
    ],
  );
});

test("a model accepts the guessed feed for every dtype and container", async (t) => {
  const floats = tensorType("float32", [3]);
  const types = [
    ...Object.keys(DTYPES).map((dtype) => [dtype, tensorType(dtype, [3])]),
    ["sequence", sequenceType(floats)],
    ["optional", optionalType(floats)],
    ["map", mapType("string", "float32")],
    ["maps", sequenceType(mapType("int64", "float32"))],
  ];
  const model = await loadFor(t, echoModel(types));
  const feeds = Object.fromEntries(
    model.inputs.map((input) => [input.name, makeFeed(input, [3], guessFill(input))]),
  );
  assert.deepEqual({ ...(await model.run(feeds)) }, feeds);
});

test("feeds of every numeric dtype hold the value that was asked for", async () => {
  const { Cast } = await eager();
  for (const dtype of Object.keys(DTYPES).filter((dtype) => dtype !== "string")) {
    const value = /float(16|32|64)/.test(dtype) ? -2.5 : 1;
    const { data } = Cast([makeFeed({ name: "x", dtype }, [5], `${value}`)], { to: DTYPES.float32.number });
    assert.deepEqual([...data], Array(5).fill(value), dtype);
  }
});

test("a feed that cannot be made names its input", () => {
  assert.throws(() => makeFeed({ name: "x", dtype: "uint8" }, [1], "300"), /Input "x".*300/);
  assert.throws(() => makeFeed({ name: "x", dtype: "float32" }, [1], "many"), /Input "x".*not a number/);
  assert.throws(() => makeFeed({ name: "x", dtype: "float32" }, [1e6, 1e6], "0"), /Input "x".*too large/);
});

test("an output under a second name is joined to its producer", async () => {
  const graph = await Graph.open(arithmeticModel());
  graph.addOutput("sum", "total");
  const { nodes, edges } = outlineOf(graph);
  const ends = edges.filter(([, to]) => nodes[to].kind === "output");
  assert.deepEqual(
    ends.map(([from, to]) => `${nodes[from].type} ${nodes[to].name}`),
    ["Add sum", "Mul product", "Add total"],
  );
});

test("the formula of a size is abbreviated to the names in it", () => {
  const shape = ["broadcast(batch, batch)", "min(512, past + tokens)", "2 * rows", 4];
  assert.deepEqual(signatureOf({ shape }).shape, ["f(batch)", "f(past, tokens)", "2 * rows", 4]);
  assert.deepEqual(signatureOf({ shape, isInput: true }).shape, shape);
});

test("in the layout of 1,200 operators no boxes overlap, and every edge goes down", async () => {
  const { nodes, edges } = outlineOf(await Graph.open(deepModel(300)));
  const { boxes, routes, width, height } = layOut(
    dagre,
    nodes.map(() => ({ width: 80, height: 40 })),
    edges,
  );
  for (const [index, { x, y }] of boxes.entries()) {
    assert.ok(x >= 40 && x <= width - 40 && y >= 20 && y <= height - 20);
    assert.ok(
      boxes.slice(0, index).every((other) => Math.abs(other.x - x) >= 80 || Math.abs(other.y - y) >= 40),
    );
  }
  assert.ok(edges.every(([from, to]) => boxes[to].y - boxes[from].y > 40));
  const unrouted = edges.filter((_, index) => !routes[index]);
  assert.deepEqual([...new Set(unrouted.map(([from]) => nodes[from].name))], ["mask"]);
});
