import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "../../tools/setup/index.mjs";

/** Their examples are fragments for a web page. Those of any other page are one program for Node. */
export const BROWSER_PAGES = ["docs/api.md", "docs/image.md", "docs/migrating.md", "docs/webgpu.md"];

export const ALL_PAGES = [
  "README.md",
  ...readdirSync(join(repositoryRoot, "docs")).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];

/** The JavaScript blocks, where `expression; // => value` has become `same(expression, value);`. */
export function examplesOf(page) {
  const blocks = readFileSync(join(repositoryRoot, page), "utf8").matchAll(/^```js\n(.*?)^```$/gms);
  return [...blocks].map(([, code]) => code.replaceAll(/^(.+); \/\/ => (.+)$/gm, "same($1, $2);"));
}
