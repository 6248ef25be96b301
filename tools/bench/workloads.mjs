// What the benchmark runs.
import { decodingStep, repeatedAlong } from "./feeds.mjs";

/** @import { FeedMaker } from "./feeds.mjs" */

/**
 * @typedef {object} Workload
 * @property {string} title
 * @property {string} [file] A model in the repository. Without it, the workload's name is one of the zoo's.
 * @property {FeedMaker} [feeds] By default, the inputs of the zoo's first case.
 * @property {boolean} [headline] By default it gets more rounds, every host, and two threads as well as one.
 * @property {boolean} [onGpu] Both engines run it on WebGPU. ORT Web leaves 8-bit arithmetic to the CPU.
 * @property {boolean} [decodes] It takes one token and a cache, so memory bandwidth limits it.
 * @property {import("./engines.mjs").EngineName[]} [extraEngines] Beyond those that run everything.
 */

/** @type {Record<string, Workload>} */
export const WORKLOADS = {
  resnet50: { title: "ResNet-50", onGpu: true, headline: true, extraEngines: ["litert"] },
  minilm: { title: "MiniLM, 128 tokens", onGpu: true, headline: true },
  "minilm-int8": { title: "MiniLM, dynamic int8" },
  "minilm-fused": { title: "MiniLM, fused operators" },
  resnet18: { title: "ResNet-18", onGpu: true },
  "resnet18-qdq": { title: "ResNet-18, int8 QDQ" },
  "resnet18-qoperator": { title: "ResNet-18, int8 QOperator" },
  "resnet50-dynamo": { title: "ResNet-50, external data" },
  mobilenet: { title: "MobileNetV3-Small", onGpu: true },
  vit: { title: "ViT-Base", onGpu: true },
  detr: { title: "DETR, 320x480", onGpu: true },
  distilbert: { title: "DistilBERT, 64 tokens", onGpu: true },
  "whisper-encoder": { title: "Whisper-tiny encoder", onGpu: true },
  piper: { title: "Piper, 77 phonemes" },
  silero: { title: "Silero, one frame" },
  "whisper-decoder": { title: "Whisper-tiny decoder, one step", feeds: decodingStep(16), decodes: true },
  smollm2: {
    title: "SmolLM2-135M, position 128",
    feeds: decodingStep(128),
    decodes: true,
    extraEngines: ["stateful"],
  },
  "smollm2-4bit": {
    title: "SmolLM2-135M, 4-bit, position 128",
    onGpu: true,
    feeds: decodingStep(128),
    decodes: true,
    extraEngines: ["stateful"],
  },
  digits: {
    title: "The demo's digit model",
    file: "demo/digits.onnx",
    feeds: async () => {
      const verticalStroke = Float32Array.from({ length: 28 * 28 }, (_, pixel) => Number(pixel % 28 === 14));
      return { image: { dtype: "float32", shape: [1, 1, 28, 28], data: verticalStroke } };
    },
  },
};

/**
 * @typedef {object} Growth A workload at two sizes.
 * @property {string} model A key of WORKLOADS.
 * @property {string} title
 * @property {string} axis What grows.
 * @property {[number, number]} sizes
 * @property {(size: number) => FeedMaker} feeds
 */

/** @type {Growth[]} */
export const GROWTHS = [
  { model: "resnet18", title: "ResNet-18", axis: "batch", sizes: [1, 10], feeds: (n) => repeatedAlong(0, n) },
  { model: "minilm", title: "MiniLM", axis: "batch", sizes: [1, 10], feeds: (n) => repeatedAlong(0, n) },
  { model: "minilm", title: "MiniLM", axis: "tokens", sizes: [48, 480], feeds: (n) => repeatedAlong(1, n) },
  { model: "smollm2", title: "SmolLM2-135M", axis: "position", sizes: [128, 1280], feeds: decodingStep },
];
