/**
 * The names of cases, each under the reason why it does not pass.
 * @typedef {object} Expectations
 * @property {Record<string, string[]>} refused Cases that `load` refuses as unsupported.
 * @property {Record<string, string[]>} differing Cases that run, and give other values than the suite has.
 * @property {string[]} drawn Cases that expect one draw of random numbers, so any values will do.
 */

/**
 * Everything that makes a run of the suite fail: each case whose outcome is not the listed one.
 * @param {Map<string, import("./run_case.mjs").Outcome>} outcomes By the name of the case.
 * @param {Expectations} expectations
 */
export function findFaults(outcomes, expectations) {
  /** @type {Map<string, string>} */
  const listed = new Map();
  for (const status of /** @type {const} */ (["refused", "differing"])) {
    for (const name of Object.values(expectations[status]).flat()) listed.set(name, status);
  }
  const faults = [];
  for (const [name, { status, detail }] of outcomes) {
    if (expectations.drawn.includes(name) && / at index \d+, not /.test(detail ?? "")) continue;
    const expected = listed.get(name) ?? "passed";
    if (status === expected) continue;
    faults.push(
      status === "passed"
        ? `${name} is listed as ${expected}, but it passes.`
        : `${name} (${status}): ${detail}`,
    );
  }
  return faults;
}

/**
 * @param {Map<string, import("./run_case.mjs").Outcome>} outcomes
 * @param {import("./run_case.mjs").Outcome["status"]} status
 */
export function countOf(outcomes, status) {
  return [...outcomes.values()].filter((outcome) => outcome.status === status).length;
}
