/** A seeded stream of numbers: a Weyl sequence through an integer hash. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = seed;
    // Neighbouring seeds would otherwise start one step apart on the same sequence.
    this.#state = this.#word();
  }

  chance(probability) {
    return this.#word() < probability * 2 ** 32;
  }

  /** Both ends are included. */
  between(low, high) {
    return low + Math.floor((this.#word() / 2 ** 32) * (high - low + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** `count` of the items, from different places. */
  some(items, count) {
    const left = [...items];
    return Array.from({ length: count }, () => left.splice(this.between(0, left.length - 1), 1)[0]);
  }

  /** One of the keys of `weights`. */
  weighted(weights: Record<string, number>) {
    let left = this.between(
      1,
      Object.values(weights).reduce((a, b) => a + b),
    );
    return Object.keys(weights).find((key) => (left -= weights[key]) <= 0);
  }

  hex(bytes) {
    return Array.from({ length: 2 * bytes }, () => this.between(0, 15).toString(16)).join("");
  }

  #word() {
    let word = (this.#state = (this.#state + 0x9e3779b9) | 0);
    word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
    word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
    return (word ^ (word >>> 15)) >>> 0;
  }
}
