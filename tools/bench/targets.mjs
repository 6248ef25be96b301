// What the benchmark demands. Ratios carry over between machines; times do not.

/**
 * @typedef {object} Target
 * @property {"run" | "first" | "memory" | "download" | "baseline" | "litert"} figure `baseline` is ORT Web's
 *   warm run over that of the baseline-SIMD binary, and `litert` is LiteRT.js's over firecrest's.
 * @property {string[]} [models] By default, all.
 * @property {string} [host] By default, Node.
 * @property {number} [threads] By default, one.
 * @property {number} [atLeast] The rival's figure as a multiple of firecrest's.
 * @property {number} [above] The same, where a tie is a miss.
 * @property {number} [atMost] firecrest's own figure.
 * @property {number} [aim] Shown, but not demanded.
 */

const OTHER_CNNS_AND_ENCODERS = [
  ...["resnet18", "resnet18-qdq", "resnet18-qoperator", "resnet50-dynamo", "mobilenet", "vit", "detr"],
  ...["minilm-fused", "distilbert", "whisper-encoder", "piper", "silero"],
];

/** @type {Target[]} */
export const TARGETS = [
  { figure: "run", models: ["resnet50"], atLeast: 2, aim: 2.5 },
  { figure: "run", models: ["resnet50"], host: "chromium", threads: 2, atLeast: 1.9, aim: 2.5 },
  { figure: "run", models: ["minilm"], atLeast: 1.5, aim: 2 },
  { figure: "run", models: ["minilm"], host: "chromium", atLeast: 1.3 },
  { figure: "run", models: ["minilm-int8"], atLeast: 1.8, aim: 3 },
  { figure: "run", models: OTHER_CNNS_AND_ENCODERS, atLeast: 1.5, aim: 3 },
  { figure: "run", models: ["smollm2", "whisper-decoder"], atLeast: 1, aim: 1.3 },
  { figure: "run", models: ["smollm2-4bit"], atLeast: 10, aim: 30 },
  { figure: "first", models: ["digits"], atLeast: 4, aim: 10 },
  { figure: "memory", models: ["resnet50"], atLeast: 1.8, aim: 2.5 },
  { figure: "download", models: ["resnet50"], host: "chromium", atMost: 600, aim: 380 },
  { figure: "baseline", atLeast: 1 },
  { figure: "litert", host: "chromium", above: 1 },
  { figure: "litert", host: "chromium", threads: 2, above: 1 },
];

/** ORT Web's warm run on WebGPU as a multiple of firecrest's, on real hardware. */
export const GPU_SPEED_TARGET = 1.5;

/**
 * @param {Target["figure"]} figure
 * @param {{ model: string, host: string, threads: number }} setting
 */
export function findTarget(figure, { model, host, threads }) {
  return TARGETS.find(
    (target) =>
      target.figure === figure &&
      (target.models?.includes(model) ?? true) &&
      (target.host ?? "node") === host &&
      (target.threads ?? 1) === threads,
  );
}

/**
 * @param {Target} target
 * @param {number} ours
 * @param {number} theirs
 * @returns {{ demand: string, isMet: boolean }}
 */
export function judge({ atLeast, above, atMost }, ours, theirs) {
  if (atMost !== undefined) return { demand: `≤ ${atMost}`, isMet: ours <= atMost };
  if (above !== undefined) return { demand: `> ${above}`, isMet: theirs / ours > above };
  return { demand: `≥ ${atLeast}`, isMet: theirs / ours >= Number(atLeast) };
}
