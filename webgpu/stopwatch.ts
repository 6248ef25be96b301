import type { Gpu } from "./gpu.js";
import type { Download } from "./readback.js";
import { bytesOf, spanOf, USAGE } from "./store.js";

/** The timing of one submit. */
interface Lap {
  timestampWrites?: GPUComputePassTimestampWrites;
  resolve(encoder: GPUCommandEncoder): void;
  downloads: Download[];
  /** For once the work is done and the downloads have come. */
  milliseconds(): number;
}

/** Times work by the GPU's clock. On a device without timestamp queries, the time includes the round trip. */
export class Stopwatch {
  #queries: { querySet: GPUQuerySet; results: GPUBuffer } | undefined;

  constructor(private readonly gpu: Gpu) {}

  start(): Lap {
    const { device } = this.gpu;
    if (!device.features.has("timestamp-query")) {
      const start = performance.now();
      return { resolve() {}, downloads: [], milliseconds: () => performance.now() - start };
    }
    const nanoseconds = new BigInt64Array(2);
    this.#queries ??= this.gpu.checked(() => ({
      querySet: device.createQuerySet({ type: "timestamp", count: 2 }),
      results: device.createBuffer({ size: nanoseconds.byteLength, usage: USAGE.queries | USAGE.copySource }),
    }));
    const { querySet, results } = this.#queries;
    return {
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
      resolve: (encoder) => encoder.resolveQuerySet(querySet, 0, 2, results, 0),
      downloads: [{ from: spanOf(results), into: bytesOf(nanoseconds) }],
      // The GPU's clock may be reset between the two.
      milliseconds: () => Math.max(0, Number(nanoseconds[1] - nanoseconds[0]) / 1e6),
    };
  }

  /** The next `start` makes new queries. */
  destroy(): void {
    this.#queries?.querySet.destroy();
    this.#queries?.results.destroy();
    this.#queries = undefined;
  }
}
