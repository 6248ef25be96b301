// Running a list of named checks, for `npm test` and `npm run lint`.
import { explain } from "../setup/programs.mjs";

/**
 * Runs the named checks, or all if none is named. It goes on after a failure, so that one run shows them all.
 * @param {Record<string, () => unknown>} checks
 * @param {string[]} names
 */
export async function runChecks(checks, names) {
  const unknown = names.filter((name) => !Object.hasOwn(checks, name));
  if (unknown.length > 0) {
    throw new Error(`There is no check ${unknown.join(", ")}; there are ${Object.keys(checks).join(", ")}.`);
  }
  const failed = [];
  for (const [name, check] of Object.entries(checks)) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.log(`\n== ${name}`);
    const start = performance.now();
    try {
      await check();
      console.log(`== ${name} passed in ${Math.round((performance.now() - start) / 1000)} s`);
    } catch (error) {
      explain(error);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(", ")}.`);
}
