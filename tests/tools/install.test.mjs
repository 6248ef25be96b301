import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder, installOnce, sha256 } from "../../tools/setup/index.mjs";

process.env.FIRECREST_CACHE = mkdtempSync(join(tmpdir(), "firecrest-cache-"));
after(() => rmSync(cacheFolder(), { recursive: true }));

test("concurrent requests install once, and all wait for it", async () => {
  let installs = 0;
  const install = async (folder) => {
    installs += 1;
    mkdirSync(folder);
    await sleep(50);
    writeFileSync(join(folder, "program"), "");
  };
  const isReady = async () => existsSync(join(await installOnce("shared", install), "program"));
  assert.deepEqual(await Promise.all([isReady(), isReady(), isReady()]), [true, true, true]);
  assert.equal(installs, 1);
});

test("a failed install is begun again from nothing", async () => {
  const breakOff = async (folder) => {
    mkdirSync(join(folder, "half"), { recursive: true });
    throw new Error("connection lost");
  };
  await assert.rejects(installOnce("broken", breakOff), /connection lost/);
  const folder = await installOnce("broken", async (path) => mkdirSync(path));
  assert.deepEqual(readdirSync(folder), [".installed"]);
});

test("the lock of a killed process expires", { timeout: 10_000 }, async () => {
  const lock = cacheFolder("locks", sha256("abandoned"));
  mkdirSync(cacheFolder("locks"), { recursive: true });
  writeFileSync(lock, "");
  utimesSync(lock, 0, 0);
  await installOnce("abandoned", async (path) => mkdirSync(path));
  assert.equal(existsSync(lock), false);
});
