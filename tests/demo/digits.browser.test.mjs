import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsWidth, assertText, click, draw, openPage, press } from "./support/pages.mjs";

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

async function openDemo(t, conditions) {
  const page = await openPage(t, "", conditions);
  await assertText(page, "#status", "Waiting for a digit");
  return page;
}

const saliencyOf = (page) =>
  page
    .locator("#saliency")
    .evaluate((canvas) => [...canvas.getContext("2d").getImageData(0, 0, 28, 28).data]);

test("each drawn digit is recognised, and Clear forgets it", async (t) => {
  const page = await openDemo(t);
  for (const [digit, strokes] of Object.entries(STROKES)) {
    await draw(page, strokes);
    await assertText(page, "#answer", digit);
    await click(page, "Clear");
    await assertText(page, "#answer", "?");
  }
});

test("the saliency map follows the chosen digit, with no network and none of the other pages' code", async (t) => {
  const urls = [];
  const page = await openDemo(t, {
    prepare: (page) => page.on("request", (request) => urls.push(request.url())),
  });
  await click(page, "Sample 3");
  await assertText(page, "#explained", "the digit 3");
  const forThree = await saliencyOf(page);
  assert.ok(forThree.some(Boolean));

  await page.context().setOffline(true);
  await page.getByLabel("Explain").selectOption("8");
  await assertText(page, "#explained", "the digit 8");
  assert.notDeepEqual(await saliencyOf(page), forThree);
  await click(page, "Clear");
  await assertText(page, "#explained", "the answer");
  assert.ok(!(await saliencyOf(page)).some(Boolean));

  const { origin } = new URL(page.url());
  const isForeign = (url) => new URL(url).origin !== origin || /node_modules|search|inspect|teach/.test(url);
  assert.deepEqual(urls.filter(isForeign), []);
});

test("the keyboard alone draws and picks a sample, and the page tells how it ran", async (t) => {
  const page = await openDemo(t);
  await page.getByRole("button", { name: "Clear" }).focus();
  await press(page, "Tab", Array(5).fill("ArrowUp"), "Space", Array(10).fill("ArrowDown"), "Space");
  await assertText(page, "#answer", "1");
  await press(page, "Tab", "Tab", "Tab", "Enter");
  await assertText(page, "#answer", "2");
  assert.match(await page.locator("#bars .best").innerText(), /^2\s+(9\d(\.\d)?|100)%$/);
  assert.equal(await page.textContent("#backend"), "cpu");
  assert.match(await page.innerText("#threads"), /^[1-9]\d*$/);
  assert.match(await page.innerText("#time"), /^\d+\.\d+ ms$/);
});

test("on a phone with no cross-origin isolation, a small digit in a corner replaces a sample", async (t) => {
  const page = await openDemo(t, { width: 320, isolated: false });
  await click(page, "Sample 8");
  await assertText(page, "#answer", "8");
  await draw(page, STROKES[7], { offset: 0.05, size: 0.4 });
  await assertText(page, "#answer", "7");
  assert.equal(await page.textContent("#threads"), "1");
  await assertFitsWidth(page);
});

for (const missing of ["digits.onnx", "samples.json", "dist/index.js"]) {
  test(`the page names ${missing} when it is missing`, async (t) => {
    await assertText(await openPage(t, "", { missing }), "#error", new RegExp(missing));
  });
}

test("digits are still read when the saliency map cannot load", async (t) => {
  const page = await openDemo(t, { missing: "dist/graph.js" });
  await assertText(page, "#saliency-error", /^The saliency map could not be loaded/);
  await click(page, "Sample 5");
  await assertText(page, "#answer", "5");
});
