// Each browser as a function from a URL to what that page's `outcome` resolves to.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ensureFirefox,
  ensureNpmProject,
  ensureWebKit,
  launchChromium,
  SOFTWARE_WEBGPU_FLAGS,
} from "../../../tools/setup/index.mjs";
import { isFullMatrix } from "./site.mjs";

/** Against a hang. A development server may reload the page first. */
const PATIENCE_MILLISECONDS = 120_000;

async function outcomeOfPage(launching, url) {
  const browser = await launching;
  const timer = setTimeout(() => browser.close(), PATIENCE_MILLISECONDS);
  try {
    const page = await browser.newPage();
    await page.goto(url);
    return await page.evaluate(() => globalThis.outcome);
  } finally {
    clearTimeout(timer);
    await browser.close();
  }
}

export async function inChromium(url) {
  return outcomeOfPage(launchChromium(SOFTWARE_WEBGPU_FLAGS), url);
}

async function inFirefox(url) {
  const puppeteer = createRequire(join(await ensureNpmProject("tests/package/tools"), "/"))("puppeteer-core");
  return outcomeOfPage(puppeteer.launch({ browser: "firefox", executablePath: await ensureFirefox() }), url);
}

async function inWebKit(url) {
  const { driver, withScreen } = await ensureWebKit();
  const port = await freePort();
  // In a group of its own, so that the screen and the browser end with it.
  const child = spawn(withScreen, ["--auto-servernum", driver, "--host=127.0.0.1", `--port=${port}`], {
    env: { ...process.env, JSC_useSharedArrayBuffer: "1" },
    stdio: "ignore",
    detached: true,
  });
  const exit = once(child, "exit");
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const send = async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      body: JSON.stringify(body),
      signal,
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${JSON.stringify(value)}`);
    return value;
  };
  try {
    while (!(await send("/status").catch(() => signal.throwIfAborted()))) await sleep(100);
    const capabilities = { alwaysMatch: { timeouts: { script: PATIENCE_MILLISECONDS } } };
    const session = `/session/${(await send("/session", { capabilities })).sessionId}`;
    await send(`${session}/url`, { url });
    // The driver may answer before the page's modules have run.
    const hasStarted = { script: "return 'outcome' in globalThis", args: [] };
    while (!(await send(`${session}/execute/sync`, hasStarted))) await sleep(100);
    const script = "globalThis.outcome.then((outcome) => arguments[0](JSON.stringify(outcome)))";
    const outcome = await send(`${session}/execute/async`, { script, args: [] });
    await send(session, undefined, "DELETE");
    return JSON.parse(outcome);
  } finally {
    process.kill(-child.pid);
    await exit;
  }
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const BROWSERS = Object.entries({
  Chromium: inChromium,
  ...(isFullMatrix && { Firefox: inFirefox, WebKit: inWebKit }),
});
