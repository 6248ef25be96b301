// Models and sound for the apps in ../ort_apps, laid out as transformers.js expects local files.
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DTYPES, encode } from "../../../tools/conformance/schema.mjs";
import { readTensors } from "../../../tools/models/tensors.mjs";
import { CATALOG, ensureModel } from "../../../tools/models/zoo.mjs";
import { ensurePython, installOnce, runToStderr } from "../../../tools/setup/index.mjs";
import { tensorType } from "../../js/support/models.mjs";

const TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json"];

/** The files beside a zoo model's weights in its repository on the hub. */
function ensureHubFiles(name) {
  const { source } = CATALOG[name];
  return installOnce(`hub-files/${source}`, async (folder) => {
    const hf = join(dirname(await ensurePython("tools/models/requirements-light.txt")), "hf");
    // One at a time, as several would need the repository's listing, which a mirror may lack.
    for (const file of ["config.json", ...TOKENIZER_FILES])
      await runToStderr(hf, ["download", source, file, "--local-dir", folder, "--quiet"]);
  });
}

/** Adds a model of the zoo to a folder of models. */
export async function addZooModel(models, name) {
  const { folder } = await ensureModel(name);
  const hubFiles = await ensureHubFiles(name);
  for (const file of ["config.json", ...TOKENIZER_FILES])
    cpSync(join(hubFiles, file), join(models, name, file));
  for (const file of readdirSync(folder).filter((file) => file.startsWith("model.onnx")))
    cpSync(join(folder, file), join(models, name, "onnx", file));
}

const [VOCABULARY, WIDTH, POSITIONS] = [30522, 16, 64];

/**
 * Adds "tiny-decoder": one head of attention with a cache, seeded weights and MiniLM's words. It says nonsense,
 * but each word depends on all before it. A trained decoder would have to be exported with PyTorch.
 */
export async function addTinyDecoder(models) {
  const folder = join(models, "tiny-decoder");
  mkdirSync(join(folder, "onnx"), { recursive: true });
  for (const file of TOKENIZER_FILES) cpSync(join(await ensureHubFiles("minilm"), file), join(folder, file));
  const config = { model_type: "gpt2", n_layer: 1, n_head: 1, n_embd: WIDTH, vocab_size: VOCABULARY };
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  writeFileSync(join(folder, "onnx/model.onnx"), tinyDecoder());
}

function tinyDecoder() {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed / 0x40000000 - 1;
  };
  const constant = (name, dtype, dims, data) => ({
    name,
    dims,
    dataType: DTYPES[dtype].number,
    rawData: new Uint8Array(data.buffer),
  });
  const weight = (name, rows, columns) =>
    constant(name, "float32", [rows, columns], Float32Array.from({ length: rows * columns }, random));
  const node = (opType, inputs, output, attributes) => ({ opType, inputs, outputs: [output], attributes });
  const integer = (name, value) => [{ name, integer: value, type: 2 }];
  const values = (dtype, shape, ...names) => names.map((name) => ({ name, type: tensorType(dtype, shape) }));

  const nodes = [
    node("Gather", ["words", "input_ids"], "word"),
    node("Gather", ["places", "position_ids"], "place"),
    node("Add", ["word", "place"], "embedded"),
    node("Unsqueeze", ["embedded", "head_axis"], "x"),
    ...["query", "key", "value"].map((name) => node("MatMul", ["x", `to_${name}`], name)),
    ...["key", "value"].map((name) =>
      node("Concat", [`past_key_values.0.${name}`, name], `present.0.${name}`, integer("axis", 2)),
    ),
    // Only the last token's logits are read, and it may see all others, so there is no mask.
    node("Transpose", ["present.0.key"], "keys", [{ name: "perm", integers: [0, 1, 3, 2], type: 7 }]),
    node("MatMul", ["query", "keys"], "scores"),
    node("Softmax", ["scores"], "attention"),
    node("MatMul", ["attention", "present.0.value"], "mixed"),
    node("Add", ["mixed", "x"], "sum"),
    node("Squeeze", ["sum", "head_axis"], "hidden"),
    node("MatMul", ["hidden", "to_logits"], "logits"),
  ];
  const graph = {
    name: "tiny-decoder",
    nodes,
    initializers: [
      weight("words", VOCABULARY, WIDTH),
      weight("places", POSITIONS, WIDTH),
      ...["query", "key", "value"].map((name) => weight(`to_${name}`, WIDTH, WIDTH)),
      weight("to_logits", WIDTH, VOCABULARY),
      constant("head_axis", "int64", [1], BigInt64Array.of(1n)),
    ],
    inputs: [
      ...values("int64", ["batch_size", "sequence_length"], "input_ids", "position_ids"),
      ...values("int64", ["batch_size", "total_length"], "attention_mask"),
      ...values(
        "float32",
        ["batch_size", 1, "past_length", WIDTH],
        "past_key_values.0.key",
        "past_key_values.0.value",
      ),
    ],
    outputs: [
      ...values("float32", ["batch_size", "sequence_length", VOCABULARY], "logits"),
      ...values("float32", ["batch_size", 1, "total_length", WIDTH], "present.0.key", "present.0.value"),
    ],
  };
  return encode("Model", { irVersion: 10, opsets: [{ version: 21 }], graph });
}

/** A sentence at 16 kHz, two seconds of silence, and the sentence again. It is what the zoo's Silero hears. */
export async function recordedSpeech() {
  const { folder, cases } = await ensureModel("silero");
  const frames = await Promise.all(cases[0].steps.map(({ inputs }) => readTensors(folder, inputs)));
  // Each frame starts with the end of the one before.
  const sentence = frames.flatMap(({ input }) => [...input.data.subarray(-512)]);
  return [...sentence, ...Array(32000).fill(0), ...sentence];
}
