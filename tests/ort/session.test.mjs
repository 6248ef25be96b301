import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as ours from "firecrest/ort";
import * as theirs from "onnxruntime-web";
import { encode } from "../../tools/conformance/schema.mjs";
import { relativeError } from "../../tools/models/tensors.mjs";
import { failure, folderWith, serverWith } from "../js/support/fixtures.mjs";
import {
  arithmeticModel,
  echoModel,
  externalDataModel,
  lookupModel,
  OFFSETS,
  oneNodeModel,
  sequenceType,
  tensorType,
} from "../js/support/models.mjs";
import {
  feedsOf,
  NUMERIC_TYPES,
  plain,
  plainOutputs,
  refusedByBoth,
  sameOnBoth,
  sessionFor,
} from "./support.mjs";

const MODEL = arithmeticModel();
const SUM = Float32Array.of(4, 6);

test("create takes a path, bytes, a buffer and a part of one", async (t) => {
  const padded = Uint8Array.of(9, 9, 9, ...MODEL, 9);
  const shared = new Uint8Array(new SharedArrayBuffer(MODEL.length));
  shared.set(MODEL);
  const options = { freeDimensionOverrides: { batch: 1 } };
  for (const parameters of [
    [join(folderWith(t, { "model.onnx": MODEL }), "model.onnx"), options],
    [padded.subarray(3, -1), options],
    [Buffer.from(MODEL)],
    [MODEL.buffer, options],
    [shared.buffer],
    [padded.slice(0, -1).buffer, 3],
    [padded.buffer, 3, MODEL.length, options],
  ]) {
    await sameOnBoth(async (ort) => {
      const session = await sessionFor(t, ort, ...parameters);
      return [session.inputMetadata, plainOutputs(await session.run(feedsOf(ort)))];
    });
  }
});

test("create refuses bad arguments as ONNX Runtime does", async () => {
  for (const [parameters, message] of [
    [[], /A model is .* not undefined/],
    [[new Float32Array(1)], /not a Float32Array/],
    [[MODEL, null], /options of create are null/],
    [[MODEL, 0], /options of create are 0/],
    [[MODEL.buffer, -1], /bytes -1 to \d+ are not within/],
    [[MODEL.buffer, 0.5], /not within/],
    [[MODEL.buffer, 1, MODEL.length], /not within/],
    [[MODEL.buffer, 0, "1"], /byteLength is "1"/],
    [[MODEL, { freeDimensionOverrides: { batch: -1 } }], /-1 for "batch"/],
    [[MODEL, { epContextDataRead: { callback() {}, maxDataSize: 1 } }], /EPContext/],
    [[new TextEncoder().encode("<!doctype html>")], /HTML/],
  ])
    await refusedByBoth((ort) => ort.InferenceSession.create(...parameters), message);
});

test("names and metadata are those of ONNX Runtime", async (t) => {
  const model = echoModel([
    ["named", tensorType("int64", ["batch_size", 2])],
    ["scalar", tensorType("bool", [])],
    ["unranked", tensorType("float16")],
    ["list", sequenceType(tensorType("float32"))],
  ]);
  for (const options of [{}, { freeDimensionOverrides: { batch_size: 5, other: 1 } }]) {
    await sameOnBoth(async (ort) => {
      const { inputNames, outputNames, inputMetadata, outputMetadata } = await sessionFor(
        t,
        ort,
        model,
        options,
      );
      return { inputNames, outputNames, inputMetadata, outputMetadata };
    });
  }
});

test("a size with no name is a string like other sizes that vary, where ONNX Runtime has 4294967295", async (t) => {
  const session = await sessionFor(t, ours, echoModel([["x", tensorType("float32", [undefined, 2])]]));
  assert.deepEqual(session.inputMetadata[0].shape, ["?", 2]);
});

test("each type of tensor goes in and comes out as on ONNX Runtime", async (t) => {
  for (const [type, data] of [
    ...NUMERIC_TYPES.map((type) => [type, [1, 2, 3]]),
    ["bool", [true, false, true]],
    ["string", ["", "é", "three"]],
    ["float16", Uint16Array.of(0, 0x3c00, 0xc000)],
  ]) {
    await sameOnBoth(async (ort) => {
      const session = await sessionFor(t, ort, echoModel([["x", tensorType(type, [3])]]));
      return plainOutputs(await session.run({ x: new ort.Tensor(type, data, [3]) }));
    });
  }
});

test("four-bit tensors go in packed, in either array that ONNX Runtime names for them", async (t) => {
  const widen = oneNodeModel(tensorType("int4", [3]), { opType: "Cast", attributes: { to: 6 } });
  const session = await sessionFor(t, ours, widen);
  for (const data of [Uint8Array.of(0xf1, 0x03), Int8Array.of(-15, 3)]) {
    const { y } = await session.run({ x: new ours.Tensor("int4", data, [3]) });
    assert.deepEqual(y.data, Int32Array.of(1, -1, 3));
  }
});

