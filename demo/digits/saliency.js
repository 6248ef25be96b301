// Which pixels speak for a digit: the gradient of its score by the image.
import { load, tensor } from "firecrest";
import { Graph } from "firecrest/graph";
import { DIGITS, SIDE } from "./digit_image.js";

/** @param {import("firecrest").Source} source The digit model. */
export async function loadExplainer(source) {
  const graph = await Graph.open(source);
  // A probability near 1 has a gradient near 0, so this starts from the scores before the softmax.
  const scores = graph.variable("probabilities").producer?.input();
  if (!scores) throw new Error("The model does not end in a softmax.");
  scores.rename("scores");
  const model = await load(graph.gradient({ of: "scores", wrt: "image" }));

  return {
    /**
     * For each pixel, how much more ink there would raise the digit's score above the mean of the others.
     * @param {Float32Array} image
     * @param {number} digit
     */
    async explain(image, digit) {
      const lead = new Float32Array(DIGITS.length).fill(-1 / (DIGITS.length - 1)).with(digit, 1);
      const feeds = { image: tensor(image, [1, 1, SIDE, SIDE]), scores_grad: tensor(lead, [1, lead.length]) };
      const { image_grad } = await model.run(feeds, { outputs: ["image_grad"] });
      return /** @type {Float32Array} */ (image_grad.data);
    },
    dispose: () => model.dispose(),
  };
}
