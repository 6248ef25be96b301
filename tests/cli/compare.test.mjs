import assert from "node:assert/strict";
import { test } from "node:test";
import { DTYPES } from "../../tools/conformance/schema.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import {
  echoModel,
  lookupModel,
  modelOf,
  optionalType,
  sequenceType,
  tensorType,
  value,
} from "../js/support/models.mjs";
import { bytesOf, constantModel, identityModel, layersModel, npyFile } from "./support/models.mjs";
import { forEachProgram } from "./support/programs.mjs";

forEachProgram((inFolder) => {
  const withFiles = (t, files) => inFolder(folderWith(t, files));

  async function expectVerdict(t, [a, b], status, row, ...options) {
    const result = await withFiles(t, { a, b }).run("compare", "a", "b", ...options);
    assert.match(result.stdout, row, result.stderr);
    assert.equal(result.status, status);
  }
  const floats = (...lists) => lists.map((values) => constantModel([values.length], values));

  test("the errors are reported, and either tolerance decides the exit code", async (t) => {
    const pair = floats([3, 4], [3, 4.5]);
    await expectVerdict(t, pair, 1, /y +float32 \[2\] +0\.5 +0\.1 +DIFFERS/);
    await expectVerdict(t, pair, 1, /DIFFERS/, "--tolerance", "0.09", "--absolute", "0.4");
    await expectVerdict(t, pair, 0, /0\.5 +0\.1 +ok/, "--tolerance", "0.11");
    await expectVerdict(t, pair, 0, /0\.5 +0\.1 +ok/, "--absolute", "0.5");
    await expectVerdict(t, floats([0], [0]), 0, /0 +0 +ok/);
    await expectVerdict(t, floats([0], [1e-9]), 1, /1e-09 +inf +DIFFERS/);
  });

  test("no tolerance excuses a NaN, a shape, a dtype, an integer or a missing output", async (t) => {
    const differs = (pair, row) => expectVerdict(t, pair, 1, row, "--tolerance", "1e9");
    await differs(floats([1, 2, Infinity], [NaN, Infinity, -Infinity]), /NaN or infinity mismatches: 3/);
    await differs(floats([1], [1, 1]), /B has float32 \[2\]/);
    await differs([constantModel([1], [1]), constantModel([1], [1], "int32")], /B has int32 \[1\]/);
    const large = (offset) => constantModel([1], [-(2n ** 62n) + offset], "int64");
    await differs([large(0n), large(1n)], /\] +1 +\S+ +DIFFERS: unequal elements: 1/);
    await differs(
      [constantModel([1], [1]), echoModel([["z", tensorType("bool", [1])]])],
      /only in A\nz.*only in B/,
    );
    await expectVerdict(t, floats([NaN, 1], [NaN, 1]), 0, /ok \(NaN or infinity in both: 1\)/);
  });

  test("seeded inputs suit token ids and masks, and exist for every type", async (t) => {
    await expectVerdict(t, [lookupModel(), lookupModel()], 0, /index +int64 \[16\] +seeded, 0\.\.2\n/);
    const item = tensorType("string", [2]);
    const model = echoModel([
      ["attention_mask", tensorType("int64", ["batch", "sequence"])],
      ["list", sequenceType(item)],
      ["maybe", optionalType(item)],
      ...Object.keys(DTYPES).map((dtype) => [dtype, tensorType(dtype, [3])]),
    ]);
    await expectVerdict(t, [model, model], 0, /attention_mask +int64 \[1, 16\] +seeded, 1\.\.1\n/);
  });

  test("the seed, the ranges and the sizes can be set", async (t) => {
    const { run, fails } = withFiles(t, {
      a: identityModel("int32"),
      b: constantModel([9], Array(9).fill(0), "int32"),
    });
    const report = async (...options) =>
      (await run("compare", "a", "b", "--shape", "x=9", ...options)).stdout;
    assert.match(await report("--range", "x=-7..-7"), /y +int32 \[9\] +7 +1 /);
    const seeded = (seed) => report("--range", "x=0..99999", "--seed", seed);
    assert.equal(await seeded("1"), await seeded("1"));
    assert.notEqual(await seeded("1"), await seeded("2"));
    await fails(/"x" has no shape.*--shape/, "compare", "a", "b");
    await fails(/no input "z"/, "compare", "a", "b", "--range", "z=0..1");
    await fails(/does not fit int32/, "compare", "a", "b", "--range", "x=0..1e12");
    await fails(/Expected --range/, "compare", "a", "b", "--range", "x=2..1");
    await fails(/--tolerance/, "compare", "a", "b", "--tolerance", "nan");
  });

  test("a size that a file or either model fixes holds for all axes of its name", async (t) => {
    const shift = npyFile("'<f4'", [3, 1], bytesOf(Float32Array.of(1, 2, 3)));
    const { succeeds } = withFiles(t, { a: layersModel(), "s=1.npy": shift });
    assert.match(await succeeds("compare", "a", "a", "--input", "shift=s=1.npy"), /x +float32 \[3, 64\]/);
    await succeeds("convert", "a", "-o", "b.crest", "--shape", "x=5x64");
    assert.match(await succeeds("compare", "a", "b.crest"), /shift +float32 \[5, 1\]/);
  });

  test("a run that fails names the model", async (t) => {
    const { fails } = withFiles(t, { a: lookupModel() });
    await fails(/Cannot run a: .*Gather/, "compare", "a", "a", "--range", "index=5..9");
  });

  /** The file must hold just what the constant model gives. */
  const expectContents = (t, x, dtype, b) =>
    withFiles(t, { a: identityModel(dtype), b, x }).succeeds(
      "compare",
      "a",
      "b",
      "--input",
      "x=x",
      "--tolerance",
      "0",
    );

  test("a .npy file may have any numeric dtype, in either byte order", async (t) => {
    const codes = {
      b1: "bool",
      i1: "int8",
      i2: "int16",
      i4: "int32",
      i8: "int64",
      u1: "uint8",
      u2: "uint16",
    };
    Object.assign(codes, { u4: "uint32", u8: "uint64", f2: "float16", f4: "float32", f8: "float64" });
    for (const [code, dtype] of Object.entries(codes)) {
      const values = [1, 0].map(dtype.endsWith("int64") ? BigInt : Number);
      const bytesFor = (items) => bytesOf(DTYPES[dtype].array.from(items));
      const expected = constantModel([2], values, dtype);
      await expectContents(t, npyFile(`'<${code}'`, [2], bytesFor(values)), dtype, expected);
      await expectContents(
        t,
        npyFile(`'>${code}'`, [2], bytesFor(values.toReversed()).reverse()),
        dtype,
        expected,
      );
    }
  });

  test("a .npy file may have any version, order and rank, and NumPy's default dtypes", async (t) => {
    const rowMajor = constantModel([2, 3, 2], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    const columns = bytesOf(Float64Array.of(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
    for (const version of [1, 2, 3])
      await expectContents(
        t,
        npyFile("'<f8'", [2, 3, 2], columns, { version, isFortran: true }),
        "float32",
        rowMajor,
      );
    const scalar = npyFile("'<i8'", [], bytesOf(BigInt64Array.of(-5n)));
    await expectContents(t, scalar, "int32", constantModel([], [-5], "int32"));
    await expectContents(t, npyFile("'<f4'", [0, 2], Buffer.alloc(0)), "float32", constantModel([0, 2], []));
  });

  test("a .npy file may hold text", async (t) => {
    const initializers = [{ name: "y", dims: [2], dataType: DTYPES.string.number, stringData: ["é🙂", "a"] }];
    const expected = modelOf({ initializers, outputs: [value("y", [2], "string")] });
    await expectContents(
      t,
      npyFile("'<U2'", [2], bytesOf(Uint32Array.of(0xe9, 0x1f642, 97, 0))),
      "string",
      expected,
    );
    await expectContents(t, npyFile("'|S6'", [2], Buffer.from("é🙂a\0\0\0\0\0")), "string", expected);
  });

  test("a .npy file that cannot be used is refused with its cause", async (t) => {
    const eight = Buffer.alloc(8, 1);
    const causes = [
      [/not a \.npy file/, "1,2,3"],
      [/zip archive/, "PK\x03\x04...."],
      [/version 4/, npyFile("'<i4'", [2], eight, { version: 4 })],
      [/truncated/, npyFile("'<i4'", [3], eight)],
      [/malformed/, npyFile("'<i4'", ["two"], eight)],
      [/dtype "<c8"/, npyFile("'<c8'", [1], eight)],
      [/not UTF-8/, npyFile("'|S4'", [1], Buffer.from("café", "latin1"))],
      [/pickled/, npyFile("'|O'", [1], eight)],
      [/structured/, npyFile("[('a', '<i4')]", [2], eight)],
      [/int64 values do not fit the input's int32/, npyFile("'<i8'", [1], eight)],
    ];
    for (const [cause, x] of causes)
      await withFiles(t, { a: identityModel("int32"), x }).fails(
        cause,
        "compare",
        "a",
        "a",
        "--input",
        "x=x",
      );
  });
});
