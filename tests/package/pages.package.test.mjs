// The package with no bundler, wherever a page may put it.
import { join } from "node:path";
import { test } from "node:test";
import { serverWith } from "../js/support/fixtures.mjs";
import { BROWSERS } from "./support/browsers.mjs";
import { projectWith } from "./support/packed.mjs";
import { appFile, assertOutcome, MODELS, pageWith, STRICT_POLICY, serveFor } from "./support/site.mjs";

const DIST = "/node_modules/firecrest/dist";
const IMPORTS = `import * as firecrest from "${DIST}/index.js"; import { check, describeFailure } from "./check.js";`;

const SITE = {
  ...MODELS,
  "check.js": appFile("check.js"),
  "index.html": pageWith("main.js"),
  "main.js": `import { check, describeFailure } from "./check.js";
    const query = new URLSearchParams(location.search);
    globalThis.outcome = import(query.get("from") ?? "${DIST}/index.js")
      .then((firecrest) => check(firecrest, JSON.parse(query.get("options") ?? "{}")))
      .catch(describeFailure);`,
  "module_worker.html": pageWith("module_worker_page.js"),
  "module_worker_page.js": `const worker = new Worker("module_worker.js", { type: "module" });
    globalThis.outcome = new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });`,
  "module_worker.js": `${IMPORTS} check(firecrest).catch(describeFailure).then((outcome) => postMessage(outcome));`,
  "service_worker.html": pageWith("service_worker_page.js"),
  "service_worker_page.js": `globalThis.outcome = (async () => {
      await navigator.serviceWorker.register("service_worker.js", { type: "module" });
      const { port1, port2 } = new MessageChannel();
      (await navigator.serviceWorker.ready).active.postMessage(null, [port2]);
      return new Promise((resolve) => { port1.onmessage = ({ data }) => resolve(data); });
    })().catch((error) => ({ error: String(error) }));`,
  "service_worker.js": `${IMPORTS} addEventListener("message", (event) => event.waitUntil(
      check(firecrest, { cache: true }).catch(describeFailure).then((outcome) => event.ports[0].postMessage(outcome))));`,
};

const THREADED = { worker: true, threads: 2 };
const ALONE = { worker: false, threads: 1 };
const CORS = { "Access-Control-Allow-Origin": "*" };

test("the package with no bundler", async (t) => {
  const project = await projectWith(t, SITE);
  const site = (policy, options) =>
    serveFor(t, { routes: { "/": project }, headers: { "Content-Security-Policy": policy }, ...options });
  const strict = await site(STRICT_POLICY);
  const cdn = await serveFor(t, { routes: { "/": join(project, DIST) }, isolated: false, headers: CORS });
  const fromCdn = async (more) =>
    `${await site(`default-src 'self' ${cdn} 'wasm-unsafe-eval' ${more}`)}/?from=${cdn}/index.js`;
  const withOptions = (url, options) => `${url}/?options=${JSON.stringify(options)}`;

  const binary = (name) => (response) =>
    response.writeHead(302, { ...CORS, Location: `${cdn}/${name}` }).end();
  const names = ["baseline", "relaxed", "full-baseline", "full-relaxed"].map(
    (name) => `firecrest-${name}.wasm`,
  );
  const stalling = await serverWith(t, {
    ...Object.fromEntries(names.map((name) => [`/${name}`, binary(name)])),
    "/firecrest-worker.js": () => {},
  });

  const cases = {
    "from a script tag, under a strict policy": [strict, THREADED],
    "without isolation": [await site(STRICT_POLICY, { isolated: false }), { worker: true, threads: 1 }],
    "inline on two threads": [withOptions(strict, { worker: false }), { worker: false, threads: 2 }],
    "with the cache": [withOptions(strict, { cache: true }), THREADED],
    "in a module worker": [`${strict}/module_worker.html`, { worker: false, threads: 2 }],
    "in a service worker": [`${strict}/service_worker.html`, ALONE],
    "from a CDN": [await fromCdn("blob:"), THREADED],
    "from a CDN, where a policy forbids blobs": [await fromCdn(""), ALONE],
    "where a policy forbids workers": [await site(`${STRICT_POLICY}; worker-src 'none'`), ALONE],
    "under Trusted Types": [await site(`${STRICT_POLICY}; require-trusted-types-for 'script'`), ALONE],
    "where the worker's script never comes": [
      withOptions(await site(""), { runtimeFolder: stalling.url }),
      ALONE,
    ],
  };
  for (const [browser, visit] of BROWSERS) {
    for (const [name, [url, expected]] of Object.entries(cases))
      await t.test(`runs in ${browser} ${name}`, async () => assertOutcome(await visit(url), expected));
  }
});
