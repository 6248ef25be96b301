// Software adapters compute more exactly than WGSL demands, so these tests make their arithmetic worse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "firecrest";
import { sample } from "../backends/support/samples.mjs";
import { assertSameResults, referenceResults, runModel } from "../backends/support/suite.mjs";
import { watchedDevice } from "./support/devices.mjs";

/** The results on a device whose shaders have `replacement` in the place of `expression`. */
async function resultsWith(t, expression, replacement, { model, runs }) {
  const { device, state } = await watchedDevice(t);
  const create = device.createShaderModule;
  device.createShaderModule = ({ code }) => create({ code: code.replaceAll(expression, replacement) });
  const { results, steps } = await runModel(load, { source: model, options: { device }, runs });
  assert.deepEqual([steps.cpu, steps.reference], [0, 0]);
  assert.ok(state.sources.some((source) => source.includes(replacement)));
  return results;
}

const quotients = sample((g) => {
  const extremes = { values: [3e38, -2e38, 1e-30, 7, -1.5e-38, 2 - 2 ** -23, 1] };
  const wholes = g.input([1, 40, 7], { values: [3, 41, -8, 1000, 17, 5, 123, 2, 77, -31, 9] });
  return [
    g.op("Div", [g.input([5000]), g.input([5000])]),
    g.op("Div", [g.input([2, 1], extremes), g.input([7], extremes)]),
    g.op("ReduceMean", [wholes, g.ints(2)]),
    g.op("AveragePool", [wholes], { kernel_shape: [3] }),
    g.op("LayerNormalization", [wholes, g.input([7])], {}, 2)[1],
    g.op("DynamicQuantizeLinear", [g.input([300], { range: [-3, 7] })], {}, 3),
  ];
});

for (const error of [-3, 3]) {
  test(`quotients, means and scales are exact where a division is ${error} last places off`, async (t) => {
    const division = "f32(dividend) / f32(divisor)";
    const results = await resultsWith(
      t,
      division,
      `bitcast<f32>(bitcast<i32>(${division}) + ${error})`,
      quotients,
    );
    assert.deepEqual(results, await referenceResults(quotients));
  });
}

test("sigmoids saturate and masks hide where a sum with an infinity is garbage", async (t) => {
  const subject = sample((g) => {
    const x = g.input([7], { values: [-1e30, -200, -89, -88, 0, 89, 200] });
    const masked = g.op("Add", [g.input([7]), g.input([7], { values: [0, -Infinity] })]);
    return [g.op("Sigmoid", [x]), g.op("Swish", [x]), g.op("Softmax", [masked])];
  });
  const garbled = "select(5, a + b, max(abs(a), abs(b)) < 3.4e38)";
  assertSameResults(await resultsWith(t, /\ba \+ b\b/g, garbled, subject), await referenceResults(subject));
});
