// An example of training with firecrest: fine-tunes the last layer of a classifier, in a page or in Node.
import { load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";

/** @import { Tensor } from "firecrest" */
/** @typedef {{ weights: Tensor, bias: Tensor }} Layer Each has a row for each class. */

const LEARNING_RATE = 0.005;
const MOMENTUM = 0.8;

/**
 * @param {Graph} graph Has one input, and ends as PyTorch exports Linear and Softmax. It is left unchanged.
 * @param {Tensor} inputs A batch of examples.
 * @param {number[]} labels The class of each example. Classes that the model lacks are added.
 * @param {{ steps?: number, onStep?: (loss: number) => unknown }} [options] `onStep` is awaited.
 * @returns {Promise<Graph>} The model with its new last layer.
 */
export async function fineTune(graph, inputs, labels, { steps = 100, onStep } = {}) {
  const gemm = graph.operators.findLast((op) => op.type === "Gemm");
  const [weights, bias] = [gemm?.inputs[1]?.read(), gemm?.inputs[2]?.read()];
  if (!gemm?.attributes.transB || !weights || !bias) throw new Error("The model must end in a linear layer.");
  const classes = labels.reduce((count, label) => Math.max(count, label + 1), bias.data.length);
  const layer = { weights: withRows(weights, classes), bias: withRows(bias, classes) };

  // The layers before the last stay as they are, so they need to see each example only once.
  const body = graph.cut({ outputs: gemm.input(0) });
  const features = await runOnce(body, inputs);
  await train(layer, { features, targets: oneHot(labels, classes) }, steps, onStep);

  const [end] = body.outputs;
  const scores = body.add("Gemm", [end, layer.weights, layer.bias], { transB: 1 });
  body.addOutput(body.add("Softmax", [scores], { axis: 1 }), graph.outputs[0].name);
  body.removeOutput(end);
  return body;
}

/**
 * Gradient descent with momentum, which changes the layer in place.
 * @param {Layer} layer
 * @param {{ features: Tensor, targets: Tensor }} examples
 * @param {number} steps
 * @param {(loss: number) => unknown} [onStep]
 */
async function train(layer, examples, steps, onStep) {
  const forward = await lossGraph({ ...layer, ...examples });
  const model = await load(forward.gradient({ of: "loss", wrt: Object.keys(layer) }));
  const parameters = Object.entries(layer).map(([name, { data }]) => ({
    name,
    values: /** @type {Float32Array} */ (data),
    velocity: new Float32Array(data.length),
  }));
  try {
    for (let step = 0; step < steps; step++) {
      const outputs = await model.run({ ...layer, ...examples, loss_grad: tensor(1) });
      for (const { name, values, velocity } of parameters) {
        /** @type {Float32Array} */ (outputs[`${name}_grad`].data).forEach((slope, index) => {
          velocity[index] = MOMENTUM * velocity[index] - LEARNING_RATE * slope;
          values[index] += velocity[index];
        });
      }
      await onStep?.(Number(outputs.loss.data[0]));
    }
  } finally {
    await model.dispose();
  }
}

/**
 * The layer and its mean cross-entropy. The weights are inputs, so one loaded model serves every step.
 * @param {Layer & { features: Tensor, targets: Tensor }} feeds
 */
async function lossGraph(feeds) {
  const graph = await Graph.create();
  const input = (/** @type {keyof typeof feeds} */ name) =>
    graph.addInput(name, { dtype: "float32", shape: feeds[name].shape });
  const scores = graph.add("Gemm", [input("features"), input("weights"), input("bias")], { transB: 1 });
  const matches = graph.add("Mul", [graph.add("LogSoftmax", [scores], { axis: 1 }), input("targets")]);
  const total = graph.add("ReduceSum", [matches], { keepdims: 0 });
  graph.addOutput(graph.add("Div", [total, -feeds.targets.shape[0]]), "loss");
  return graph;
}

/**
 * @param {Graph} graph With one input and one output.
 * @param {Tensor} input
 */
async function runOnce(graph, input) {
  const model = await load(graph);
  try {
    return (await model.run({ [model.inputs[0].name]: input }))[model.outputs[0].name];
  } finally {
    await model.dispose();
  }
}

/**
 * A copy, lengthened with rows of zeros.
 * @param {Tensor} source
 * @param {number} rows
 */
function withRows({ data, shape }, rows) {
  const values = new Float32Array((data.length / shape[0]) * rows);
  values.set(/** @type {Float32Array} */ (data));
  return tensor(values, shape.with(0, rows));
}

/**
 * @param {number[]} labels
 * @param {number} classes
 */
function oneHot(labels, classes) {
  const values = new Float32Array(labels.length * classes);
  for (const [row, label] of labels.entries()) values[row * classes + label] = 1;
  return tensor(values, [labels.length, classes]);
}
