import { LRUCache } from "lru-cache";
import type { LookupGuard } from "../../durable-objects/readers/directory.ts";
import type { Platform } from "../../durable-objects/runtime/platform.ts";
import { SECOND } from "../../shared/limits.ts";
import { Problem } from "../../shared/problem.ts";

/** Counts something per caller in fixed periods. It knows only its own isolate: a brake, not a quota. */
export class Throttle {
  readonly #platform: Platform;
  readonly #limit: number;
  readonly #periodMs: number;
  readonly #what: string;
  readonly #periods = new LRUCache<string, { end: number; count: number }>({ max: 10_000 });

  constructor(platform: Platform, limit: number, periodMs: number, what: string) {
    this.#platform = platform;
    this.#limit = limit;
    this.#periodMs = periodMs;
    this.#what = what;
  }

  take(caller: string): void {
    this.#check(caller).count++;
  }

  /** Counts only the look-ups that find nothing. */
  guard(caller: () => string): LookupGuard {
    return async (lookUp) => {
      const period = this.#check(caller());
      const found = await lookUp();
      if (found === null) period.count++;
      return found;
    };
  }

  #check(caller: string): { count: number } {
    const now = this.#platform.now();
    let period = this.#periods.get(caller);
    if (!period || period.end <= now) this.#periods.set(caller, (period = { end: now + this.#periodMs, count: 0 }));
    if (period.count < this.#limit) return period;
    throw new Problem(
      429,
      "rate_limited",
      `the limit is ${this.#limit} ${this.#what}`,
      Math.ceil((period.end - now) / SECOND),
    );
  }
}
