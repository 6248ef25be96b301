// Writes a .crest file and its expected outputs for each recipe that has none yet. Existing files are never made
// again. ONNX Runtime computes the outputs, from the same graph in standard operators.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import * as ort from "onnxruntime-web";
import { FUSED_FOLDER, writeValues } from "../support/golden.mjs";
import { RECIPES } from "./recipes.mjs";

/** Spread over the bytes, or in eighths around 0, so that most sums are exact. */
function filled(shape, dtype, phase) {
  const steps = Array.from(
    { length: shape.reduce((count, size) => count * size, 1) },
    (_, index) => (index * index * 5 + index * 37 + phase * 59) % 251,
  );
  const element = {
    float32: (step) => ((step % 17) - 8) / 8,
    bool: (step) => step % 3 > 0,
    uint8: (step) => step,
  }[dtype];
  return tensor(steps.map(element ?? ((step) => step - 125)), shape, dtype);
}

async function build(recipe, isStandard) {
  const graph = await Graph.create();
  const inputs = {};
  let phase = 0;
  const constant = (shape, dtype = "float32") => filled(shape, dtype, phase++);
  const input = (shape, dtype = "float32") => {
    const name = `x${graph.inputs.length}`;
    inputs[name] = constant(shape, dtype);
    return graph.addInput(name, { dtype, shape });
  };
  for (const [index, value] of recipe({ graph, input, constant, isStandard }).entries())
    graph.addOutput(value, `y${index}`);
  return { graph, inputs };
}

async function outputsOfOracle({ graph, inputs }) {
  const session = await ort.InferenceSession.create(await graph.save("onnx"), {
    graphOptimizationLevel: "disabled",
  });
  const convert = (values, each) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, each(value)]));
  const outputs = await session.run(
    convert(inputs, ({ dtype, shape, data }) => new ort.Tensor(dtype, data, shape)),
  );
  return convert(outputs, ({ type, dims, data }) => tensor(data, dims, type));
}

ort.env.wasm.numThreads = 1;
mkdirSync(FUSED_FOLDER, { recursive: true });
for (const [name, recipe] of Object.entries(RECIPES)) {
  const path = join(FUSED_FOLDER, `${name}.crest`);
  if (existsSync(path)) continue;
  const { graph, inputs } = await build(recipe, false);
  writeValues(name, { inputs, outputs: await outputsOfOracle(await build(recipe, true)) });
  writeFileSync(path, await graph.save("crest"));
  console.log(`Wrote ${path}`);
}
