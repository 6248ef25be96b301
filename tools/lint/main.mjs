// `npm run lint -- [LINTER...] [PATH...]` runs the linters on all code, and the type checkers on all but tests.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "../build/index.mjs";
import { repositoryRoot, run, runTool } from "../setup/index.mjs";
import { runChecks } from "./checks.mjs";
import { runClangTidy } from "./clang_tidy.mjs";
import { CPP, listFiles, PYTHON, SCRIPTS, WEB } from "./files.mjs";
import { checkLayers } from "./layers.mjs";
import { ensureLinter, runLinter } from "./programs.mjs";

const paths = process.argv.slice(2).filter((argument) => existsSync(argument));
const names = process.argv.slice(2).filter((argument) => !paths.includes(argument));

/** @param {string} file */
const isSource = (file) => !file.startsWith("tests/");

const LINTERS = {
  layers: () => checkLayers(repositoryRoot, listFiles(paths, [...CPP, ...SCRIPTS])),
  "clang-format": () => runLinter("clang-format", ["--dry-run", "--Werror"], listFiles(paths, CPP)),
  biome: () => runLinter("biome", ["ci", "--error-on-warnings"], listFiles(paths, WEB)),
  async ruff() {
    await runLinter("ruff", ["check"], listFiles(paths, PYTHON));
    await runLinter("ruff", ["format", "--check"], listFiles(paths, PYTHON));
  },
  // A project can only be checked whole, so paths do not narrow this one.
  async tsc() {
    // The tools and the demo import the package by name, so they are checked against its published types.
    if (!existsSync(join(repositoryRoot, "dist/index.d.ts"))) await build();
    for (const project of listFiles([], [".json"]).filter(isSource)) {
      if (basename(project) === "tsconfig.json")
        await run(await ensureLinter("tsc"), ["--noEmit", "-p", project]);
    }
  },
  mypy: () => runLinter("mypy", [], listFiles(paths, PYTHON).filter(isSource)),
  "clang-tidy": () => runClangTidy(listFiles(paths, [".cpp"])),
};

await runTool(() => runChecks(LINTERS, names));
