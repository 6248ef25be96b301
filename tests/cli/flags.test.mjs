import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { GOLDEN_FOLDER } from "../js/support/golden.mjs";
import { assertSnapshot } from "../js/support/snapshots.mjs";
import { COMMANDS, programIn } from "./support/programs.mjs";

// The native program has the same definitions, less those of run and bench.
test("the commands, and their flags with choices and defaults, are those of the snapshot", async () => {
  const { succeeds } = programIn(COMMANDS.npx);
  const overview = await succeeds("--help");
  const commands = overview.split(/^Subcommands:$/m)[1].match(/(?<=^ {2})\w+/gm);
  assert.ok(commands.includes("convert"), overview);
  const pages = [overview, ...(await Promise.all(commands.map((command) => succeeds(command, "--help"))))];
  assertSnapshot(join(GOLDEN_FOLDER, "command_line.txt"), pages.join("\n").replace(/ +$/gm, ""));
});
