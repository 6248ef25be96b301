import assert from "node:assert/strict";
import { test } from "node:test";
import { outputOfScript } from "../js/support/fixtures.mjs";
import { ALL_PAGES, BROWSER_PAGES, examplesOf } from "./examples.mjs";

const pages = ALL_PAGES.filter((page) => !BROWSER_PAGES.includes(page) && examplesOf(page).length > 0);
const run = (examples) =>
  outputOfScript(
    ['import { deepStrictEqual as same } from "node:assert";', ...examples, 'console.log("end");'].join("\n"),
  );

for (const page of pages) {
  test(`the examples of ${page} run, and give what they say`, async () => {
    assert.match(await run(examplesOf(page)), /end$/);
  });
}

test("an example that states a wrong value fails", async () => {
  const altered = examplesOf("docs/graph.md").map((code) => code.replace("[8, 27]", "[8, 28]"));
  await assert.rejects(run(altered), /AssertionError/);
});
