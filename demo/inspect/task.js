import { setText, showError } from "../common/dom.js";

/** The work of one part of the page, which has a status line and an alert. A newer run supersedes an older. */
export class Task {
  #name;
  #runs = 0;

  /** @param {string} name The elements are `#NAME-status` and `#NAME-error`. */
  constructor(name) {
    this.#name = name;
  }

  /**
   * @template T
   * @param {string} status Shown until the work ends.
   * @param {() => Promise<T>} work
   * @param {(result: T) => void} show
   */
  async run(status, work, show) {
    const run = ++this.#runs;
    this.#report(status);
    try {
      const result = await work();
      if (run !== this.#runs) return;
      this.#report("");
      show(result);
    } catch (error) {
      if (run === this.#runs) this.#report("", error);
    }
  }

  /** Ignores the outcome of the run in progress. */
  cancel() {
    this.#runs++;
    this.#report("");
  }

  /**
   * @param {string} status
   * @param {unknown} [error]
   */
  #report(status, error) {
    setText(`#${this.#name}-status`, status);
    showError(`#${this.#name}-error`, error);
  }
}
