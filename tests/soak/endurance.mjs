// Many rounds, with the memory measured on the way.
import assert from "node:assert/strict";

const SAMPLES = 10;
/** In MB. Allocators and compilers move the first by a few from sample to sample, and the second by far less. */
const ALLOWED_GROWTH = { process: 24, heap: 1 };

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

export async function endure(host, rounds) {
  const samples = [];
  const stretch = Math.ceil(rounds / SAMPLES);
  while (samples.length < SAMPLES) {
    await host.play(stretch);
    const memory = await host.memory();
    samples.push(memory);
    const sizes = `${megabytes(memory.process)} MB in the process, ${megabytes(memory.heap)} MB in the heap`;
    console.log(`After ${samples.length * stretch} rounds: ${sizes}`);
  }
  for (const [measure, allowed] of Object.entries(ALLOWED_GROWTH)) {
    // The first sample is the warm-up. What is not freed yet only ever adds, so the least of several counts.
    const least = (some) => Math.min(...some.map((sample) => sample[measure]));
    const growth = least(samples.slice(-3)) - least(samples.slice(1, 4));
    console.log(`The ${measure} has grown by ${megabytes(growth)} MB.`);
    assert.ok(growth <= allowed * 1e6, `The ${measure} may grow by ${allowed} MB.`);
  }
}
