import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { folderWith } from "../js/support/fixtures.mjs";
import { hubCache } from "../js/support/folders.mjs";
import {
  binarizerModel,
  constant,
  echoModel,
  externalDataModel,
  mapType,
  modelOf,
  node,
  OFFSETS,
  oneNodeModel,
  optionalType,
  sequenceType,
  tensorType,
  value,
} from "../js/support/models.mjs";
import { bytesOf, identityModel, layersModel, npyFile } from "./support/models.mjs";
import { COMMANDS, contentsOf, programIn } from "./support/programs.mjs";

const npxWith = (t, files) => programIn(COMMANDS.npx, folderWith(t, files));

/** Checks the framing that NumPy asks for. */
function readNpy(...path) {
  const file = readFileSync(join(...path));
  assert.equal(file.toString("latin1", 0, 8), "\x93NUMPY\x01\x00");
  const start = 10 + file.readUInt16LE(8);
  assert.equal(start % 64, 0);
  const header = /^\{'descr': '(.+)', 'fortran_order': False, 'shape': (\(.*\)), \} *\n$/;
  const [, descr, shape] = file.toString("latin1", 10, start).match(header);
  return { descr, shape, bytes: file.subarray(start) };
}

/** Each output is its own position. */
function modelWithOutputs(names) {
  return modelOf({
    initializers: names.map((name, index) => constant(name, [], [index], "uint8")),
    outputs: names.map((name) => value(name, [], "uint8")),
  });
}

