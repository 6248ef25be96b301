import type { Feeds, Model } from "../index.js";

/** Collects the times of steps, as events in Chrome's trace format. */
export class Profiler {
  readonly #events: object[] = [];
  #microseconds = 0;

  /** A profile gives no outputs, so this is a run of its own. The steps are laid end to end. */
  async record(model: Model, feeds: Feeds): Promise<void> {
    for (const { operator, name, backend, shape, milliseconds } of await model.profile(feeds)) {
      const dur = Math.round(1000 * milliseconds);
      const args = { op_name: operator, provider: backend, output_shape: shape };
      const ts = this.#microseconds;
      this.#events.push({ cat: "Node", name: name || operator, ph: "X", pid: 0, tid: 0, ts, dur, args });
      this.#microseconds += dur;
    }
  }

  print(): void {
    console.log(JSON.stringify(this.#events));
  }
}
