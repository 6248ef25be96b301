import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { load, tensor } from "firecrest";
import { repositoryRoot } from "../../tools/setup/index.mjs";
import { failure, folderWith, loadFor, outputOfScript, serverWith } from "./support/fixtures.mjs";
import { rotationCase, rotationsModel, splitTableModel } from "./support/models.mjs";

const WIDTH = 64;
const LAYERS = 6;
const LAYER_BYTES = WIDTH * WIDTH * 4;
const { x, y } = rotationCase(2, WIDTH, (LAYERS * (LAYERS + 1)) / 2);

/** A folder with m.crest, and its parts if any. */
function converted(t, onnx, ...flags) {
  const folder = folderWith(t, { "m.onnx": onnx });
  const program = join(repositoryRoot, "dist/cli/main.mjs");
  execFileSync(process.execPath, [program, "convert", "m.onnx", "-o", "m.crest", ...flags], { cwd: folder });
  return folder;
}

const layersFile = (t) => readFileSync(join(converted(t, rotationsModel(WIDTH, LAYERS)), "m.crest"));

/** Serves all but the last layer. `response` resolves once that is sent. */
async function serverThatWithholds(t, bytes) {
  let onSent;
  const response = new Promise((resolve) => {
    onSent = resolve;
  });
  const { url } = await serverWith(t, {
    "/m.crest": (answer) => answer.write(bytes.subarray(0, -LAYER_BYTES), () => onSent(answer)),
  });
  return { url: `${url}/m.crest`, response };
}

/** Gives a piece on each turn of the event loop, once its reader has asked for one. */
function trickle(bytes, pieceSize) {
  let sent = 0;
  const stream = new ReadableStream(
    {
      async pull(controller) {
        await setImmediate();
        if (sent >= bytes.length) return controller.close();
        controller.enqueue(Uint8Array.from(bytes.subarray(sent, sent + pieceSize)));
        sent += pieceSize;
      },
    },
    { highWaterMark: 0 },
  );
  return new Response(stream);
}

test("weights are read while the end of the file is withheld", async (t) => {
  const bytes = layersFile(t);
  // Only reading the last layer that is sent can find this.
  bytes[bytes.length - LAYER_BYTES - 1] ^= 1;
  const { url } = await serverThatWithholds(t, bytes);
  await assert.rejects(load(url), failure("INVALID_MODEL", "checksum"));
});

test("a model whose end comes late gives the right results", async (t) => {
  const bytes = layersFile(t);
  const { url, response } = await serverThatWithholds(t, bytes);
  const loading = loadFor(t, url);
  // By the end of another whole load, the first has most likely done what it can.
  await loadFor(t, bytes);
  (await response).end(bytes.subarray(-LAYER_BYTES));
  assert.deepEqual((await (await loading).run({ x })).y, y);
});

test("a connection that breaks, or ends early, rejects the load", async (t) => {
  const endings = [
    [(response) => response.destroy(), failure("READ_FAILED", "m.crest")],
    [(response) => response.end(), failure("INVALID_MODEL", "truncated")],
  ];
  const bytes = layersFile(t);
  for (const [end, expected] of endings) {
    const { url, response } = await serverThatWithholds(t, bytes);
    const rejection = assert.rejects(load(url), expected);
    await loadFor(t, bytes);
    end(await response);
    await rejection;
  }
});

test("an abort in mid-stream rejects the load and closes the connection", async (t) => {
  const bytes = layersFile(t);
  for (const sourceOf of [(url) => url, fetch]) {
    const { url, response } = await serverThatWithholds(t, bytes);
    const controller = new AbortController();
    const rejection = assert.rejects(
      load(await sourceOf(url), { signal: controller.signal }),
      failure("ABORTED"),
    );
    const closed = once(await response, "close");
    await loadFor(t, bytes);
    controller.abort();
    await Promise.all([rejection, closed]);
  }
});

test("parts that trickle in side by side give the right results on both backends", async (t) => {
  const folder = converted(t, rotationsModel(WIDTH, LAYERS), "--split", "10000");
  const parts = readdirSync(folder).filter((name) => name.includes(".part"));
  assert.ok(parts.length > LAYERS);
  for (const backend of ["cpu", "reference"]) {
    const externalData = new Map(parts.map((name) => [name, trickle(readFileSync(join(folder, name)), 37)]));
    const model = await loadFor(t, readFileSync(join(folder, "m.crest")), { backend, externalData });
    assert.deepEqual((await model.run({ x })).y, y);
  }
});

test("a model whose layout needs a weight that is yet to come waits for it", async (t) => {
  const folder = converted(t, splitTableModel(2000), "--skip", "fold", "--split", "6000");
  // A part is first read when the loader opens it, which is just before the layout.
  const externalData = { "m.crest.part2": trickle(readFileSync(join(folder, "m.crest.part2")), 37) };
  const model = await loadFor(t, readFileSync(join(folder, "m.crest")), { externalData });
  const { high } = await model.run({});
  assert.deepEqual(high, tensor(Array.from({ length: 1000 }, (_, index) => 1000 + index)));
});

test("bytes are let go once they are packed, before the end has come", async (t) => {
  const path = join(converted(t, rotationsModel(WIDTH, LAYERS)), "m.crest");
  // The stream holds back its last layer until the pieces of all others have been collected.
  const script = `
    import { readFileSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import { load } from "firecrest";
    const bytes = readFileSync(${JSON.stringify(path)});
    const layer = (fromEnd) => Uint8Array.from(bytes.subarray(-fromEnd * ${LAYER_BYTES}).subarray(0, ${LAYER_BYTES}));
    const sent = [];
    const stream = new ReadableStream({
      start(controller) {
        controller.enqueue(bytes.subarray(0, -${LAYERS * LAYER_BYTES}));
        for (let left = ${LAYERS}; left > 1; left--) {
          const piece = layer(left);
          sent.push(new WeakRef(piece));
          controller.enqueue(piece);
        }
      },
      async pull(controller) {
        // The reader may still hold the piece that it took last.
        for (sent.pop(); sent.some((piece) => piece.deref()); gc()) await setTimeout(20);
        controller.enqueue(layer(1));
        controller.close();
      },
    }, { highWaterMark: 0 });
    await load(new Response(stream));
    console.log(sent.length, "collected");`;
  assert.equal(await outputOfScript(script, ["--expose-gc"]), `${LAYERS - 2} collected`);
});
