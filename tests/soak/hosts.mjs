// The soak in Node and in Chromium. Each host gives `play(count)` and `memory()`, and ends with its test.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { load } from "firecrest";
import { serve } from "../../tools/serve.mjs";
import { launchChromium, outputOf, repositoryRoot } from "../../tools/setup/index.mjs";
import { assertSameResults, referenceResults } from "../backends/support/suite.mjs";
import { folderWith } from "../js/support/fixtures.mjs";
import { soakSample } from "./model.mjs";
import { Soak } from "./rounds.mjs";

/** A page ends a worker that had threads a second late, and finalizers run after a collection. */
const SETTLING_MILLISECONDS = 1200;

export async function serveSite(t, files) {
  const site = folderWith(t, { "index.html": "<!doctype html>", ...files });
  const routes = { "/": site, "/dist/": join(repositoryRoot, "dist"), "/soak/": import.meta.dirname };
  const server = await serve({ routes });
  t.after(() => server.close());
  return { site, url: server.url };
}

export async function openChromium(t, url) {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  return { browser, page };
}

async function settle(collectGarbage) {
  await collectGarbage();
  await setTimeout(SETTLING_MILLISECONDS);
  await collectGarbage();
}

async function inNode(t) {
  const subject = soakSample();
  const { url } = await serveSite(t, { "model.onnx": subject.model });
  const soak = await Soak.start(load, `${url}/model.onnx`, subject.runs);
  assertSameResults(soak.firstResults, await referenceResults(subject));
  return {
    play: (count) => soak.play(count),
    async memory() {
      setFlagsFromString("--expose-gc");
      await settle(runInNewContext("gc"));
      const { rss, heapUsed } = process.memoryUsage();
      return { process: rss, heap: heapUsed };
    },
  };
}

async function inChromium(t) {
  const subject = soakSample();
  const { url } = await serveSite(t, { "model.onnx": subject.model });
  const { browser, page } = await openChromium(t, url);
  const firstResults = await page.evaluate(async (runs) => {
    const [{ load }, { Soak }] = await Promise.all([import("/dist/index.js"), import("/soak/rounds.mjs")]);
    globalThis.soak = await Soak.start(load, "/model.onnx", runs);
    return soak.firstResults;
  }, subject.runs);
  assertSameResults(firstResults, await referenceResults(subject));
  const [ofBrowser, ofPage] = [
    await browser.newBrowserCDPSession(),
    await page.context().newCDPSession(page),
  ];
  return {
    play: (count) => page.evaluate((count) => soak.play(count), count),
    async memory() {
      await settle(() => page.requestGC());
      const { processInfo } = await ofBrowser.send("SystemInfo.getProcessInfo");
      const renderers = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
      const kibibytes = outputOf("ps", ["-o", "rss=", "-p", renderers.join()]).split("\n");
      return {
        process: kibibytes.reduce((sum, size) => sum + 1024 * Number(size), 0),
        heap: (await ofPage.send("Runtime.getHeapUsage")).usedSize,
      };
    },
  };
}

export const HOSTS = { node: inNode, chromium: inChromium };
