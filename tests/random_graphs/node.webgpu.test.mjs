import assert from "node:assert/strict";
import { test } from "node:test";
import { leastDevice } from "../../tools/conformance/device.mjs";
import { checkSeeds, gpuTarget } from "./support/check.mjs";

// Fewer than on the CPU, since each brings new shaders to compile.
test("random graphs give the reference's results on WebGPU", async () => {
  const { reports } = await checkSeeds({ first: 0, count: 12 }, [gpuTarget(await leastDevice())]);
  assert.equal(reports.length, 0, reports.join("\n\n"));
});
