/** Seeded choices. The state is mixed as in MurmurHash3, so that neighbouring seeds give unrelated streams. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = mix(seed);
  }

  fraction() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    return (mix(this.#state) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  int(low, high) {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  flag() {
    return this.int(0, 1);
  }

  pick(items) {
    return items[this.int(0, items.length - 1)];
  }

  pickByWeight(items) {
    let rest = this.fraction() * items.reduce((sum, { weight }) => sum + weight, 0);
    return items.find(({ weight }) => {
      rest -= weight;
      return rest < 0;
    });
  }

  shuffled(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.int(0, rest.length - 1), 1)[0]);
  }
}

function mix(word) {
  const first = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
