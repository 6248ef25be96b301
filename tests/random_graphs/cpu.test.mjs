import assert from "node:assert/strict";
import { test } from "node:test";
import { checkSeeds, cpuTargets } from "./support/check.mjs";

test("random graphs give the reference's results on 1 and 2 threads", async () => {
  const { reports } = await checkSeeds({ first: 0, count: 300 }, cpuTargets("auto"));
  assert.equal(reports.length, 0, reports.join("\n\n"));
});
