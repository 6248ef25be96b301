// A firecrest model behind a session.
import { type LoadOptions, load, type Signature } from "../index.js";
import type { InferenceSessionHandler } from "./backend.js";
import type { InferenceSession } from "./inference_session.js";
import { Profiler } from "./profiler.js";
import { checkSessionOptions, loadOptionsOf, prefersGpu } from "./session_options.js";
import type { Tensor } from "./tensor.js";
import { Transfer } from "./transfer.js";

/** The model stays in a closure, since its private members fail behind the proxies of UI frameworks. */
export async function createModelHandler(
  source: string | Uint8Array,
  options: InferenceSession.SessionOptions,
  placement: LoadOptions,
): Promise<InferenceSessionHandler> {
  checkSessionOptions(options);
  const model = await load(source, { ...loadOptionsOf(options), ...placement });
  const overrides = new Map(Object.entries(options.freeDimensionOverrides ?? {}));
  const leftOnGpu = new Set(
    model.outputs.filter(({ name, dtype }) => dtype !== "string" && prefersGpu(options, name)).map(nameOf),
  );
  let profiler = options.enableProfiling ? new Profiler() : undefined;

  return {
    inputNames: model.inputs.map(nameOf),
    outputNames: model.outputs.map(nameOf),
    inputMetadata: model.inputs.map((input) => metadataOf(input, overrides)),
    outputMetadata: model.outputs.map((output) => metadataOf(output, overrides)),

    async run(feeds, fetches, { terminate }) {
      if (terminate) throw new Error("The run was not started, since its option terminate is set.");
      const transfer = new Transfer(model, leftOnGpu);
      try {
        // Nothing is awaited before the model has the feeds, so the caller may reuse them at once.
        const inputs = transfer.inputsOf(feeds);
        const running = model.run(inputs, transfer.runOptionsOf(fetches));
        const [outputs] = await Promise.all([running, profiler?.record(model, inputs)]);
        return transfer.resultsOf(outputs, fetches);
      } finally {
        transfer.close();
      }
    },

    startProfiling() {
      profiler ??= new Profiler();
    },
    endProfiling() {
      profiler?.print();
      profiler = undefined;
    },
    dispose: () => model.dispose(),
  };
}

const nameOf = ({ name }: Signature) => name;

function metadataOf(signature: Signature, overrides: Map<string, number>): InferenceSession.ValueMetadata {
  const { name, dtype, shape, keys, sequence, optional } = signature;
  if (keys || sequence || optional) return { name, isTensor: false };
  const sizes = (shape ?? []).map((size) =>
    typeof size === "string" ? (overrides.get(size) ?? size) : size,
  );
  return { name, isTensor: true, type: dtype as Tensor.Type, shape: sizes };
}
