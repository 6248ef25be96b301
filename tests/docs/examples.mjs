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

export const textOf = (path) => readFileSync(join(repositoryRoot, path), "utf8");

/** The fenced blocks of a language, each with all the text that comes before it. */
export function blocksOf(page, language) {
  const text = textOf(page);
  const blocks = text.matchAll(new RegExp(`^ *\`\`\`${language}\n(.*?)^ *\`\`\`$`, "gms"));
  return [...blocks].map((match) => ({ code: match[1], before: text.slice(0, match.index) }));
}

/** The JavaScript blocks, where `expression; // => value` has become `same(expression, value);`. */
export function examplesOf(page) {
  return blocksOf(page, "js").map(({ code }) => code.replaceAll(/^(.+); \/\/ => (.+)$/gm, "same($1, $2);"));
}
