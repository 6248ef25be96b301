// `node tools/demo/screenshot.mjs` remakes docs/demo.png from the dist/ that is there.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "../serve.mjs";
import { DEMO_ROUTES } from "../serve_demo.mjs";
import { ensureChromium, repositoryRoot, runTool } from "../setup/index.mjs";

await runTool(async () => {
  const browser = await chromium.launch({ executablePath: await ensureChromium() });
  const server = await serve({ routes: DEMO_ROUTES });
  try {
    const page = await browser.newPage({ viewport: { width: 1160, height: 670 } });
    await page.goto(server.url);
    await page.getByRole("button", { name: "Sample 3" }).click();
    await page.locator("#explained", { hasText: "3" }).waitFor();
    await page.screenshot({ path: join(repositoryRoot, "docs/demo.png") });
  } finally {
    await browser.close();
    await server.close();
  }
});
