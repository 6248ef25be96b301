// The model's inputs and outputs, with fields for what the model leaves open.
import { find, html } from "../common/dom.js";
import { guessFill, makeFeed } from "./feeds.js";
import { describeType } from "./outline.js";
import { guessSizes, shapeWith } from "./sizes.js";

/** @import { Signature } from "firecrest" */

/** @param {Signature} signature */
const describe = (signature) =>
  html(
    "div",
    { class: "described" },
    html("code", {}, signature.name),
    html("small", { class: "type" }, describeType(signature)),
  );

/**
 * @param {string} text
 * @param {HTMLInputElement} field
 */
const labelled = (text, field) =>
  html("label", { class: "field" }, html("span", { class: "caption" }, text), field);

/**
 * Fills the form, and gives the functions that read it.
 * @param {{ inputs: Signature[], outputs: Signature[] }} signature
 */
export function showSignature({ inputs, outputs }) {
  const sizeFields = Array.from(guessSizes(inputs), ([name, value]) => ({
    name,
    field: html("input", { type: "number", min: 0, max: 2 ** 31 - 1, required: true, value }),
  }));
  const rows = inputs.map((input) => ({
    input,
    fill: html("input", { value: guessFill(input), required: true, "aria-label": `Values of ${input.name}` }),
    shape: html("input", {
      value: 1,
      pattern: String.raw`\s*(\d+\s*(,\s*\d+\s*)*)?`,
      title: "Sizes with commas between them, or nothing for a scalar",
      "aria-label": `Shape of ${input.name}`,
    }),
  }));

  find("#size-fields").replaceChildren(...sizeFields.map(({ name, field }) => labelled(name, field)));
  find("#sizes").hidden = sizeFields.length === 0;
  find("#inputs").replaceChildren(
    ...rows.map(({ input, fill, shape }) =>
      html(
        "li",
        {},
        describe(input),
        input.shape || input.keys ? "" : labelled("Shape", shape),
        labelled("Values", fill),
      ),
    ),
  );
  find("#outputs").replaceChildren(...outputs.map((output) => html("li", {}, describe(output))));

  function read() {
    const sizes = new Map(sizeFields.map(({ name, field }) => [name, field.valueAsNumber]));
    return rows.map(({ input, fill, shape }) => ({
      input,
      fill: fill.value.trim(),
      shape: shapeWith(input, sizes) ?? shape.value.match(/\d+/g)?.map(Number) ?? [],
    }));
  }

  return {
    /** Of the inputs that are tensors. */
    shapes() {
      const tensors = read().filter(({ input }) => !input.keys && !input.sequence && !input.optional);
      return Object.fromEntries(tensors.map(({ input, shape }) => [input.name, shape]));
    },
    feeds: () =>
      Object.fromEntries(read().map(({ input, shape, fill }) => [input.name, makeFeed(input, shape, fill)])),
  };
}
