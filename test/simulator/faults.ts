/** The one error that the simulator injects. Any other that escapes an object is the product's own. */
export class Fault extends Error {
  constructor(message) {
    // Its stack would say nothing, and is costly to take.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Decides what goes wrong, and counts it, so that a report can show that each kind really happened. */
export class Faults {
  on = false;
  counts = {};
  #random;
  #rates;

  constructor(random, rates) {
    this.#random = random;
    this.#rates = rates;
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  strikes(kind) {
    if (!this.on || !this.#rates[kind] || !this.#random.chance(this.#rates[kind])) return false;
    this.count(kind);
    return true;
  }

  /** Milliseconds for one hop. The slowest outlast a caller's deadline. */
  latency(kind) {
    const random = this.#random;
    if (!this.strikes(kind)) return random.between(1, 4);
    return random.chance(0.1) ? random.between(5000, 8000) : random.between(20, 1000);
  }
}
