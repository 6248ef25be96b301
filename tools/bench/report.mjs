// Turns findings into Markdown tables and a list of failures.
import { markdownTable } from "../models/command_line.mjs";
import { describeSetting } from "./comparisons.mjs";
import { HOSTS } from "./hosts.mjs";
import { findTarget, judge } from "./targets.mjs";
import { WORKLOADS } from "./workloads.mjs";

/** @import { Comparison, Findings, GrowthComparison, Setting } from "./comparisons.mjs" */
/** @import { Score } from "./contest.mjs" */

/** @typedef {{ cells: string[], misses: string[] }} Row */

/**
 * @typedef {object} Figure Less is better.
 * @property {string} title
 * @property {string} unit
 * @property {(score: Score) => number | undefined} read Nothing where a host cannot tell.
 */

/** @type {Figure} */
const WARM_RUN = { title: "Warm run", unit: "ms", read: ({ runMs }) => runMs };

/** @satisfies {Record<import("./targets.mjs").Target["figure"], Figure>} */
const FIGURES = {
  run: WARM_RUN,
  baseline: { ...WARM_RUN, title: "Warm run on baseline SIMD" },
  litert: { ...WARM_RUN, title: "Warm run against LiteRT.js" },
  first: { title: "Import to first result", unit: "ms", read: ({ firstMs }) => firstMs },
  memory: {
    title: "Peak resident memory",
    unit: "MB",
    read: ({ peakBytes }) => peakBytes && peakBytes / 1e6,
  },
  download: {
    title: "Runtime download, gzipped",
    unit: "KB",
    read: ({ downloadBytes }) => downloadBytes && downloadBytes / 1e3,
  },
};

const THREE_DIGITS = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});

/** @param {number} amount */
const format = (amount) =>
  amount < 1000 ? THREE_DIGITS.format(amount) : Math.round(amount).toLocaleString("en");

/** @param {Setting} setting */
const labelsOf = ({ title, host, threads }) => [title, `${HOSTS[host].title}, ${threads}`];

const LABEL_HEADINGS = ["Model", "Host, threads"];
const DUEL_HEADINGS = ["Ratio", "Target (aim)"];

/**
 * One figure of two engines: the two amounts, their ratio and the target.
 * @param {keyof typeof FIGURES} name
 * @param {Setting} setting
 * @param {Score | undefined} ourScore
 * @param {Score | undefined} theirScore
 * @returns {Row | undefined} Nothing unless both were measured.
 */
function duel(name, setting, ourScore, theirScore) {
  const { title, unit, read } = FIGURES[name];
  const [ours, theirs] = [ourScore, theirScore].map((score) => score && read(score));
  if (ours === undefined || theirs === undefined) return undefined;
  const amounts = [ours, theirs].map((amount) => `${format(amount)} ${unit}`);
  const cells = [...amounts, (theirs / ours).toFixed(2)];
  const target = findTarget(name, setting);
  if (!target) return { cells: [...cells, ""], misses: [] };

  const { demand, isMet } = judge(target, ours, theirs);
  const isAbsolute = target.atMost !== undefined;
  const wanted = isAbsolute ? `${demand} ${unit}` : demand;
  const got = isAbsolute ? amounts[0] : `a ratio of ${(theirs / ours).toFixed(3)}`;
  return {
    cells: [...cells, `${wanted}${target.aim ? ` (${target.aim})` : ""}${isMet ? "" : " MISSED"}`],
    misses: isMet ? [] : [`${describeSetting(setting)}: ${title} has ${got}; the target is ${wanted}.`],
  };
}

/**
 * @param {Comparison} comparison
 * @param {Score} score
 * @param {Findings["peaks"]} peaks They are those of one thread.
 */
function shareOfPeak({ work, host, threads }, { runMs }, peaks) {
  if (!work || !peaks[host] || threads !== 1) return "";
  const percent = (/** @type {number} */ idealSeconds) => `${Math.round((idealSeconds * 1e5) / runMs)}%`;
  return "bytes" in work
    ? `${percent(work.bytes / peaks[host].bytesPerSecond)} of bandwidth`
    : percent(work.multiplyAdds / peaks[host].multiplyAddsPerSecond);
}

/** @param {(Score | undefined)[]} scores */
function largestDifference(...scores) {
  const differences = scores.flatMap((score) => score?.difference ?? []);
  return differences.length > 0 ? Math.max(...differences).toExponential(1) : "";
}

/**
 * @param {Comparison} comparison
 * @param {Findings["peaks"]} peaks
 * @returns {Row[]}
 */
