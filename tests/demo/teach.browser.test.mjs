import assert from "node:assert/strict";
import { test } from "node:test";
import { loadFor } from "../js/support/fixtures.mjs";
import { assertFitsWidth, assertText, click, draw, openPage, press } from "./support/pages.mjs";

test("a drawn symbol is learnt as the loss falls, and the tuned model downloads", async (t) => {
  const page = await openPage(t, "teach.html");
  await page.getByLabel("This is").fill("<b>X</b>");
  for (const strokes of [
    ["0,0 100,100", "100,0 0,100"],
    ["15,0 85,100", "80,0 20,100"],
  ]) {
    await draw(page, strokes);
    await click(page, "Add example");
  }
  await click(page, "Train");
  await assertText(page, "#status", /^Trained on 2 examples/);
  const [first, last] = await Promise.all(["#first-loss", "#last-loss"].map((loss) => page.innerText(loss)));
  assert.ok(Number(last) < Number(first) / 10, `The loss went from ${first} to ${last}.`);
  assert.equal(await page.locator("#loss-line").evaluate((line) => line.points.length), 100);

  await draw(page, ["5,5 90,100", "95,0 10,95"]);
  await assertText(page, "#answer", "<b>X</b>");
  assert.match(await page.innerText("#before"), /^\d$/);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#downloads a")]);
  assert.deepEqual((await loadFor(t, await download.path())).outputs[0].shape, ["batch", 11]);

  await click(page, "Start over");
  await assertText(page, "#answer", "?");
  assert.equal(await page.locator("#bars li").count(), 10);
});

test("on a phone, the keyboard alone teaches stars, and missing steps are explained", async (t) => {
  const page = await openPage(t, "teach.html", { width: 320 });
  await assertText(page, "#status", "0 examples to learn from");
  await page.getByLabel("This is").focus();
  await press(page, "7", "Enter");
  await assertText(page, "#example-error", "Draw something first.");
  await page.getByRole("button", { name: "Train" }).press("Enter");
  await assertText(page, "#error", "Add an example first.");

  await press(page, "Shift+Tab", "Enter", "Tab", "Enter");
  await assertText(page, "#status", "3 examples to learn from");
  await press(page, "Tab", "Tab", "Tab", "Enter");
  await assertText(page, "#answer", "★");
  await assertFitsWidth(page);
});
