// `node tools/demo/export.mjs FOLDER` builds firecrest and writes the demo as a static site.
import { build } from "../build/index.mjs";
import { runTool } from "../setup/index.mjs";
import { writeSite } from "./site.mjs";

await runTool(async () => {
  const [site, ...others] = process.argv.slice(2);
  if (!site || site.startsWith("-") || others.length > 0)
    throw new Error("Usage: node tools/demo/export.mjs FOLDER");
  await build();
  writeSite(site);
  console.log(`The site is in ${site}.`);
});
