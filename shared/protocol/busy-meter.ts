/** Tells whether requests come thickly: more than `most` in this period of `ms`, or in the one just before. */
export class BusyMeter {
  readonly #most: number;
  readonly #ms: number;
  #periodEnd = 0;
  #requests = 0;
  #wasBusy = false;

  constructor(most: number, ms: number) {
    this.#most = most;
    this.#ms = ms;
  }

  /** Counts a request, and returns whether requests now come thickly. */
  note(now: number): boolean {
    if (now >= this.#periodEnd) {
      this.#wasBusy = this.#requests > this.#most && now < this.#periodEnd + this.#ms;
      this.#periodEnd = now + this.#ms;
      this.#requests = 0;
    }
    return ++this.#requests > this.#most || this.#wasBusy;
  }
}
