// The inside of a model's worker.
import type { Engine } from "../engine/engine.js";
import { loadInline } from "../engine/inline_loader.js";
import { nodeModules } from "../environment.js";
import type { FileSet, Stream } from "../sources/reader.js";
import { Channel } from "./channel.js";
import type { FileKey, OwnerMethods, WorkerMethods } from "./protocol.js";
import type { Port } from "./spawn.js";

const EMPTY_MODULE = [0, 97, 115, 109, 1, 0, 0, 0];

export function serveModel(port: Port): void {
  const owner = new Channel<WorkerMethods, OwnerMethods>(port);
  const takers = new Map<FileKey, (bytes: Uint8Array) => void>();
  let engine: Engine;
  let running = new AbortController();

  const streamOf =
    (file: FileKey, opening?: Promise<void>): Stream =>
    async (take) => {
      takers.set(file, take);
      await opening;
      await owner.call("send", file);
    };
  const files: FileSet = {
    openModel: () => streamOf("model"),
    openExternalData(locations) {
      const opening = locations.length > 0 ? owner.call("openExternalData", locations) : undefined;
      return locations.map((_, index) => streamOf(index, opening));
    },
  };

  owner.methods = {
    greet() {
      // A worker has the content policy of its own script, which may be stricter than the page's.
      new WebAssembly.Module(Uint8Array.from(EMPTY_MODULE));
      return { hasWebGpu: Boolean(nodeModules() ?? navigator.gpu) };
    },
    async load(settings) {
      engine = await loadInline({
        settings,
        files,
        signal: running.signal,
        binary: (edition) => owner.call("binary", edition),
        onPhase: (phase) => owner.notify("onPhase", phase),
      });
      return engine.facts;
    },
    take: (file, bytes) => takers.get(file)?.(bytes),
    run(request) {
      running = new AbortController();
      return engine.run({ ...request, gpuOutputs: new Map(), signal: running.signal });
    },
    abort: () => running.abort(),
    reset: () => engine.reset(),
    stats: () => engine.stats(),
    dispose: () => engine.dispose(),
  };
}
