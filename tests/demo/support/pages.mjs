// Opens the demo's pages in a Chromium that can reach nothing but the tests' servers.
import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { serve } from "../../../tools/serve.mjs";
import { DEMO_ROUTES } from "../../../tools/serve_demo.mjs";
import { launchChromium, SOFTWARE_WEBGPU_FLAGS } from "../../../tools/setup/index.mjs";

/** @import { Page } from "playwright-core" */

const PATIENCE_MILLISECONDS = 30_000;
const LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

const launch = (flags) => launchChromium([...LOOPBACK_ONLY, ...flags]);

// A software GPU would draw the pages too, and slowly, so only a test that needs one gets it.
const plainBrowser = await launch(["--disable-gpu"]);
after(() => plainBrowser.close());

/**
 * The page and its server end with the test, which fails if the page has left an error uncaught.
 * `missing` names a file to answer with 404, and `prepare` gets the page before it loads.
 */
export async function openPage(t, path, { width = 1200, missing, prepare, webgpu, ...serving } = {}) {
  const server = await serve({ routes: DEMO_ROUTES, ...serving });
  const browser = webgpu ? await launch(SOFTWARE_WEBGPU_FLAGS) : plainBrowser;
  const context = await browser.newContext({ viewport: { width, height: 900 } });
  const page = await context.newPage();
  const uncaught = [];
  page.on("pageerror", (error) => uncaught.push(error.message));
  t.after(async () => {
    await (webgpu ? browser : context).close();
    await server.close();
    assert.deepEqual(uncaught, []);
  });
  if (missing) await context.route(`**/${missing}`, (route) => route.fulfill({ status: 404 }));
  await prepare?.(page);
  await page.goto(`${server.url}/${path}`);
  return page;
}

/**
 * Waits for an element to show a text, and else reports the one that it shows.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} expected
 */
export async function assertText(page, selector, expected) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  let text;
  do {
    text = await page.locator(selector).first().innerText();
    if (typeof expected === "string" ? text === expected : expected.test(text)) return;
    await setTimeout(50);
  } while (Date.now() < deadline);
  const alerts = await page.getByRole("alert").allInnerTexts();
  assert.fail(`${selector} shows "${text}", not ${expected}. ${alerts.join(" ")}`);
}

/** @param {Page} page */
export async function assertFitsWidth(page) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}

/** @param {Page} page */
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page */
export async function press(page, ...keys) {
  for (const key of keys.flat()) await page.keyboard.press(key);
}

/**
 * Draws on the pad with the mouse.
 * @param {Page} page
 * @param {string[]} strokes Each is "x,y" points in a square of side 100.
 * @param {{ offset: number, size: number }} place In shares of the pad's side.
 */
export async function draw(page, strokes, { offset, size } = { offset: 0.15, size: 0.7 }) {
  await page.locator("#pad").scrollIntoViewIfNeeded();
  const pad = await page.locator("#pad").boundingBox();
  const toPixels = (text) => pad.width * (offset + (size * Number(text)) / 100);
  for (const stroke of strokes) {
    for (const [index, point] of stroke.split(" ").entries()) {
      const [x, y] = point.split(",").map(toPixels);
      await page.mouse.move(pad.x + x, pad.y + y);
      if (index === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
}
