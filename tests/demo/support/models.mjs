// Models for the demo's tests, built in code.
import { DTYPES, encode } from "../../../tools/conformance/schema.mjs";
import { tensorType } from "../../js/support/models.mjs";

const modelOf = (graph) => encode("Model", { irVersion: 10, opsets: [{ version: 21 }], graph });

function weight(name, dims, values) {
  const rawData = new Uint8Array(Float32Array.from(values).buffer);
  return { name, dims, dataType: DTYPES.float32.number, rawData };
}

/** The words of a row mean the same to the tiny encoder. */
const TOPICS = [
  ["cat", "kitten", "pet"],
  ["router", "internet", "connection"],
  ["rain", "storm", "weather"],
];

/** The files of a hub repository with MiniLM's signature. A word's vector is the axis of its topic. */
export function tinyEncoderFiles() {
  const special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"];
  const words = [...special, ...TOPICS.flat()];
  const table = words.flatMap((word) => TOPICS.map((topic) => Number(topic.includes(word))));
  const model = modelOf({
    inputs: ["input_ids", "attention_mask", "token_type_ids"].map((name) => ({
      name,
      type: tensorType("int64", ["batch_size", "sequence_length"]),
    })),
    initializers: [weight("table", [words.length, TOPICS.length], table)],
    nodes: [{ opType: "Gather", inputs: ["table", "input_ids"], outputs: ["last_hidden_state"] }],
    outputs: [{ name: "last_hidden_state" }],
  });
  const tokenizer = {
    added_tokens: special.map((content, id) => ({ id, content, special: true })),
    normalizer: { type: "BertNormalizer", lowercase: true },
    pre_tokenizer: { type: "BertPreTokenizer" },
    post_processor: { type: "BertProcessing", cls: ["[CLS]", 2], sep: ["[SEP]", 3] },
    decoder: { type: "WordPiece", prefix: "##" },
    model: {
      type: "WordPiece",
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      vocab: Object.fromEntries(words.map((word, id) => [word, id])),
    },
  };
  return {
    "onnx/model_quantized.onnx": model,
    "tokenizer.json": JSON.stringify(tokenizer),
    "tokenizer_config.json": "{}",
  };
}

/** Residual blocks of four operators, which all read one mask, as a transformer's layers do. */
export function deepModel(blocks) {
  const nodes = Array.from({ length: blocks }, (_, block) => {
    const node = (opType, inputs, output) => ({
      opType,
      inputs,
      outputs: [output],
      name: `block${block}/${opType}`,
    });
    return [
      node("MatMul", [`x${block}`, "weights"], `product${block}`),
      node("Tanh", [`product${block}`], `active${block}`),
      node("Mul", [`active${block}`, "mask"], `masked${block}`),
      node("Add", [`masked${block}`, `x${block}`], `x${block + 1}`),
    ];
  });
  return modelOf({
    inputs: ["x0", "mask"].map((name) => ({ name, type: tensorType("float32", ["rows", 2]) })),
    initializers: [weight("weights", [2, 2], [0, 1, 1, 0])],
    nodes: nodes.flat(),
    outputs: [{ name: `x${blocks}` }],
  });
}

/** Its input, output, size and only operator all have this name, or one that ends in it. */
export function modelNamed(name) {
  return modelOf({
    inputs: [{ name, type: tensorType("float32", [name]) }],
    nodes: [{ opType: "Tanh", name, inputs: [name], outputs: [`out${name}`] }],
    outputs: [{ name: `out${name}` }],
  });
}
