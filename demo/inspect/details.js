// The panel beside the graph: the selected node, or else a count of the operators by type.
import { find, html } from "../common/dom.js";

/** @import { Node, Outline, Value } from "./outline.js" */

export function showCensus() {
  find("#census").hidden = false;
  find("#details").hidden = true;
}

/**
 * @param {Outline} imported
 * @param {Outline} [optimized]
 */
export function fillCensus(imported, optimized) {
  /** @type {Map<string, number[]>} */
  const counts = new Map();
  for (const [column, outline] of [imported, optimized].entries()) {
    for (const { kind, type } of outline?.nodes ?? []) {
      if (kind !== "operator") continue;
      const row = counts.get(type) ?? [0, 0];
      row[column]++;
      counts.set(type, row);
    }
  }
  const rows = [...counts]
    .sort(([, a], [, b]) => b[1] - a[1] || b[0] - a[0])
    .map(([type, row]) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, type),
        ...row.map((count) => html("td", {}, `${count || "–"}`)),
      ),
    );
  find("#census tbody").replaceChildren(...rows);
}

/**
 * @param {Node[]} nodes
 * @param {number} position
 * @param {(position: number | undefined) => void} select
 */
export function showDetails(nodes, position, select) {
  /** @type {(target: number | undefined, text: string) => HTMLElement} */
  const buttonTo = (target, text) => {
    const button = html("button", { type: "button", class: "small" }, text);
    button.addEventListener("click", () => select(target));
    return button;
  };
  /** @type {(value: Value, preposition: string) => HTMLElement} */
  const valueRow = ({ port, name, type, constant, nodes: others }, preposition) =>
    row(
      port,
      html("code", {}, name),
      html(
        "small",
        { class: "type" },
        constant === undefined ? type : `constant ${type}${constant && `: ${constant}`}`,
      ),
      ...others.map((other) => buttonTo(other, `${preposition} ${nodes[other].type}`)),
    );

  const { type, name, description, attributes, inputs, outputs } = nodes[position];
  const groups = Object.entries({
    Attributes: attributes.map(([key, value]) => row(key, html("code", {}, value))),
    Inputs: inputs.map((value) => valueRow(value, "from")),
    Outputs: outputs.map((value) => valueRow(value, "to")),
  });
  const panel = find("#details");
  panel.replaceChildren(
    html("div", { class: "row spread" }, html("h3", {}, type), buttonTo(undefined, "Close")),
    html("code", {}, name),
    html("p", {}, description),
    ...groups.flatMap(([title, rows]) =>
      rows.length ? [html("h4", {}, title), html("dl", {}, ...rows)] : [],
    ),
  );
  panel.hidden = false;
  find("#census").hidden = true;
}

/**
 * @param {string} term
 * @param {...HTMLElement} contents
 */
function row(term, ...contents) {
  return html("div", {}, html("dt", {}, term), html("dd", {}, ...contents));
}
