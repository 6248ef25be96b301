// `npm run format -- [PATH...]` formats C++, JavaScript, TypeScript and Python in place, and sorts imports.
import { runTool } from "../setup/index.mjs";
import { CPP, listFiles, PYTHON, WEB } from "./files.mjs";
import { runLinter } from "./programs.mjs";

await runTool(async () => {
  const paths = process.argv.slice(2);
  if (listFiles(paths, [...CPP, ...WEB, ...PYTHON]).length === 0) {
    throw new Error(`There is nothing to format in ${paths.join(", ")}.`);
  }
  await runLinter("clang-format", ["-i"], listFiles(paths, CPP));
  await runLinter("biome", ["check", "--write", "--linter-enabled=false"], listFiles(paths, WEB));
  await runLinter("ruff", ["check", "--quiet", "--select=I", "--fix"], listFiles(paths, PYTHON));
  await runLinter("ruff", ["format", "--quiet"], listFiles(paths, PYTHON));
});
