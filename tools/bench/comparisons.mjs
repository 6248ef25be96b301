// Measures the parts "engines" and "growth". A failure is noted, and the rest goes on.
import { holdContest } from "./contest.mjs";
import { HOSTS } from "./hosts.mjs";
import { scheduleOf } from "./options.mjs";
import { measurePeaks } from "./peaks.mjs";
import { prepareSubject } from "./subject.mjs";
import { workOf } from "./work.mjs";
import { GROWTHS, WORKLOADS } from "./workloads.mjs";

/** @import { Outcome } from "./contest.mjs" */
/** @import { Options } from "./options.mjs" */

/** @typedef {{ model: string, title: string, host: string, threads: number }} Setting */
/** @typedef {Setting & { scores: Outcome["scores"], work?: import("./work.mjs").Work }} Comparison */
/** @typedef {Setting & { change: string, scores: Outcome["scores"][] }} GrowthComparison Small, then large. */

/**
 * @typedef {object} Findings
 * @property {Comparison[]} comparisons
 * @property {GrowthComparison[]} growths
 * @property {Record<string, import("./probe.mjs").Peaks>} peaks By host.
 * @property {string[]} faults
 */

/** @param {Setting} setting */
export function describeSetting({ title, host, threads }) {
  return `${title} (${HOSTS[host].title}, ${threads} ${threads === 1 ? "thread" : "threads"})`;
}

/**
 * @param {Options} options
 * @param {string} scratch A folder for inputs.
 */
export async function compare(options, scratch) {
  /** @type {Findings} */
  const findings = { comparisons: [], growths: [], peaks: {}, faults: [] };
  if (options.parts.includes("engines")) {
    const schedule = options.models.flatMap((model) => scheduleOf(WORKLOADS[model], options));
    const hosts = new Set(schedule.filter(({ threads }) => threads === 1).map(({ host }) => host));
    // Before and after, so that one busy spell cannot flatter every share.
    await addPeaks(findings, hosts);
    for (const model of options.models) {
      await attempt(findings, WORKLOADS[model].title, () =>
        addComparisons(findings, model, options, scratch),
      );
    }
    await addPeaks(findings, hosts);
  }
  if (options.parts.includes("growth")) {
    for (const growth of GROWTHS.filter(({ model }) => options.models.includes(model))) {
      await attempt(findings, growth.title, () => addGrowths(findings, growth, options, scratch));
    }
  }
  return findings;
}

/**
 * @template T
 * @param {Findings} findings
 * @param {string} title
 * @param {() => Promise<T>} work
 */
async function attempt({ faults }, title, work) {
  try {
    return await work();
  } catch (error) {
    faults.push(`${title}: ${error instanceof Error ? error.message : error}`);
    return undefined;
  }
}

/**
 * @param {Findings} findings
 * @param {Iterable<string>} hosts
 */
async function addPeaks(findings, hosts) {
  for (const host of hosts) {
    await attempt(findings, `The peaks of ${HOSTS[host].title}`, async () => {
      findings.peaks[host] = await measurePeaks(HOSTS[host], findings.peaks[host]);
    });
  }
}

/**
 * @param {Findings} findings
 * @param {Setting} setting
 * @param {import("./subject.mjs").Subject} subject
 * @param {import("./contest.mjs").Rules} rules
 */
async function scoresOf(findings, setting, subject, rules) {
  console.error(`Measuring ${describeSetting(setting)}`);
  const { scores, faults } = await holdContest(HOSTS[setting.host], subject, rules);
  findings.faults.push(...faults.map((fault) => `${describeSetting(setting)}: ${fault}`));
  return scores;
}

/**
 * @param {Findings} findings
 * @param {string} model
 * @param {Options} options
 * @param {string} scratch
 */
async function addComparisons(findings, model, options, scratch) {
  const workload = WORKLOADS[model];
  const subject = await prepareSubject(model, workload, scratch);
  const work = await attempt(findings, `Counting the work of ${workload.title}`, () => workOf(subject));
  for (const rules of scheduleOf(workload, options)) {
    const setting = { model, title: workload.title, host: rules.host, threads: rules.threads };
    findings.comparisons.push({
      ...setting,
      work,
      scores: await scoresOf(findings, setting, subject, rules),
    });
  }
}

/**
 * @param {Findings} findings
 * @param {import("./workloads.mjs").Growth} growth
 * @param {Options} options
 * @param {string} scratch
 */
async function addGrowths(findings, { model, title, axis, sizes, feeds }, options, scratch) {
  for (const rules of scheduleOf({}, { ...options, engines: [] })) {
    const setting = { model, title, host: rules.host, threads: rules.threads };
    const scores = [];
    for (const size of sizes) {
      const subject = await prepareSubject(model, { title, feeds: feeds(size) }, scratch);
      scores.push(
        await scoresOf(findings, { ...setting, title: `${title}, ${axis} ${size}` }, subject, rules),
      );
    }
    findings.growths.push({ ...setting, change: `${axis} ${sizes.join(" → ")}`, scores });
  }
}
