import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "firecrest";
import { extremeModel } from "../../tools/fuzz/extreme_models.mjs";

// A load that passed a limit would take minutes, and block this thread. A worker can be left behind.
const loading = (name) => load(extremeModel(name), { worker: true, signal: AbortSignal.timeout(60_000) });

for (const [name, code, message] of [
  ["too many nodes", "UNSUPPORTED_MODEL", /more than 1000000 nodes/],
  ["too many tensors", "UNSUPPORTED_MODEL", /more than 4000000 attributes, tensors/],
  ["branches too deep", "UNSUPPORTED_MODEL", /more than 32 deep/],
  ["a rank past the limit", "UNSUPPORTED_MODEL", /rank 100000; the limit is 16/],
  ["a tensor past the limit", "OUT_OF_MEMORY", /limit of 2 GiB/],
  ["weights larger than memory", "OUT_OF_MEMORY", /weights come to 51200 MiB/],
]) {
  test(`a model with ${name} is refused`, () => assert.rejects(loading(name), { code, message }));
}

test("what is too costly to fold is left as a step", async () => {
  const model = await loading("a huge window over a constant");
  const { steps } = await model.stats();
  await model.dispose();
  assert.ok(steps.cpu + steps.reference > 0);
});
