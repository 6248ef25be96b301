// Runs each bundler in a project, as its users do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { ensureModernNode, ensureNpmProject } from "../../../tools/setup/index.mjs";
import { runIn } from "./packed.mjs";

const tools = join(await ensureNpmProject("tests/package/tools"), "node_modules");
const node = await ensureModernNode();

/** A `version` is the name under which tests/package/tools installs it. */
const viteOf = (version) => join(tools, version, "bin/vite.js");

export const vite = (project, args, version = "vite") => runIn(project, node, [viteOf(version), ...args]);

/** Resolves to what `visit` makes of the development server's origin. */
export async function withViteServer(project, visit, version = "vite") {
  const server = spawn(node, [viteOf(version), "--host", "127.0.0.1", "--port", "0"], {
    cwd: project,
    env: { ...process.env, NO_COLOR: "1" },
  });
  const exit = once(server, "exit");
  try {
    let output = "";
    for await (const text of server.stdout.iterator({ destroyOnReturn: false })) {
      output += text;
      const origin = output.match(/(http:\S+)\//)?.[1];
      if (origin) return await visit(origin);
    }
    assert.fail(`Vite ended without serving: ${output}`);
  } finally {
    server.kill();
    await exit;
  }
}

/** Rejects on an error, and resolves to webpack's report, which holds the warnings. */
export async function webpack(project, options) {
  const script = `const options = ${JSON.stringify({ mode: "production", ...options })};
    require(${JSON.stringify(join(tools, "webpack"))})(options, (error, stats) => {
      if (error || stats.hasErrors()) throw error ?? new Error(stats.toString("errors-only"));
      console.error(stats.toString("errors-warnings"));
    })`;
  return (await runIn(project, node, ["--eval", script])).stderr.trim();
}

/** Bundles into the folder `out`, and then runs the line that docs/deployment.md gives. */
export async function esbuild(project, out, args) {
  await runIn(project, join(tools, ".bin/esbuild"), ["--bundle", `--outdir=${out}`, ...args]);
  await runIn(project, "sh", ["-c", `cp node_modules/firecrest/dist/firecrest-* ${out}/`]);
}
