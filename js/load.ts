import { loadInline } from "./engine/inline_loader.js";
import { QueuedModel } from "./model.js";
import { checkLoadOptions } from "./options.js";
import type { LoadOptions, Model, Source } from "./public_types.js";

/**
 * Loads an ONNX or .crest model and prepares it to run.
 *
 * @param source A URL, a path in Node, or the model's bytes.
 * @example
 * const model = await load("/digits.onnx");
 * const { probabilities } = await model.run({ image: tensor(pixels, [1, 1, 28, 28]) });
 * await model.dispose();
 */
export async function load(source: Source, options: LoadOptions = {}): Promise<Model> {
  return new QueuedModel(await loadInline(source, checkLoadOptions(options)));
}
