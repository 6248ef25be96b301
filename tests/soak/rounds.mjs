// The rounds of the soak. This also runs in a page, so it imports nothing.

const PLACEMENTS = [
  { worker: false, threads: 1 },
  { worker: false, threads: 2 },
  { worker: true, threads: 1 },
  { worker: true, threads: 2 },
];
const ABORTED_PHASES = ["download", "optimize", "prepare"];

const integer = (value) => ({ dtype: "int64", shape: [], data: BigInt64Array.of(value) });

/** Equal only for the same bits. */
const fingerprint = (outputs) =>
  Object.entries(outputs)
    .map(([name, { shape, data }]) => `${name} [${shape}] ${new Uint8Array(data.buffer)}`)
    .join("\n");

async function expectFailure(code, work) {
  const outcome = await work.then(
    () => "success",
    (error) => error,
  );
  if (outcome.code !== code) throw new Error(`Expected ${code}, but got ${outcome}`);
}

export class Soak {
  #round = 0;

  /** `runs` are good feeds for the model at `url`. */
  static async start(load, url, runs) {
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    // It lives through all rounds, which shows a leak inside an instance.
    const resident = await load(bytes, PLACEMENTS[0]);
    const firstResults = await Promise.all(runs.map((feeds) => resident.run(feeds)));
    return Object.assign(new Soak(), { load, url, runs, bytes, resident, firstResults });
  }

  async play(count) {
    for (const end = this.#round + count; this.#round < end; this.#round++) {
      await this.#playRound().catch((cause) => {
        throw new Error(`Round ${this.#round} failed: ${cause.message}`, { cause });
      });
    }
  }

  async #playRound() {
    const placement = PLACEMENTS[this.#round % PLACEMENTS.length];
    const lap = Math.floor(this.#round / PLACEMENTS.length);
    // These take the most time, so each lap has them once, each time in another placement.
    const hasExtras = placement === PLACEMENTS[lap % PLACEMENTS.length];
    const [model] = await Promise.all([
      this.load(lap % 3 ? this.bytes : this.url, placement),
      hasExtras && this.#failToLoad(placement, lap),
      ...(hasExtras ? this.#queueRuns(this.resident, lap) : []),
    ]);
    if (model.worker !== placement.worker || model.threads !== placement.threads)
      throw new Error(`The model did not get ${JSON.stringify(placement)}.`);
    await Promise.all([
      ...this.#queueRuns(model, lap),
      model.dispose(),
      expectFailure("DISPOSED", model.run(this.runs[0])),
      model.dispose(),
    ]);
  }

  #failToLoad(placement, lap) {
    const phase = ABORTED_PHASES[lap % 5];
    if (!phase) {
      const cut = this.bytes.subarray(0, this.bytes.length >> 1);
      return expectFailure("INVALID_MODEL", this.load(cut, placement));
    }
    const controller = new AbortController();
    const onProgress = (progress) => progress.phase === phase && controller.abort();
    return expectFailure(
      "ABORTED",
      this.load(this.url, { ...placement, onProgress, signal: controller.signal }),
    );
  }

  /** A failure of each kind, and behind each a good run. The shapes come in another order on each lap. */
  #queueRuns(model, lap) {
    const controller = new AbortController();
    const { signal } = controller;
    const failures = [
      ["RUN_FAILED", { index: integer(99n) }],
      ["RUN_FAILED", { divisor: integer(0n) }],
      ["INVALID_INPUT", { image: integer(0n) }],
      ["ABORTED", { trips: integer(2n ** 62n) }, { signal }],
      ["ABORTED", {}, { signal }],
    ];
    const calls = failures.flatMap(([code, change, options], index) => [
      expectFailure(code, model.run({ ...this.runs[0], ...change }, options)),
      this.#checkRun(model, (lap + index) % this.runs.length),
    ]);
    // Once the run before it has settled, the endless one is under way, and the last one still waits.
    const abort = () => controller.abort();
    calls[5].then(abort, abort);
    return calls;
  }

  async #checkRun(model, index) {
    if (fingerprint(await model.run(this.runs[index])) !== fingerprint(this.firstResults[index]))
      throw new Error(`The results for feeds ${index} have changed.`);
  }
}
