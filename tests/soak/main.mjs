// `npm run soak -- [node|chromium...] [--rounds N] [--large] [--no-build]`
import { test } from "node:test";
import { parseArgs } from "node:util";
import { build } from "../../tools/build/index.mjs";
import { select } from "../../tools/models/command_line.mjs";
import { runTool } from "../../tools/setup/index.mjs";

await runTool(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string", default: "1000" },
      large: { type: "boolean" },
      "no-build": { type: "boolean" },
    },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error("--rounds takes a whole number above 0.");
  if (!values["no-build"]) await build();
  // Imported this late because they need the package.
  const hosts = select("host", (await import("./hosts.mjs")).HOSTS, positionals);
  if (values.large) {
    const { checkLargeModel } = await import("./large_model.mjs");
    const names = hosts.map(([name]) => name);
    return test("a model of 2.25 GiB loads and runs", (t) => checkLargeModel(t, names));
  }
  const { endure } = await import("./endurance.mjs");
  for (const [name, open] of hosts)
    test(`the soak in ${name}`, async (t) => endure(await open(t), Number(values.rounds)));
});
