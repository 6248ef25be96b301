/** Ranks lines of text by meaning. It keeps their vectors, so an edit costs only the lines that changed. */
export class LineIndex {
  #embed;
  /** @type {Map<string, Float32Array>} */
  #vectors = new Map();

  /** @param {(text: string) => Promise<Float32Array>} embed Gives vectors of length 1. */
  constructor(embed) {
    this.#embed = embed;
  }

  get size() {
    return this.#vectors.size;
  }

  /**
   * @param {string} text Its blank and repeated lines are left out.
   * @param {(done: number, total: number) => boolean} onLine Hears of each new line. False stops the work.
   */
  async update(text, onLine) {
    const lines = new Set(text.split("\n").map((line) => line.trim()));
    lines.delete("");
    for (const line of this.#vectors.keys()) if (!lines.has(line)) this.#vectors.delete(line);
    for (const line of lines) {
      if (this.#vectors.has(line)) continue;
      this.#vectors.set(line, await this.#embed(line));
      if (!onLine(this.size, lines.size)) return;
    }
  }

  /**
   * Every line with its cosine similarity, the closest first.
   * @param {string} query
   */
  async search(query) {
    const wanted = await this.#embed(query);
    return Array.from(this.#vectors, ([line, vector]) => ({
      line,
      similarity: vector.reduce((sum, value, index) => sum + value * wanted[index], 0),
    })).sort((a, b) => b.similarity - a.similarity);
  }
}
