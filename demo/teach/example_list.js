import { find, html } from "../common/dom.js";
import { thumbnail } from "../digits/canvas.js";

/** @import { Example } from "./training_set.js" */

/** The user's examples, each a button that removes it. It fires "change". */
export class ExampleList extends EventTarget {
  /** @type {Set<Example>} */
  #examples = new Set();
  #list = find("#examples");

  get all() {
    return [...this.#examples];
  }

  /** @param {Example} example */
  add(example) {
    const name = `Remove this example of ${example.label}`;
    const button = html("button", { type: "button", "aria-label": name, title: name });
    button.append(thumbnail(example.image), html("span", {}, example.label));
    button.addEventListener("click", () => {
      const neighbour = button.nextElementSibling ?? button.previousElementSibling;
      (neighbour instanceof HTMLElement ? neighbour : find("#stars")).focus();
      button.remove();
      this.#examples.delete(example);
      this.dispatchEvent(new Event("change"));
    });
    this.#list.append(button);
    this.#examples.add(example);
    this.dispatchEvent(new Event("change"));
  }

  clear() {
    this.#list.replaceChildren();
    this.#examples.clear();
    this.dispatchEvent(new Event("change"));
  }
}