describe("run", () => {
  test("a big-endian file in Fortran order goes in, and a plain one comes out", async (t) => {
    const columns = bytesOf(Float64Array.of(1, 4, 2, 5, 3, 6.5)).swap64();
    const { succeeds, folder } = npxWith(t, {
      "m.onnx": identityModel("float32"),
      "x.npy": npyFile("'>f8'", [2, 3], columns, { isFortran: true }),
    });
    const report = await succeeds("run", "m.onnx", "--input", "x=x.npy", "-o", "new/out");
    assert.match(report, /^y +float32 \[2, 3\] +saved as new\/out\/y\.npy\n +\[1, 2, 3, 4, 5, 6\.5\]$/m);
    const bytes = bytesOf(Float32Array.of(1, 2, 3, 4, 5, 6.5));
    assert.deepEqual(readNpy(folder, "new/out/y.npy"), { descr: "<f4", shape: "(2, 3)", bytes });
  });

  test("each dtype is shown exactly and saved, widened where NumPy lacks it", async (t) => {
    const text = bytesOf(Uint32Array.of(0x1f426, 0x1b, 0x22, 0));
    const cases = [
      ["int64", "<i8", BigInt64Array.of(2n ** 62n + 1n, -1n), "[4611686018427387905, -1]"],
      ["int8", "|i1", Int8Array.of(-3, 4), "[-3, 4]"],
      ["uint16", "<u2", Uint16Array.of(65535, 0), "[65535, 0]"],
      ["bool", "|b1", Uint8Array.of(1, 0), "[true, false]"],
      ["float16", "<f2", Uint16Array.of(0x3c00, 0xb800), "[1, -0.5]"],
      ["bfloat16", "<f4", Float32Array.of(1.5, -256), "[1.5, -256]"],
      ["float8e5m2", "<f4", Float32Array.of(0.25, 6), "[0.25, 6]"],
      ["int4", "|i1", Int8Array.of(-8, 7), "[-8, 7]"],
      ["string", "<U2", text, String.raw`["🐦\u001b", "\""]`],
    ].map(([dtype, descr, array, shown]) => ({ dtype, descr, shown, bytes: Buffer.from(array.buffer) }));
    const { succeeds, folder } = npxWith(t, {
      "m.onnx": modelOf({
        nodes: cases.map(({ dtype }) => node("Identity", [dtype], `${dtype}_out`)),
        inputs: cases.map(({ dtype }) => value(dtype, [2], dtype)),
        outputs: cases.map(({ dtype }) => value(`${dtype}_out`, [2], dtype)),
      }),
      ...Object.fromEntries(
        cases.map(({ dtype, descr, bytes }) => [dtype, npyFile(`'${descr}'`, [2], bytes)]),
      ),
    });
    const inputs = cases.flatMap(({ dtype }) => ["--input", `${dtype}=${dtype}`]);
    const report = await succeeds("run", "m.onnx", "-o", "out", ...inputs);
    for (const { dtype, descr, bytes, shown } of cases) {
      assert.ok(report.includes(`${dtype}_out.npy\n  ${shown}\n`), report);
      assert.deepEqual(readNpy(folder, `out/${dtype}_out.npy`), { descr, shape: "(2,)", bytes });
    }
  });

  test("a long output is summed up without what is not finite, and an empty one is saved too", async (t) => {
    const values = Float32Array.of(Number.NaN, 1, 2, 3, -4, 5, 6, 7, 8, 9, 18, Number.POSITIVE_INFINITY);
    const { succeeds, folder } = npxWith(t, {
      "m.onnx": identityModel("float32"),
      "x.npy": npyFile("'<f4'", [12], bytesOf(values)),
    });
    const report = await succeeds("run", "m.onnx", "--input", "x=x.npy");
    assert.match(report, /8, 9, \.\.\.\]\n +min -4 at 4, max 18 at 10, mean 5\.5, 2 NaN or infinite\n$/);
    assert.equal(await succeeds("run", "m.onnx", "--shape", "x=0x2", "-o", ".", "--quiet"), "");
    assert.deepEqual(readNpy(folder, "y.npy"), { descr: "<f4", shape: "(0, 2)", bytes: Buffer.alloc(0) });
  });

  test("the same flags and seed give the inputs that compare draws", async (t) => {
    const { succeeds, run, folder } = npxWith(t, { "m.onnx": identityModel("float32") });
    const flags = ["--shape", "x=3x5", "--range", "x=2..9", "--seed"];
    await succeeds("run", "m.onnx", "-o", ".", ...flags, "7");
    const drawn = new Float32Array(Uint8Array.from(readNpy(folder, "y.npy").bytes).buffer);
    const recorded = modelOf({ initializers: [constant("y", [3, 5], drawn)], outputs: [value("y", [3, 5])] });
    const path = join(folderWith(t, { "r.onnx": recorded }), "r.onnx");
    await succeeds("compare", "m.onnx", path, "--tolerance", "0", ...flags, "7");
    assert.equal((await run("compare", "m.onnx", path, ...flags, "8")).status, 1);
  });

  test("no output's name leaves the folder, takes another's file or steers the terminal", async (t) => {
    const files = {
      "../up": "_._up.npy",
      "/a/b": "_a_b-2.npy",
      _a_b: "_a_b.npy",
      "C:\\x": "C__x.npy",
      Y: "Y.npy",
      y: "y-2.npy",
      nul: "_nul.npy",
      "-rf": "_rf.npy",
      "\x1b[2J\n": "__2J_.npy",
      ["n".repeat(300)]: `${"n".repeat(120)}.npy`,
      ["__proto__"]: "__proto__.npy",
    };
    const { succeeds, folder } = npxWith(t, { "m.onnx": modelWithOutputs(Object.keys(files)), kept: "kept" });
    await succeeds("run", "m.onnx", "-o", "out");
    symlinkSync("../kept", join(folder, "out/link.npy"));
    const linked = join(folderWith(t, { "l.onnx": modelWithOutputs(["link"]) }), "l.onnx");
    await succeeds("run", linked, "-o", "out");
    assert.equal(readFileSync(join(folder, "kept"), "utf8"), "kept");

    const report = await succeeds("run", "m.onnx", "-o", "out");
    assert.ok(report.includes("\\u001b[2J\\u000a") && !report.includes("\x1b"), report);
    assert.deepEqual(readdirSync(folder).sort(), ["kept", "m.onnx", "out"]);
    for (const [index, file] of Object.values(files).entries())
      assert.deepEqual(readNpy(folder, "out", file), { descr: "|u1", shape: "()", bytes: Buffer.of(index) });
  });

  test("sequences and maps come apart into tensors", async (t) => {
    const floats = tensorType("float32", [1, 2]);
    const { succeeds, folder } = npxWith(t, {
      "m.onnx": echoModel([
        ["list", sequenceType(floats)],
        ["maybe", optionalType(floats)],
      ]),
      "zip.onnx": oneNodeModel(floats, {
        opType: "ZipMap",
        domain: "ai.onnx.ml",
        attributes: { classlabels_strings: ["cat", "dog"] },
      }),
    });
    await succeeds("run", "m.onnx", "-o", "a");
    assert.deepEqual(Object.keys(contentsOf(join(folder, "a"))), ["list_0.npy", "list_1.npy", "maybe.npy"]);
    const report = await succeeds("run", "zip.onnx", "--range", "x=0.5", "-o", "b");
    assert.match(report, /^y\[0\]\.keys +string \[2\] +saved as b\/y_0\.keys\.npy\n +\["cat", "dog"\]$/m);
    assert.deepEqual(readNpy(folder, "b/y_0.values.npy").bytes, bytesOf(Float32Array.of(0.5, 0.5)));
  });

  test("it takes .crest files, external data, rare operators, and paths that look like URLs", async (t) => {
    const { succeeds } = npxWith(t, {
      "m.onnx": externalDataModel("offsets.bin"),
      "offsets.bin": OFFSETS,
      "data:rare#1.onnx": binarizerModel(),
    });
    await succeeds("convert", "m.onnx", "-o", "m.crest");
    for (const model of ["m.onnx", "m.crest"])
      assert.match(await succeeds("run", model, "--range", "x=1"), /\[11, 21, 31\]/);
    assert.match(await succeeds("run", "data:rare#1.onnx", "--range", "x=100"), /\[1, 1\]/);
  });

  test("it follows a hub's links, and takes no data from outside the model's folder", async (t) => {
    const { succeeds, fails } = npxWith(t, {});
    const { hub, stray } = hubCache(t);
    assert.match(await succeeds("run", hub, "--range", "x=1"), /\[11, 21, 31\]/);
    await fails(/outside the model's folder/, "run", stray);
  });

  test("inputs that do not fit each other are listed in plain sentences", async (t) => {
    const model = modelOf({
      nodes: [node("Add", ["a", "b"], "y")],
      inputs: [value("a", ["n"]), value("b", ["m"])],
      outputs: [value("y", ["k"])],
    });
    const { fails } = npxWith(t, { "m.onnx": model });
    const sentences = /\. "a" has shape \[2\]; [^\\]+\. "b" has shape \[3\]/;
    await fails(sentences, "run", "m.onnx", "--dim", "n=2", "--dim", "m=3");
  });

  test("a failure names its cause and writes nothing", async (t) => {
    const { fails, folder } = npxWith(t, {
      "m.onnx": layersModel(),
      "same.onnx": identityModel("float32"),
      "map.onnx": echoModel([["x", mapType("string", "float32")]]),
      "y.npy": npyFile("'<f4'", [2], bytesOf(Float32Array.of(1, 2))),
    });
    await fails(/Cannot read none\.onnx/, "run", "none.onnx");
    await fails(
      /Cannot run m\.onnx: Input "x" has shape \[2\]/,
      "run",
      "m.onnx",
      "--input",
      "x=y.npy",
      "-o",
      "out",
    );
    assert.ok(!existsSync(join(folder, "out")));
    await fails(/no input "z"/, "run", "m.onnx", "--input", "z=y.npy");
    await fails(/"x" is a map/, "run", "map.onnx");
    await fails(/y\.npy: It is not a folder/, "run", "m.onnx", "-o", "y.npy");
    await fails(/same file as the input y\.npy/, "run", "same.onnx", "--input", "x=y.npy", "-o", ".");
    await fails(/--threads/, "run", "m.onnx", "--threads", "0");
    await fails(/--backend/, "run", "m.onnx", "--backend", "cuda");
  });
});

