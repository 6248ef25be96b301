import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { launchChromium, repositoryRoot } from "../../tools/setup/index.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { openServedPage } from "../js/support/pages.mjs";
import { DIGITS } from "./support.mjs";

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

const browser = await launchChromium();
after(() => browser.close());

for (const isolated of [true, false]) {
  test(`in a strict page that is ${isolated ? "" : "not "}isolated, a graph goes to a worker unless it has a custom operator`, async (t) => {
    const site = folderWith(t, {
      "index.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
        <script type="module" src="main.js"></script>`,
      "main.js": `import * as main from "/package/index.js"; import * as graph from "/package/graph.js";
        globalThis.firecrest = { ...main, ...graph };`,
      "digits.onnx": readFileSync(DIGITS),
    });
    const sent = [];
    const routes = { "/": site, "/package/": join(repositoryRoot, "dist") };
    const page = await openServedPage(t, browser, {
      routes,
      isolated,
      onFile: (file) => sent.push(basename(file)),
    });
    const results = await page.evaluate(async () => {
      const { defineOperator, Graph, load, tensor } = firecrest;
      const graph = await Graph.open("digits.onnx");
      const total = async () => {
        const model = await load(graph);
        const { probabilities } = await model.run({ image: tensor(new Float32Array(784), [1, 1, 28, 28]) });
        await model.dispose();
        return [model.worker, Math.round(probabilities.data.reduce((sum, value) => sum + value))];
      };
      const plain = await total();
      const percent = defineOperator({
        name: "Percent",
        inputs: { x: "float32" },
        outputs: { y: "float32" },
        shape: ([x]) => [x.shape],
        kernel: ([x], [y]) => y.data.set(x.data.map((value) => 100 * value)),
      });
      graph.outputs[0].insertAfter((value) => graph.add(percent, [value]));
      return [plain, await total()];
    });
    assert.deepEqual(results, [
      [true, 1],
      [false, 100],
    ]);
    assert.equal(sent.filter((name) => name.startsWith("firecrest-full")).length, 1);
  });
}