test("fetches choose outputs by a list or an object, and options may take their place", async (t) => {
  for (const rest of [
    [["product"]],
    [["product", "sum"], {}],
    [{ sum: null }, { tag: "a" }],
    [{ tag: "a" }],
    [{}],
  ]) {
    await sameOnBoth(async (ort) =>
      plainOutputs(await (await sessionFor(t, ort, MODEL)).run(feedsOf(ort), ...rest)),
    );
  }
});

test("run refuses bad arguments as ONNX Runtime does, and the session stays usable", async (t) => {
  const sessions = new Map([
    [ours, await sessionFor(t, ours, MODEL)],
    [theirs, await sessionFor(t, theirs, MODEL)],
  ]);
  for (const [parametersOf, message] of [
    [() => [null], /feeds of run .* not null/],
    [({ a }) => [a], /feeds of run/],
    [({ a }) => [{ a }], /input "b" is missing/],
    [({ a, b }) => [{ a, b, c: a }], /no input "c"/],
    [({ a }) => [{ a, b: [3, 4] }], /Input "b" is an Array, not a Tensor/],
    [({ a, b }) => [{ a, b: b.reshape([2, 1]) }], /Input "b" has shape \[2, 1\]/],
    [({ a, b }) => b.dispose() ?? [{ a, b }], /Input "b" has been disposed/],
    [(feeds) => [feeds, []], /name no output/],
    [(feeds) => [feeds, ["total"]], /no output "total"; its outputs are sum, product/],
    [(feeds) => [feeds, [0]], /no output 0/],
    [(feeds) => [feeds, null], /second argument of run is null/],
    [(feeds) => [feeds, feeds.a], /second argument/],
    [(feeds) => [feeds, ["sum"], 1], /options of run are 1/],
    [(feeds) => [feeds, { terminate: true }], /terminate/],
    [
      (feeds) => [feeds, { sum: feeds.a.reshape([2]) }],
      /"sum" is float32 \[1, 2\], but the tensor for it is float32 \[2\]/,
    ],
  ])
    await refusedByBoth((ort) => sessions.get(ort).run(...parametersOf(feedsOf(ort))), message);
  assert.deepEqual((await sessions.get(ours).run(feedsOf(ours))).sum.data, SUM);
});

test("a tensor among the fetches is filled and given back", async (t) => {
  const session = await sessionFor(t, ours, MODEL);
  const memory = new Float32Array(4);
  const sum = new ours.Tensor(memory.subarray(1, 3), [1, 2]);
  const outputs = await session.run(feedsOf(ours), { sum, product: null });
  assert.equal(outputs.sum, sum);
  assert.deepEqual(memory, Float32Array.of(0, 4, 6, 0));
  assert.deepEqual(outputs.product.data, Float32Array.of(3, 8));

  for (const [type, given, blank] of [
    ["string", ["a", "b"], ["", ""]],
    ["float16", Uint16Array.of(0x3c00, 0x4000), new Uint16Array(2)],
  ]) {
    const echo = await sessionFor(t, ours, echoModel([["x", tensorType(type, [2])]]));
    await echo.run({ x: new ours.Tensor(type, given) }, { x: new ours.Tensor(type, blank) });
    assert.deepEqual(blank, given);
  }
});

test("feeds may be of another class, plain objects or pinned", async (t) => {
  const session = await sessionFor(t, ours, MODEL);
  const { a, b } = feedsOf(theirs);
  const pinned = ours.Tensor.fromPinnedBuffer("float32", a.data, a.dims);
  for (const feeds of [
    { a, b },
    { a: pinned, b: { type: b.type, dims: b.dims, data: b.data } },
  ]) {
    const { sum } = await session.run(feeds);
    assert.ok(sum instanceof ours.Tensor);
    assert.deepEqual(sum.data, SUM);
  }
});

test("a session and its feeds work behind the deep proxies of a UI framework", async (t) => {
  const reactive = (value) =>
    /Object|Array\]/.test(Object.prototype.toString.call(value)) && !ArrayBuffer.isView(value)
      ? new Proxy(value, { get: (...access) => reactive(Reflect.get(...access)) })
      : value;
  const session = reactive(await sessionFor(t, ours, MODEL));
  session.config = { device: "wasm" };
  assert.deepEqual((await session.run(reactive(feedsOf(ours)))).sum.data, SUM);
  assert.equal(session.config.device, "wasm");
});

test("an input that is declared a scalar takes shape [1], but not more elements", async (t) => {
  const model = oneNodeModel(tensorType("int64", []), { opType: "Neg" });
  const session = await sessionFor(t, ours, model);
  assert.deepEqual(
    (await session.run({ x: new ours.Tensor("int64", [16000n]) })).y.data,
    BigInt64Array.of(-16000n),
  );
  await assert.rejects(session.run({ x: new ours.Tensor("int64", [1, 2]) }), failure("INVALID_INPUT", "[2]"));
});

