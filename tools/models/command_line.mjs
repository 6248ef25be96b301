// What the commands `zoo` and `bench` share in reading arguments and printing results.

/**
 * The entries of `table` that were asked for, or all of them if none was.
 * @template T
 * @param {string} noun What the table holds, for the error message.
 * @param {Record<string, T>} table
 * @param {string[]} names
 * @returns {[string, T][]}
 */
export function select(noun, table, names) {
  const unknown = names.find((name) => !Object.hasOwn(table, name));
  if (unknown !== undefined) {
    throw new Error(`There is no ${noun} "${unknown}"; choose from ${Object.keys(table).join(", ")}.`);
  }
  return Object.entries(table).filter(([name]) => names.length === 0 || names.includes(name));
}

/**
 * A Markdown table whose columns also line up in a terminal.
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function markdownTable(headings, rows) {
  const widths = headings.map((heading, column) =>
    Math.max(heading.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  return [headings, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`)
    .join("\n");
}
