import assert from "node:assert/strict";
import { test } from "node:test";
import { Tensor } from "firecrest/ort";
import { NUMERIC_TYPES, plain, refusedByBoth, sameOnBoth } from "./support.mjs";

const ARRAYS = [
  ...[Float32Array, Float64Array, Int8Array, Int16Array, Int32Array, BigInt64Array],
  ...[Uint8Array, Uint8ClampedArray, Uint16Array, Uint32Array, BigUint64Array],
  ...(globalThis.Float16Array ? [Float16Array] : []),
];

test("each constructor makes the tensor that ONNX Runtime makes", async () => {
  for (const parameters of [
    ...ARRAYS.flatMap((array) => [[new array(6)], [new array(6), [2, 3]]]),
    ...NUMERIC_TYPES.map((type) => [type, [1, 2, 300, -4], [2, 2]]),
    ["int64", [16000n]],
    ["bool", [true, false]],
    ["bool", Uint8Array.of(1), []],
    ["uint8", Uint8ClampedArray.of(1, 2)],
    ["uint8", Buffer.from([1, 2])],
    ["float16", Uint16Array.of(0, 0x3c00, 0x4000).subarray(1)],
    ["int4", Uint8Array.of(0x21, 0x03), [3]],
    ["uint4", Uint8Array.of(0x21), [2]],
    ["string", ["a", "b"], [2, 1]],
    ["float32", [], [0, 3]],
    [["a", "b"]],
    [[true, false]],
    ...(globalThis.Float16Array ? [["float16", [1, 0.5]]] : []),
  ])
    await sameOnBoth((ort) => plain(new ort.Tensor(...parameters)));
});

test("bad parameters throw the kind of error that ONNX Runtime throws, and name the cause", async () => {
  for (const [parameters, message] of [
    [["float", [1]], /"float" is not a type/],
    [["constructor", [1]], /"constructor" is not a type/],
    [["float32", new Int32Array(1)], /needs Float32Array as its data, not an Int32Array/],
    [["int8", new Uint8ClampedArray(1)], /needs Int8Array/],
    [["int4", [1, 2]], /needs Uint8Array/],
    [["string", new Uint8Array(1)], /array of strings/],
    [[[]], /cannot be told from an Array/],
    [[[1, 2]], /cannot be told/],
    [["float32", [1], 1], /dims are 1, not an array/],
    [["float32", [1], [0.5]], /dims\[0\] is 0.5/],
    [["float32", [1], [1, -1]], /dims\[1\] is -1/],
    [["float32", [1, 2], [3]], /length 2, but float32 \[3\] needs 3/],
    [[{ location: "disk", type: "float32", dims: [1] }], /location "disk"/],
    ...(globalThis.Float16Array ? [] : [[["float16", [1]], /needs Uint16Array/]]),
  ])
    await refusedByBoth((ort) => new ort.Tensor(...parameters), message);
});

test("a typed array is shared, by a reshaped and a pinned tensor too", async () => {
  const data = new Float32Array(6);
  for (const make of [
    (ort) => new ort.Tensor(data).reshape([3, 2]),
    (ort) => ort.Tensor.fromPinnedBuffer("float32", data),
    (ort) => ort.Tensor.fromPinnedBuffer("float32", data, [2, 3]).reshape([1, 6]),
  ]) {
    await sameOnBoth(async (ort) => [plain(make(ort)), (await make(ort).getData()) === data]);
    assert.equal(make({ Tensor }).data, data);
  }
  await refusedByBoth((ort) => new ort.Tensor(data).reshape([4]), /length 6, but float32 \[4\]/);
});

test("libraries can write dims and cpuData, and read them from a clone", async () => {
  const seen = await sameOnBoth((ort) => {
    const tensor = new ort.Tensor("float32", [1, 2]);
    Object.assign(tensor, { dims: [2, 1], cpuData: Float32Array.of(3, 4) });
    return [plain(tensor), { ...structuredClone(tensor) }];
  });
  assert.deepEqual(seen[0].data, Float32Array.of(3, 4));
});

test("a disposed tensor keeps its shape and refuses its data", async () => {
  const disposed = (ort) => {
    const tensor = new ort.Tensor("float32", [1]);
    tensor.dispose();
    tensor.dispose();
    return tensor;
  };
  await sameOnBoth((ort) => [disposed(ort).location, disposed(ort).dims]);
  for (const use of [(t) => t.data, (t) => t.getData(), (t) => t.reshape([]), (t) => t.gpuBuffer])
    await refusedByBoth((ort) => use(disposed(ort)), /disposed/);
});

for (const [factory, member] of [
  ["fromGpuBuffer", "gpuBuffer"],
  ["fromMLTensor", "mlTensor"],
  ["fromTexture", "texture"],
]) {
  const handle = { name: "handle" };
  const make = (ort, callbacks) =>
    ort.Tensor[factory](handle, { dims: [4], width: 1, height: 1, ...callbacks });

  test(`a tensor ${factory} is downloaded once and disposed once`, async () => {
    for (const releaseData of [false, true]) {
      const log = await sameOnBoth(async (ort) => {
        const log = [];
        const download = async () => log.push("download") && Float32Array.of(1, 2, 3, 4);
        const tensor = make(ort, { download, dispose: () => log.push("dispose") });
        log.push(tensor.location, tensor.dims, tensor[member]);
        log.push(await tensor.getData(releaseData), await tensor.getData(), plain(tensor));
        tensor.dispose();
        return log;
      });
      assert.deepEqual(
        log.filter((entry) => entry === "download" || entry === "dispose"),
        ["download", "dispose"],
      );
    }
  });

  test(`a tensor ${factory} refuses what needs its data or its ownership`, async () => {
    await sameOnBoth((ort) => make(ort).reshape([2, 2])[member]);
    await refusedByBoth((ort) => make(ort).data, /await getData/);
    await refusedByBoth((ort) => make(ort).getData(), /without a `download`/);
    await refusedByBoth((ort) => make(ort, { dispose() {} }).reshape([2, 2]), /owns memory/);
    await refusedByBoth((ort) => new ort.Tensor([true])[member], /location is "cpu"/);
    await refusedByBoth((ort) => {
      const tensor = make(ort, { download: () => new Promise(() => {}) });
      tensor.getData();
      tensor.dispose();
    }, /while getData/);
  });
}

test("concurrent downloads are one, and a failed one can be tried again", async () => {
  let downloads = 0;
  const download = async () => (++downloads === 1 ? assert.fail("lost") : Float32Array.of(7));
  const tensor = Tensor.fromGpuBuffer({}, { dims: [1], download });
  await assert.rejects(tensor.getData(), /lost/);
  const [first, second] = await Promise.all([tensor.getData(), tensor.getData()]);
  assert.equal(first, second);
  assert.equal(downloads, 2);
});
