// Checks a range of seeds on some targets.
import { compare, expectationsOf, targetWith } from "./compare.mjs";
import { describe } from "./describe.mjs";
import { randomGraph } from "./generate.mjs";
import { merged } from "./graphs.mjs";
import { shrink } from "./shrink.mjs";

/** Graphs share a model, since making an instance and starting a thread take longer than checking a graph. */
const GRAPHS_PER_MODEL = 25;

export function cpuTargets(simd) {
  return [1, 2].map((threads) =>
    targetWith(`cpu (simd ${simd}, threads ${threads})`, { backend: "cpu", simd, threads }),
  );
}

export const gpuTarget = (device) => targetWith("webgpu", { device });

/** The graph's first failure, or else how much of an error bound it has used. */
async function examine(graph, targets) {
  let expectations;
  try {
    expectations = await expectationsOf(graph);
  } catch (error) {
    return { failure: { graph, mismatch: error.message } };
  }
  let boundUsed = 0;
  for (const target of targets) {
    const outcome = await compare(graph, expectations, target);
    if (outcome.mismatch) return { failure: { graph, expectations, target, mismatch: outcome.mismatch } };
    boundUsed = Math.max(boundUsed, outcome.boundUsed);
  }
  return { boundUsed };
}

async function reportOn(seeds, failure) {
  const { target } = failure;
  const { graph, mismatch } = await shrink(failure, async (smaller) => {
    const found = (await examine(smaller, target ? [target] : [])).failure;
    return found?.target === target ? found : undefined;
  });
  const subject =
    seeds.length === 1 ? `Seed ${seeds[0]} fails` : `Seeds ${seeds[0]} to ${seeds.at(-1)} fail together`;
  return `${subject} on ${target?.name ?? "the reference"}. ${mismatch}\n${describe(graph)}`;
}

/** Halves a failing range until one seed is left, or neither half fails alone. */
async function checkTogether(seeds, targets) {
  const { failure, boundUsed } = await examine(merged(seeds.map(randomGraph)), targets);
  if (!failure) return { reports: [], boundUsed };
  const middle = seeds.length >> 1;
  const halves = middle > 0 ? [seeds.slice(0, middle), seeds.slice(middle)] : [];
  const outcome = await checkEach(halves, targets);
  return outcome.reports.length > 0 ? outcome : { reports: [await reportOn(seeds, failure)], boundUsed: 0 };
}

async function checkEach(groups, targets) {
  const total = { reports: [], boundUsed: 0 };
  for (const seeds of groups) {
    const { reports, boundUsed } = await checkTogether(seeds, targets);
    total.reports.push(...reports);
    total.boundUsed = Math.max(total.boundUsed, boundUsed);
  }
  return total;
}

/** Resolves to a report on each failure, and the largest share of an error bound that the others have used. */
export function checkSeeds({ first, count }, targets) {
  const seeds = Array.from({ length: count }, (_, index) => first + index);
  const groups = Array.from({ length: Math.ceil(count / GRAPHS_PER_MODEL) }, (_, group) =>
    seeds.slice(group * GRAPHS_PER_MODEL, (group + 1) * GRAPHS_PER_MODEL),
  );
  return checkEach(groups, targets);
}
