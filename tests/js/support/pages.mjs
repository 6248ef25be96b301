import { serve } from "../../../tools/serve.mjs";

/** A page at the root of a server with these options. Both end with the test. */
export async function openServedPage(t, browser, options) {
  const server = await serve(options);
  const page = await browser.newPage();
  t.after(async () => {
    await page.close();
    await server.close();
  });
  await page.goto(server.url);
  return page;
}
