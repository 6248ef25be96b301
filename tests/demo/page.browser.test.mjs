import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "../../tools/serve.mjs";
import { DEMO_ROUTES } from "../../tools/serve_demo.mjs";
import { ensureChromium } from "../../tools/setup/index.mjs";

/** @import { Page } from "playwright-core" */

/** Each digit's strokes, as "x,y" points in a square of side 100. */
const STROKES = {
  0: ["50,0 25,15 15,50 25,85 50,100 75,85 85,50 75,15 50,0"],
  1: ["52,0 48,100"],
  2: ["20,22 35,3 60,0 78,18 72,45 18,98 88,98"],
  3: ["20,8 50,0 75,15 70,38 42,48 75,58 80,82 52,100 18,90"],
  4: ["35,0 15,60 88,60", "68,5 68,100"],
  5: ["80,0 28,0 24,42 55,38 80,58 76,86 48,100 18,90"],
  6: ["68,0 36,22 20,62 30,94 56,100 78,80 70,56 46,52 22,70"],
  7: ["15,0 85,0 42,100"],
  8: ["50,0 24,12 28,36 74,62 78,88 50,100 22,88 26,62 72,36 76,12 50,0"],
  9: ["76,14 50,0 24,14 22,38 48,50 76,36 76,14 68,100"],
};

const browser = await chromium.launch({ executablePath: await ensureChromium(), args: ["--disable-quic"] });
after(() => browser.close());

/**
 * @param {import("node:test").TestContext} t
 * @param {{ isolated?: boolean, width?: number, missing?: string }} [conditions]
 */
async function openDemo(t, { isolated = true, width = 1000, missing } = {}) {
  const server = await serve({ routes: DEMO_ROUTES, isolated });
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  t.after(async () => {
    await page.close();
    await server.close();
  });
  if (missing) await page.route(`**/${missing}`, (route) => route.fulfill({ status: 404 }));
  await page.goto(server.url);
  await page.locator("#status", { hasNotText: "Loading" }).waitFor();
  if (!missing) assert.equal(await page.textContent("#error"), "");
  return page;
}

/**
 * @param {Page} page
 * @param {string[]} strokes
 * @param {{ offset: number, size: number }} place In shares of the pad's side.
 */
async function draw(page, strokes, { offset, size }) {
  const pad = await page.locator("#pad").boundingBox();
  assert.ok(pad);
  const toPixels = (/** @type {string} */ text) => pad.width * (offset + (size * Number(text)) / 100);
  for (const stroke of strokes) {
    for (const [index, point] of stroke.split(" ").entries()) {
      const [x = 0, y = 0] = point.split(",").map(toPixels);
      await page.mouse.move(pad.x + x, pad.y + y);
      if (index === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
}

/**
 * Results arrive a moment after the stroke, so this waits for the right one before it reports another.
 * @param {Page} page
 * @param {string} expected
 */
async function assertAnswer(page, expected) {
  await Promise.allSettled([page.locator("#answer", { hasText: expected }).waitFor({ timeout: 10_000 })]);
  assert.equal(await page.textContent("#answer"), expected);
}

test("each drawn digit is recognised, and Clear forgets it", async (t) => {
  const page = await openDemo(t);
  for (const [digit, strokes] of Object.entries(STROKES)) {
    await draw(page, strokes, { offset: 0.15, size: 0.7 });
    await assertAnswer(page, digit);
    await page.getByRole("button", { name: "Clear" }).click();
    await assertAnswer(page, "?");
  }
});

test("the keyboard alone picks a sample, and the page tells how it ran", async (t) => {
  const page = await openDemo(t);
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await assertAnswer(page, "2");
  assert.match(await page.locator("#bars .best").innerText(), /^2\s+(9\d(\.\d)?|100)%$/);
  assert.equal(await page.textContent("#backend"), "cpu");
  assert.match(await page.innerText("#threads"), /^[1-9]\d*$/);
  assert.match(await page.innerText("#time"), /^\d+\.\d+ ms$/);
});

test("at a phone's width, a small digit in a corner replaces a sample and is recognised", async (t) => {
  const page = await openDemo(t, { width: 320 });
  await page.getByRole("button", { name: "Sample 8" }).click();
  await assertAnswer(page, "8");
  await draw(page, STROKES[7], { offset: 0.05, size: 0.4 });
  await assertAnswer(page, "7");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("without cross-origin isolation it runs on one thread", async (t) => {
  const page = await openDemo(t, { isolated: false });
  await page.getByRole("button", { name: "Sample 5" }).click();
  await assertAnswer(page, "5");
  assert.equal(await page.textContent("#threads"), "1");
});

for (const missing of ["digits.onnx", "samples.json", "dist/index.js"]) {
  test(`the page names ${missing} when it is missing`, async (t) => {
    const page = await openDemo(t, { missing });
    assert.match(await page.getByRole("alert").innerText(), new RegExp(missing));
  });
}
