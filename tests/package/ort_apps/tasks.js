// What an app does with the libraries, in a page or in Node. It knows nothing of firecrest.
import { env, interpolate_4d, matmul, pipeline, rfft, slice, Tensor, topk } from "@huggingface/transformers";
import vad from "@ricky0123/vad-web";

/** `wasmPaths` keeps the real ONNX Runtime Web from going to its CDN. */
export function configure({ models, wasmPaths }) {
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath: models });
  Object.assign(env, { useBrowserCache: false, useFSCache: false });
  if (wasmPaths) env.backends.onnx.wasm.wasmPaths = wasmPaths;
}

const plain = ({ type, dims, data }) => ({ dtype: type, shape: [...dims], data: Array.from(data, Number) });

export async function embed({ texts, ...options }) {
  const extractor = await pipeline("feature-extraction", "minilm", { dtype: "fp32", ...options });
  const embeddings = plain(await extractor(texts, { pooling: "mean", normalize: true }));
  await extractor.dispose();
  return { embeddings };
}

export async function generate({ model, prompt, ...options }) {
  const generator = await pipeline("text-generation", model, { dtype: "fp32", ...options });
  const [{ generated_text }] = await generator(prompt, { max_new_tokens: 16, do_sample: false });
  await generator.dispose();
  return generated_text;
}

/** transformers.js has a small graph for each of these. */
export async function tensorOperations() {
  const wave = (...dims) => {
    const length = dims.reduce((count, size) => count * size);
    return new Tensor(
      "float32",
      Float32Array.from({ length }, (_, index) => Math.sin(index * index)),
      dims,
    );
  };
  const axis = (value) => new Tensor("int64", [value], []);
  const [values, indices] = await topk(wave(2, 9), 3);
  const results = {
    values,
    indices,
    product: await matmul(wave(2, 3, 4), wave(4, 5)),
    spectrum: await rfft(wave(2, 16), axis(1n)),
    part: await slice(wave(4, 6), [1, 5], [3, 0], [0, 1], [1, -2]),
  };
  for (const mode of ["nearest", "bilinear", "bicubic"])
    results[mode] = await interpolate_4d(wave(1, 2, 5, 4), { size: [7, 9], mode });
  return Object.fromEntries(Object.entries(results).map(([name, tensor]) => [name, plain(tensor)]));
}

/** The start and end, in milliseconds, of each stretch of speech in a recording at 16 kHz. */
export async function findSpeech({ samples, assets, wasmPaths }) {
  const detector = await vad.NonRealTimeVAD.new({
    modelURL: `${assets}silero_vad_legacy.onnx`,
    ortConfig: (ort) => Object.assign(ort.env.wasm, { wasmPaths }),
  });
  const stretches = [];
  for await (const { start, end } of detector.run(Float32Array.from(samples), 16000))
    stretches.push([start, end]);
  return stretches;
}

/** The microphone's detector, handed its frames directly, so that they are the same each time. */
export async function listen({ samples, assets, wasmPaths, model }) {
  const data = [];
  const detector = await vad.MicVAD.new({
    model,
    baseAssetPath: assets,
    onnxWASMBasePath: wasmPaths,
    startOnLoad: false,
    onFrameProcessed: ({ isSpeech }) => data.push(isSpeech),
  });
  detector.frameProcessor.resume();
  const size = detector.frameSamples;
  for (let start = 0; start + size <= samples.length; start += size)
    await detector.processFrame(Float32Array.from(samples.slice(start, start + size)));
  return { probabilities: { dtype: "float32", shape: [data.length], data } };
}