function speedRows(comparison, peaks) {
  const { firecrest, ort, baseline, stateful } = comparison.scores;
  const variants = [
    { setting: comparison, score: firecrest, twin: baseline },
    { setting: { ...comparison, title: `${comparison.title}, with state` }, score: stateful },
  ];
  return variants.flatMap(({ setting, score, twin }) => {
    const run = duel("run", setting, score, ort);
    if (!score || !run) return [];
    const onBaseline = duel("baseline", setting, twin, ort) ?? { cells: [], misses: [] };
    const [, , baselineRatio = ""] = onBaseline.cells;
    return {
      cells: [
        ...labelsOf(setting),
        ...run.cells,
        shareOfPeak(comparison, score, peaks),
        baselineRatio + (onBaseline.misses.length > 0 ? " MISSED" : ""),
        largestDifference(score, twin),
      ],
      misses: [...run.misses, ...onBaseline.misses],
    };
  });
}

/**
 * @param {Comparison} comparison
 * @returns {Row[]}
 */
function litertRows(comparison) {
  const { firecrest, litert } = comparison.scores;
  const row = duel("litert", comparison, firecrest, litert);
  return row ? [{ ...row, cells: [...labelsOf(comparison), ...row.cells, largestDifference(litert)] }] : [];
}

/**
 * Beyond those that have a target, only the headline models on one thread are shown, to keep the table short.
 * @param {"first" | "memory" | "download"} name
 * @param {Comparison} comparison
 * @returns {Row[]}
 */
function footprintRows(name, comparison) {
  const { model, threads, scores } = comparison;
  const isShown = findTarget(name, comparison) || (WORKLOADS[model].headline && threads === 1);
  const row = isShown && duel(name, comparison, scores.firecrest, scores.ort);
  return row ? [{ ...row, cells: [FIGURES[name].title, ...labelsOf(comparison), ...row.cells] }] : [];
}

/**
 * @param {GrowthComparison} growth
 * @returns {Row}
 */
function growthRow(growth) {
  const cells = /** @type {const} */ (["firecrest", "ort"]).flatMap((engine) => {
    const [small, large] = growth.scores.map((scores) => scores[engine]?.runMs);
    return small && large ? [`${format(small)} → ${format(large)} ms`, (large / small).toFixed(1)] : ["", ""];
  });
  return { cells: [...labelsOf(growth), growth.change, ...cells], misses: [] };
}

/** @param {Findings["peaks"]} peaks */
function describePeaks(peaks) {
  return Object.entries(peaks).map(
    ([host, { multiplyAddsPerSecond, bytesPerSecond }]) =>
      `Peaks of one thread in ${HOSTS[host].title}: ${format(multiplyAddsPerSecond / 1e9)} billion ` +
      `multiply-adds and ${format(bytesPerSecond / 1e9)} GB of reads a second.`,
  );
}

/** @param {Findings} findings */
export function report({ comparisons, growths, peaks, faults }) {
  const sections = [
    {
      title: "Fastest warm run",
      headings: [
        ...[...LABEL_HEADINGS, "firecrest", "ORT Web", ...DUEL_HEADINGS],
        ...["Share of peak", "Ratio on baseline SIMD", "Difference"],
      ],
      rows: comparisons.flatMap((comparison) => speedRows(comparison, peaks)),
    },
    {
      title: "Against LiteRT.js",
      headings: [...LABEL_HEADINGS, "firecrest", "LiteRT.js", ...DUEL_HEADINGS, "Difference"],
      rows: comparisons.flatMap(litertRows),
    },
    {
      title: "Start-up, memory and download",
      headings: ["Figure", ...LABEL_HEADINGS, "firecrest", "ORT Web", ...DUEL_HEADINGS],
      rows: /** @type {const} */ (["first", "memory", "download"]).flatMap((name) =>
        comparisons.flatMap((comparison) => footprintRows(name, comparison)),
      ),
    },
    {
      title: "At ten times the size",
      headings: [...LABEL_HEADINGS, "Size", "firecrest", "Growth", "ORT Web", "Growth"],
      rows: growths.map(growthRow),
    },
  ].filter(({ rows }) => rows.length > 0);

  const tables = sections.map(({ title, headings, rows }) => {
    const cells = rows.map((row) => row.cells);
    return `### ${title}\n\n${markdownTable(headings, cells)}`;
  });
  const misses = sections.flatMap(({ rows }) => rows.flatMap((row) => row.misses));
  const markdown = [describePeaks(peaks).join("\n"), ...tables].filter(Boolean).join("\n\n");
  return { markdown, failures: [...faults, ...misses] };
}
