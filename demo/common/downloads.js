import { html } from "./dom.js";
import { formatBytes } from "./format.js";

/**
 * Replaces the links in an element with one for each file, and frees the files of the old ones.
 * @param {HTMLElement} parent
 * @param {Iterable<[name: string, contents: Blob]>} files
 */
export function offerDownloads(parent, files) {
  for (const link of parent.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  const links = Array.from(files, ([name, blob]) =>
    html("a", { href: URL.createObjectURL(blob), download: name }, `${name} (${formatBytes(blob.size)})`),
  );
  parent.replaceChildren(...links);
  return links;
}
