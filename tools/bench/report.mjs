// Turns measurements into Markdown tables and a list of failures.
import { markdownTable } from "../models/command_line.mjs";
import { relativeError } from "../models/tensors.mjs";
import { FIGURES, TARGETS } from "./suite.mjs";

/** @import { Measurement } from "./hosts.mjs" */

/**
 * @typedef {object} Comparison Both engines on one model, in one host, on one number of threads.
 * @property {string} model
 * @property {string} host
 * @property {number} threads
 * @property {string[]} labels The three above, for people.
 * @property {number} maxDifference
 * @property {{ firecrest: Measurement, ort: Measurement }[]} rounds
 */

/** @typedef {{ cells: string[], failure?: string | undefined }} Row */

const LABEL_HEADINGS = ["Model", "Host", "Threads"];

/**
 * @param {string} name
 * @param {import("./suite.mjs").Figure} figure
 * @param {Comparison} comparison
 * @returns {Row[]} None if the host does not measure this figure.
 */
function figureRows(name, { title, unit, decimals, read }, { model, host, threads, labels, rounds }) {
  const ours = Math.min(...rounds.flatMap((round) => read(round.firecrest) ?? []));
  const theirs = Math.min(...rounds.flatMap((round) => read(round.ort) ?? []));
  if (ours === Number.POSITIVE_INFINITY) return [];

  const ratio = theirs / ours;
  const target = TARGETS.find(
    (t) => t.figure === name && t.model === model && t.host === host && t.threads === threads,
  );
  const missed = target && !(ratio >= target.ratio);
  const amounts = [ours, theirs].map((amount) => `${amount.toFixed(decimals)} ${unit}`);
  const verdict = target ? `${target.ratio}: ${missed ? "MISSED" : "met"}` : "";
  const failure = missed
    ? `${title}: ratio ${ratio.toFixed(3)} is below the target of ${target.ratio}`
    : undefined;
  return [{ cells: [...labels, ...amounts, ratio.toFixed(2), verdict], failure }];
}

/**
 * @param {Comparison} comparison
 * @returns {Row}
 */
function agreementRow({ labels, maxDifference, rounds }) {
  const difference = Math.max(
    ...rounds.map(({ firecrest, ort }) => relativeError(firecrest.outputs, ort.outputs)),
  );
  const agree = difference <= maxDifference;
  return {
    cells: [
      ...labels,
      difference.toExponential(1),
      `${maxDifference.toExponential()}: ${agree ? "met" : "MISSED"}`,
    ],
    failure: agree ? undefined : `The outputs differ by ${difference.toExponential(1)}`,
  };
}

/** @param {Comparison[]} comparisons */
export function report(comparisons) {
  const sections = [
    ...Object.entries(FIGURES).map(([name, figure]) => ({
      title: figure.title,
      headings: ["firecrest", "ORT Web", "Ratio", "Target"],
      rows: comparisons.flatMap((comparison) => figureRows(name, figure, comparison)),
    })),
    {
      title: "Difference between the outputs",
      headings: ["Relative L2", "Limit"],
      rows: comparisons.map(agreementRow),
    },
  ].filter(({ rows }) => rows.length > 0);

  const tables = sections.map(({ title, headings, rows }) => {
    const cells = rows.map((row) => row.cells);
    return `### ${title}\n\n${markdownTable([...LABEL_HEADINGS, ...headings], cells)}`;
  });
  const failures = sections
    .flatMap(({ rows }) => rows)
    .flatMap(({ cells: [model, host, threads], failure }) =>
      failure ? `${failure} (${model}, ${host}, threads: ${threads}).` : [],
    );
  return { markdown: tables.join("\n\n"), failures };
}
