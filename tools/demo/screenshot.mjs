// `node tools/demo/screenshot.mjs` remakes docs/demo.png from the dist/ that is there.
import { join } from "node:path";
import { serve } from "../serve.mjs";
import { DEMO_ROUTES } from "../serve_demo.mjs";
import { launchChromium, repositoryRoot, runTool } from "../setup/index.mjs";

await runTool(async () => {
  const browser = await launchChromium();
  const server = await serve({ routes: DEMO_ROUTES });
  try {
    const page = await browser.newPage({ viewport: { width: 1160, height: 690 } });
    await page.goto(server.url);
    // The first run of a model is the slowest, so the one on show is a later one.
    for (const digit of ["8", "3"]) {
      await page.getByRole("button", { name: `Sample ${digit}` }).click();
      await page.locator("#explained", { hasText: digit }).waitFor();
    }
    await page.screenshot({ path: join(repositoryRoot, "docs/demo.png"), fullPage: true });
  } finally {
    await browser.close();
    await server.close();
  }
});
