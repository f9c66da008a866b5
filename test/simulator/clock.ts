// Virtual time. One event runs, then every promise that it settles, and only then the next event.

/** Far more than any sound run takes, so reaching it means that something spins. */
const MAX_EVENTS = 300_000;

const earlier = (a, b) => (a.time - b.time || a.order - b.order) < 0;

export class Clock {
  now;
  events = 0;
  #heap = [];
  #order = 0;
  #outcome;
  #afterTurn = [];

  constructor(now) {
    this.now = now;
  }

  /** The event is dropped if its `owner` is no longer alive by then. */
  after(ms, run, owner = { alive: true }) {
    const event = { time: this.now + Math.ceil(ms), order: this.#order++, run, owner };
    const heap = this.#heap;
    let at = heap.length;
    for (; at > 0 && earlier(event, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = event;
  }

  /** Runs once the current event's promises have settled, and before any other event. */
  afterTurn(run) {
    this.#afterTurn.push(run);
  }

  sleep(ms, owner?) {
    return new Promise((resolve) => this.after(ms, resolve, owner));
  }

  /** Ends the run from anywhere, even from inside code that would catch an exception. */
  fail(error) {
    if (!this.#outcome?.error) this.#outcome = { error };
  }

  /** Runs events until `main` ends, and rejects if it or anything else fails. */
  run(main) {
    main().then(
      () => (this.#outcome ??= {}),
      (error) => this.fail(error),
    );
    return new Promise<void>((resolve, reject) => {
      const step = () => {
        if (this.#outcome) return this.#outcome.error ? reject(this.#outcome.error) : resolve();
        try {
          this.#runNext();
        } catch (error) {
          this.fail(error);
        }
        queueMicrotask(whenDrained);
      };
      // A tick asked for by a microtask waits for all the others, at a fraction of a timer's cost.
      const whenDrained = () => process.nextTick(step);
      queueMicrotask(whenDrained);
    });
  }

  #runNext() {
    if (this.#afterTurn.length > 0) return this.#afterTurn.shift()();
    if (++this.events > MAX_EVENTS) throw new Error(`stuck: still busy after ${MAX_EVENTS} events`);
    let event = this.#pop();
    while (event && !event.owner.alive) event = this.#pop();
    if (!event) throw new Error("stuck: waiting, with nothing left to happen");
    this.now = Math.max(this.now, event.time);
    event.run();
  }

  #pop() {
    const heap = this.#heap;
    const [first, last] = [heap[0], heap.pop()];
    if (heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && earlier(heap[child + 1], heap[child])) child++;
      if (!earlier(heap[child], last)) break;
      heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
  }
}
