// Models for the demo's tests, built in code.
import { constant, modelOf, node, value } from "../../js/support/models.mjs";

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
    inputs: ["input_ids", "attention_mask", "token_type_ids"].map((name) =>
      value(name, ["batch_size", "sequence_length"], "int64"),
    ),
    initializers: [constant("table", [words.length, TOPICS.length], table)],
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
    const step = (opType, inputs, output) => node(opType, inputs, output, `block${block}/${opType}`);
    return [
      step("MatMul", [`x${block}`, "weights"], `product${block}`),
      step("Tanh", [`product${block}`], `active${block}`),
      step("Mul", [`active${block}`, "mask"], `masked${block}`),
      step("Add", [`masked${block}`, `x${block}`], `x${block + 1}`),
    ];
  });
  return modelOf({
    inputs: ["x0", "mask"].map((name) => value(name, ["rows", 2])),
    initializers: [constant("weights", [2, 2], [0, 1, 1, 0])],
    nodes: nodes.flat(),
    outputs: [{ name: `x${blocks}` }],
  });
}

/** Its input, output, size and only operator all have this name, or one that ends in it. */
export function modelNamed(name) {
  return modelOf({
    inputs: [value(name, [name])],
    nodes: [{ opType: "Tanh", name, inputs: [name], outputs: [`out${name}`] }],
    outputs: [{ name: `out${name}` }],
  });
}
