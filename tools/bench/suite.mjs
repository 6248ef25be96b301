// What the benchmark runs, what it reports, and what it demands.

/** @import { Measurement } from "./hosts.mjs" */

/**
 * Each key names a model of tools/models/catalog.json, whose first shape is the one that is timed.
 * `maxDifference` bounds the relative L2 distance between the two engines' outputs.
 * @type {Record<string, { title: string, maxDifference: number }>}
 */
export const WORKLOADS = {
  resnet50: { title: "ResNet-50", maxDifference: 1e-4 },
  minilm: { title: "all-MiniLM-L6-v2", maxDifference: 1e-4 },
};

/**
 * @typedef {object} Figure Less is better, and the best round counts: noise only ever adds time.
 * @property {string} title
 * @property {string} unit
 * @property {number} decimals
 * @property {(measurement: Measurement) => number | undefined} read Nothing where a host cannot tell.
 */

/** @satisfies {Record<string, Figure>} */
export const FIGURES = {
  run: { title: "Fastest warm run", unit: "ms", decimals: 1, read: ({ runsMs }) => Math.min(...runsMs) },
  first: { title: "From import to first result", unit: "ms", decimals: 0, read: ({ firstMs }) => firstMs },
  download: {
    title: "Runtime files that the page fetched, gzipped",
    unit: "KB",
    decimals: 0,
    read: ({ downloadBytes }) => downloadBytes && downloadBytes / 1000,
  },
};

/**
 * The least that ORT Web's figure may be as a multiple of firecrest's. Ratios carry over between machines;
 * times do not.
 * @type {{ figure: keyof typeof FIGURES, model: string, host: string, threads: number, ratio: number }[]}
 */
export const TARGETS = [
  { figure: "run", model: "resnet50", host: "node", threads: 1, ratio: 1.5 },
  { figure: "run", model: "minilm", host: "chromium", threads: 1, ratio: 1.3 },
];
