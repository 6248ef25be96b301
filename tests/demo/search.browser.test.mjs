import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../../tools/serve.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { tinyEncoderFiles } from "./support/models.mjs";
import { assertFitsWidth, assertText, click, openPage, press } from "./support/pages.mjs";

const REPOSITORY = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/";

/** Opens the page with a local folder in place of the hub. `hub.intercept` may answer a request first. */
async function openSearch(t, conditions) {
  const headers = { "Access-Control-Allow-Origin": "*" };
  const server = await serve({ routes: { "/": folderWith(t, tinyEncoderFiles()) }, headers });
  t.after(() => server.close());
  const hub = { requests: [], intercept: undefined };
  const prepare = (page) =>
    page.context().route(/^https:/, async (route) => {
      const name = route.request().url().replace(REPOSITORY, "");
      hub.requests.push(name);
      if (await hub.intercept?.(name, route)) return;
      await route.fulfill({ response: await route.fetch({ url: `${server.url}/${name}` }) });
    });
  return { hub, page: await openPage(t, "search.html", { prepare, ...conditions }) };
}

const resultsOf = (page) =>
  page
    .locator("#results li")
    .evaluateAll((items) =>
      items.map((item) => [...item.children].map((cell) => cell.textContent).join("|")),
    );

test("nothing downloads until asked; then lines are ranked by meaning, and later with no hub", async (t) => {
  const { page, hub } = await openSearch(t, { width: 320 });
  await page.getByLabel("Your lines").fill("A storm\n\nThe <i>kitten</i>\nA cat in the rain\nA storm");
  await page.getByLabel("Search for").fill("my pet");
  assert.deepEqual(hub.requests, []);

  await press(page, "Tab", "Enter");
  await assertText(page, "#status", /^Searched 3 lines/);
  assert.deepEqual(await resultsOf(page), [
    "The <i>kitten</i>||1.00",
    "A cat in the rain||0.71",
    "A storm||0.00",
  ]);
  assert.match(await page.textContent("#bytes"), /^(\d+ B) of \1$/);
  assert.deepEqual(hub.requests.toSorted(), Object.keys(tinyEncoderFiles()));
  await assertFitsWidth(page);

  // The focus has moved to the query.
  await press(page, "ControlOrMeta+a");
  await page.keyboard.type("weather");
  await assertText(page, "#results .line", "A storm");
  // Only its first tokens count, and they are all about the weather.
  await page.getByLabel("Your lines").fill(`${"rain ".repeat(254)}${"cat ".repeat(500)}`);
  await assertText(page, "#status", /^Searched 1 line in/);
  await assertText(page, "#results .value", "1.00");

  hub.intercept = (_, route) => route.abort().then(() => true);
  await page.reload();
  await page.getByLabel("Your lines").fill("A storm\nRestart the router");
  await page.getByLabel("Search for").fill("no internet");
  await click(page, "Download the model");
  await assertText(page, "#results .line", "Restart the router");
});

test("a download can be cancelled, a failed one is explained, and either can be tried again", async (t) => {
  const { page, hub } = await openSearch(t);
  hub.intercept = (name) => name.endsWith(".onnx");
  await Promise.all([page.waitForRequest(/\.onnx$/), click(page, "Download the model")]);
  assert.ok(await page.getByRole("progressbar").isVisible());
  await click(page, "Cancel");
  await assertText(page, "#status", "The download was cancelled.");
  assert.equal(await page.getByRole("alert").count(), 0);

  const headers = { "Access-Control-Allow-Origin": "*" };
  hub.intercept = (name, route) =>
    name.endsWith(".onnx") && route.fulfill({ status: 404, headers }).then(() => true);
  await click(page, "Download the model");
  await assertText(page, "#error", /model_quantized\.onnx.*404/);

  hub.intercept = undefined;
  await click(page, "Download the model");
  await assertText(page, "#results .line", /router/);
  assert.equal(await page.getByRole("alert").count(), 0);
});
