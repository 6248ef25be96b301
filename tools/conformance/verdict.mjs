/**
 * @typedef {object} Expectations
 * @property {number} minimumPassed
 * @property {Record<string, string[]>} knownFailures The names of cases, under the reason for their failure.
 * @property {string[]} [drawn] Cases that expect one draw of random numbers, so any values will do.
 */

/**
 * Everything that makes a run of the suite fail.
 * @param {Map<string, import("./run_case.mjs").Outcome>} outcomes By the name of the case.
 * @param {Expectations} expectations
 */
export function findFaults(outcomes, { minimumPassed, knownFailures, drawn = [] }) {
  const known = new Set(Object.values(knownFailures).flat());
  const faults = [];
  for (const [name, { status, detail }] of outcomes) {
    if (drawn.includes(name) && / at index \d+, not /.test(detail ?? "")) continue;
    if (status === "failed" && !known.has(name)) faults.push(`${name}: ${detail}`);
    if (status !== "failed" && known.has(name)) faults.push(`${name} is a known failure, but it ${status}.`);
  }
  const passed = countOf(outcomes, "passed");
  if (passed < minimumPassed) faults.push(`Only ${passed} cases passed; at least ${minimumPassed} must.`);
  return faults;
}

/**
 * @param {Map<string, import("./run_case.mjs").Outcome>} outcomes
 * @param {import("./run_case.mjs").Outcome["status"]} status
 */
export function countOf(outcomes, status) {
  return [...outcomes.values()].filter((outcome) => outcome.status === status).length;
}