describe("bench", () => {
  test("its JSON tells what ran, and orders the statistics", async (t) => {
    const { succeeds } = npxWith(t, { "m.onnx": layersModel() });
    const bench = async (...flags) => JSON.parse(await succeeds("bench", "m.onnx", "--json", ...flags));
    const tuned = await bench("--runs", "7", "--threads", "2", "--simd", "baseline", "--dim", "batch=3");
    const { backend, simd, threads, runs, profile, inputs } = tuned;
    assert.deepEqual([backend, simd, threads, runs, profile], ["cpu", "baseline", 2, 7, null]);
    assert.deepEqual(inputs[0], { name: "x", dtype: "float32", shape: [3, 64], values: "seeded, -1..1" });
    const { min, median, mean, p90, max } = tuned.runMilliseconds;
    assert.ok(min > 0 && min <= median && median <= p90 && p90 <= max && min <= mean && mean <= max);
    assert.ok(tuned.loadMilliseconds > 0 && tuned.firstRunMilliseconds > 0);

    const plain = await bench("--seconds", "0", "--backend", "reference", "--profile");
    assert.deepEqual([plain.backend, plain.runs], ["reference", 5]);
    const products = plain.profile.filter((step) => step.operator === "MatMul");
    assert.deepEqual(
      products.map((step) => step.name),
      ["product_node", "unshifted_node"],
    );
  });

  test("the profile sums each operator's steps, and spells out control characters", async (t) => {
    const model = modelOf({
      nodes: [node("Softmax", ["x"], "a", "\x1b[2J\x9b"), node("Softmax", ["a"], "y")],
      inputs: [value("x", [4])],
      outputs: [value("y", [4])],
    });
    const { succeeds } = npxWith(t, { "m.onnx": model });
    const args = ["bench", "m.onnx", "--runs", "1", "--warmup", "0", "--profile", "--no-optimize"];
    const report = await succeeds(...args);
    assert.match(report, /^Load +\S+ ms\nFirst run +\S+ ms\nTimed runs +1\nEach +median /m);
    assert.match(report, /^Softmax +cpu +2 +\S+ ms/m);
    for (const text of [report, await succeeds(...args, "--json")]) assert.match(text, /\\u001b\[2J\\u009b/);
  });

  test("counts that make no sense are refused", async (t) => {
    const { fails } = npxWith(t, { "m.onnx": layersModel() });
    await fails(/--runs: It must be 1 or more/, "bench", "m.onnx", "--runs", "0");
    await fails(/--seconds/, "bench", "m.onnx", "--seconds", "nan");
    await fails(/excludes/, "bench", "m.onnx", "--seconds", "1", "--runs", "2");
  });

  test("a signal ends it", async (t) => {
    const [file, program] = COMMANDS.npx;
    const args = [program, "bench", "m.onnx", "--runs", "2000000000", "--threads", "2", "--progress"];
    const child = spawn(file, args, {
      cwd: folderWith(t, { "m.onnx": layersModel() }),
      timeout: 120_000,
      killSignal: "SIGKILL",
    });
    child.stderr.on("data", (text) => String(text).includes("Timing") && child.kill("SIGINT"));
    assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
  });
});

test("both commands are in the help of npx firecrest", async (t) => {
  assert.match(await npxWith(t, {}).succeeds("--help"), /^ +run +Run a model.*\n +bench +Time a model/m);
});

test("the native program points to npx firecrest for both, whatever their arguments", async (t) => {
  const { fails, succeeds } = programIn(COMMANDS.native, folderWith(t, {}));
  assert.match(await succeeds("--help"), /^ +bench +Only in `npx firecrest`/m);
  await fails(/Use `npx firecrest run`/, "run");
  await fails(/Use `npx firecrest bench`/, "bench", "m.onnx", "--runs", "0");
});