test("a graph like the STFT of transformers.js, which none of its functions exposes, agrees with ORT", async (t) => {
  const value = (name, ...type) => ({ name, type: tensorType(...type) });
  const graph = {
    nodes: [{ opType: "STFT", inputs: ["signal", "step", "window", "length"], outputs: ["y"] }],
    inputs: [
      value("signal", "float32", ["b", "s", "c"]),
      value("step", "int64", []),
      value("window", "float32", ["w"]),
      value("length", "int64", []),
    ],
    // Its "c" is 1 in the input and 2 here.
    outputs: [value("y", "float32", ["b", "f", "d", "c"])],
  };
  const model = encode("Model", { irVersion: 7, opsets: [{ version: 17 }], graph });
  const wave = (length) => Float32Array.from({ length }, (_, index) => Math.sin(index * index));
  const resultOn = async (ort) => {
    const { y } = await (await sessionFor(t, ort, model)).run({
      signal: new ort.Tensor(wave(128), [2, 64, 1]),
      step: new ort.Tensor("int64", [8]),
      window: new ort.Tensor(wave(16)),
      length: new ort.Tensor("int64", [16], []),
    });
    return { y: { dtype: y.type, shape: y.dims, data: y.data } };
  };
  assert.ok(relativeError(await resultOn(ours), await resultOn(theirs)) < 1e-5);
});

test("changing an output's dims affects no later run", async (t) => {
  const session = await sessionFor(t, ours, MODEL);
  (await session.run(feedsOf(ours))).sum.dims.push(1);
  assert.deepEqual((await session.run(feedsOf(ours))).sum.dims, [1, 2]);
});

test("concurrent runs each get their own result, from feeds that are reused at once", async (t) => {
  const session = await sessionFor(t, ours, lookupModel());
  const index = new ours.Tensor("int64", [0]);
  const runs = [0n, 1n, 7n, 2n].map((value) => {
    index.data[0] = value;
    return session.run({ index }).then(
      ({ y }) => y.data[0],
      (error) => error.code,
    );
  });
  const released = session.release();
  assert.deepEqual(await Promise.all(runs), [10, 20, "RUN_FAILED", 30]);
  await released;
  await assert.rejects(session.run({ index }), failure("DISPOSED"));
});

test("external data is found by its location, with or without a leading ./", async (t) => {
  const file = join(folderWith(t, { "offsets.bin": OFFSETS }), "offsets.bin");
  for (const [location, entry] of [
    ["w.bin", { path: "w.bin", data: OFFSETS }],
    ["w.bin", { path: "./w.bin", data: OFFSETS.buffer }],
    ["./w.bin", { path: "w.bin", data: new Blob([OFFSETS]) }],
    ["w.bin", { path: "w.bin", data: file }],
  ]) {
    const y = await sameOnBoth(async (ort) => {
      const session = await sessionFor(t, ort, externalDataModel(location), { externalData: [entry] });
      return plain((await session.run({ x: new ort.Tensor("float32", [1, 2, 3]) })).y);
    });
    assert.deepEqual(y.data, Float32Array.of(11, 22, 33));
  }
});

test("external data that is not listed is fetched from beside the model's URL", async (t) => {
  const { url } = await serverWith(t, { "/a/model.onnx": externalDataModel("w.bin"), "/a/w.bin": OFFSETS });
  const session = await sessionFor(t, ours, `${url}/a/model.onnx`);
  const { y } = await session.run({ x: new ours.Tensor("float32", [1, 2, 3]) });
  assert.deepEqual(y.data, Float32Array.of(11, 22, 33));
});

test("an output that no Tensor can hold is refused by name", async (t) => {
  for (const [node, message] of [
    [{ opType: "SequenceConstruct" }, /Output "y" is a sequence/],
    [{ opType: "Cast", attributes: { to: 16 } }, /Output "y" is of type bfloat16/],
  ]) {
    const session = await sessionFor(t, ours, oneNodeModel(tensorType("float32", [1]), node));
    await assert.rejects(session.run({ x: new ours.Tensor("float32", [1]) }), message);
  }
});

test("LoRA adapters are refused, since leaving them out would change results", async (t) => {
  await assert.rejects(ours.LoraAdapter.create(new Uint8Array(1)), /cannot load LoRA/);
  const session = await sessionFor(t, ours, MODEL);
  await assert.rejects(session.run(feedsOf(ours), { activeLoraAdapters: [{}] }), /activeLoraAdapters/);
  assert.deepEqual((await session.run(feedsOf(ours), { activeLoraAdapters: [] })).sum.data, SUM);
});

test("profiling prints the steps of the runs between its start and its end", async (t) => {
  const log = t.mock.method(console, "log", () => {});
  const printed = () =>
    log.mock.calls.map(({ arguments: [text] }) => JSON.parse(text).map(({ args }) => args.op_name));
  const session = await sessionFor(t, ours, lookupModel(), { enableProfiling: true });
  const run = async () =>
    assert.equal((await session.run({ index: new ours.Tensor("int64", [1]) })).y.data[0], 20);
  await run();
  session.endProfiling();
  await run();
  session.endProfiling();
  session.startProfiling();
  await Promise.all([run(), run()]);
  session.endProfiling();
  assert.deepEqual(printed(), [["Gather"], ["Gather", "Gather"]]);
});
