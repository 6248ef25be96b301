// A model of more than 2 GiB, as ONNX with external data and as a split .crest.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { load, tensor } from "firecrest";
import { runModel } from "../backends/support/suite.mjs";
import { COMMANDS, programIn } from "../cli/support/programs.mjs";
import { externalConstant, modelOf, node, value } from "../js/support/models.mjs";
import { openChromium, serveSite } from "./hosts.mjs";

const WIDTH = 4096;
const LAYERS = 36;
const LAYER_BYTES = 4 * WIDTH * WIDTH;
/** Layer n moves each element n + 1 places on, so a wrong or missing weight shows in the result. */
const shiftOf = (layer) => layer + 1;

function layersModel() {
  const names = Array.from({ length: LAYERS + 1 }, (_, layer) => `x${layer}`);
  const initializers = names.slice(1).map((_, layer) => {
    const weights = externalConstant(`w${layer}`, [WIDTH, WIDTH], "net.data");
    const range = { offset: layer * LAYER_BYTES, length: LAYER_BYTES };
    weights.externalData.push(...Object.entries(range).map(([key, bytes]) => ({ key, value: `${bytes}` })));
    return weights;
  });
  return modelOf({
    nodes: initializers.map(({ name }, layer) => node("MatMul", [names[layer], name], names[layer + 1])),
    initializers,
    inputs: [value(names[0], [1, WIDTH])],
    outputs: [value(names[LAYERS], [1, WIDTH])],
  });
}

/** With all its zeros, since deleting a file of so many holes can take minutes. */
function writeWeights(path) {
  for (let layer = 0; layer < LAYERS; layer++) {
    const weights = new Float32Array(WIDTH * WIDTH);
    for (let row = 0; row < WIDTH; row++) weights[row * WIDTH + ((row + shiftOf(layer)) % WIDTH)] = 1;
    appendFileSync(path, new Uint8Array(weights.buffer));
  }
}

export async function checkLargeModel(t, hosts) {
  const { site, url } = await serveSite(t, { "net.onnx": layersModel() });
  writeWeights(join(site, "net.data"));
  await programIn(COMMANDS.npx, site).succeeds("convert", "net.onnx", "-o", "net.crest", "--split", "1GiB");

  const shift = Array.from({ length: LAYERS }, (_, layer) => shiftOf(layer)).reduce(
    (sum, each) => sum + each,
  );
  const x = Float32Array.from({ length: WIDTH }, (_, index) => index);
  const runs = [{ x0: tensor(x, [1, WIDTH]) }];
  const y = x.map((index) => (index + WIDTH - shift) % WIDTH);
  const check = (title, execute) =>
    t.test(title, async () => {
      const { results } = await execute();
      assert.deepEqual(results, [{ [`x${LAYERS}`]: tensor(y, [1, WIDTH]) }]);
    });

  for (const name of ["net.onnx", "net.crest"]) {
    const inNode = (source, worker) => () => runModel(load, { source, options: { worker }, runs });
    if (hosts.includes("node")) {
      await check(`${name} from a path`, inNode(join(site, name), false));
      await check(`${name} from a URL, in a worker`, inNode(`${url}/${name}`, true));
    }
    if (!hosts.includes("chromium")) continue;
    const { page } = await openChromium(t, url);
    const call = await page.evaluateHandle(`({ runModel: ${runModel} })`);
    await check(`${name} in Chromium`, () =>
      call.evaluate(
        async ({ runModel }, request) => runModel((await import("/dist/index.js")).load, request),
        { source: name, options: { backend: "cpu" }, runs },
      ),
    );
  }
}
