// Times probe.c. Runs in a fresh Node process or a fresh page.

const MILLISECONDS_EACH = 1000;

/** @typedef {{ multiplyAddsPerSecond: number, bytesPerSecond: number }} Peaks */

/**
 * @param {{ binary: number[] }} job
 * @returns {Promise<Peaks>}
 */
export default async function probe({ binary }) {
  const { instance } = await WebAssembly.instantiate(Uint8Array.from(binary));
  const { multiplyAdd, fill, read } = /** @type {Record<string, () => number>} */ (instance.exports);
  fill();
  return { multiplyAddsPerSecond: bestRate(multiplyAdd), bytesPerSecond: bestRate(read) };
}

/** @param {() => number} work Returns how much it did. */
function bestRate(work) {
  let best = 0;
  const deadline = performance.now() + MILLISECONDS_EACH;
  while (performance.now() < deadline) {
    const start = performance.now();
    const amount = work();
    best = Math.max(best, (amount * 1000) / (performance.now() - start));
  }
  return best;
}
