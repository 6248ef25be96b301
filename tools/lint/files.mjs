// Which files the linters and formatters look at.
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import { outputOf, repositoryRoot } from "../setup/index.mjs";

export const CPP = [".c", ".cpp", ".h"];
export const SCRIPTS = [".js", ".mjs", ".mts", ".ts"];
export const WEB = [".css", ".json", ...SCRIPTS];
export const PYTHON = [".py"];

/**
 * The repository's files, committed or not, that git does not ignore.
 * @param {string[]} paths Files and folders to keep to; none means everything.
 * @param {string[]} extensions
 */
export function listFiles(paths, extensions) {
  return outputOf("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths])
    .split("\0")
    .filter((file) => extensions.includes(extname(file)) && existsSync(join(repositoryRoot, file)));
}
