// Finding and making elements. Strings only ever become text, so a name from a model cannot become markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @param {ParentNode} [parent]
 */
export function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`The page lacks ${selector}.`);
  return /** @type {T} */ (element);
}

/**
 * @param {string} selector
 * @param {string} text
 */
export function setText(selector, text) {
  const element = find(selector);
  // A screen reader would repeat a live region whose text is replaced by the same.
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] Those that are false or undefined are left out.
 * @param {...(Node | string)} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...children);
  return element;
}

/**
 * Fills a `<dl>`.
 * @param {string} selector
 * @param {Record<string, string>} facts
 */
export function showFacts(selector, facts) {
  const rows = Object.entries(facts).map(([term, value]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, value)),
  );
  find(selector).replaceChildren(...rows);
}

/**
 * The filled part of a bar.
 * @param {number} share From 0 to 1.
 */
export function track(share) {
  return html("span", { class: "track", style: `--share: ${Math.max(0, share || 0).toFixed(4)}` });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} selector An alert.
 * @param {unknown} [error] Nothing hides the alert.
 */
export function showError(selector, error) {
  setText(selector, error === undefined ? "" : messageOf(error));
  find(selector).hidden = error === undefined;
}
