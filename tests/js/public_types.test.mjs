import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { test } from "node:test";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { GOLDEN_FOLDER } from "./support/golden.mjs";
import { assertSnapshot } from "./support/snapshots.mjs";

const DIST = join(repositoryRoot, "dist");
/** Its source is generated and committed, so a change to it shows anyway. */
const OPERATOR_TABLE = "types/graph/operator_table.d.ts";

test("the published types are those of the snapshot, comments aside", () => {
  const files = readdirSync(DIST, { recursive: true })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => path.endsWith(".d.ts") && path !== OPERATOR_TABLE);
  const declarationsIn = (path) =>
    readFileSync(join(DIST, path), "utf8").replace(/^ *\/\*\*.*?\*\/\n/gms, "");
  const text = files.sort().map((path) => `// ${path}\n${declarationsIn(path)}`);
  assertSnapshot(join(GOLDEN_FOLDER, "public_types.txt"), text.join("\n"));
});
