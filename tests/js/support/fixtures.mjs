// Resources that end with their test.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { FirecrestError, load } from "firecrest";
import { repositoryRoot } from "../../../tools/setup/index.mjs";

export async function loadFor(t, source, options) {
  const model = await load(source, options);
  t.after(() => model.dispose());
  return model;
}

/** A temporary folder with these contents, by relative path. */
export function folderWith(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "firecrest-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

/** A `runtimeFolder` whose worker has this script. The real one is "./real.js". */
export function runtimeWithWorker(t, script) {
  const folder = folderWith(t, { "package.json": '{ "type": "module" }', "firecrest-worker.js": script });
  const link = (from, to) => symlinkSync(join(repositoryRoot, "dist", to), join(folder, from));
  for (const name of ["firecrest-baseline.wasm", "firecrest-relaxed.wasm"]) link(name, name);
  link("real.js", "firecrest-worker.js");
  return folder;
}

/** A loopback server. Each path gives bytes, or a function that answers; `requests` lists what was asked for. */
export async function serverWith(t, paths) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const answer = paths[request.url];
    if (typeof answer === "function") answer(response, request);
    else response.writeHead(answer ? 200 : 404).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** For `assert.rejects` and `assert.throws`. The message must hold each text and match each pattern. */
export function failure(code, ...parts) {
  return (error) => {
    assert.ok(error instanceof FirecrestError, error);
    assert.equal(error.code, code, error.message);
    for (const part of parts) {
      if (part instanceof RegExp) assert.match(error.message, part);
      else assert.ok(error.message.includes(part), `"${error.message}" lacks "${part}"`);
    }
    return true;
  };
}

/** Runs a module in a fresh Node, in the repository's root, and returns what it printed. */
export async function outputOfScript(script, flags = []) {
  const args = [...flags, "--input-type=module", "--eval", script];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: repositoryRoot,
    timeout: 120_000,
  });
  return stdout.trim();
}
