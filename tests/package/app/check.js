// Runs wherever a test puts it, and reports what became of two models. The second needs the full binary.
export async function check({ load, tensor }, options) {
  const model = await load("/models/rotation.onnx", { threads: 2, ...options });
  const [rows, width] = [64, model.inputs[0].shape[1]];
  const x = tensor(
    Float32Array.from({ length: rows * width }, (_, index) => index),
    [rows, width],
  );
  const results = await Promise.all([model.run({ x }), model.run({ x })]);
  await model.dispose();
  const rare = await load("/models/rare.onnx", options);
  const signs = await rare.run({ x: tensor([-1, 2]) });
  await rare.dispose();
  const { backend, worker, threads } = model;
  return { backend, worker, threads, values: [...results, signs].map(({ y }) => [...y.data]) };
}

export function describeFailure(error) {
  return { error: `${error.code} ${error.message}` };
}
