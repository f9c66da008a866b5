import { LRUCache } from "lru-cache";
import { errorFields, type Platform } from "../protocol/platform.ts";
import { CONSUMER } from "../limits.ts";

/** An object is failing, and that has been logged. */
export class CallFailed extends Error {}

/** An object that takes changes, with a call that costs it nothing. */
export interface Target {
  name: string;
  probe: () => Promise<unknown>;
  /** In place of `CONSUMER.callMs`. */
  callMs?: number;
}

/** A ledger that gives out seats calls another, and one in a bulk load has scores queued ahead of the call. */
const LEDGER_CALL_MS = 4 * CONSUMER.callMs;

export function ledgerTarget(platform: Platform, name: string): Target {
  return { name, probe: () => platform.ledger(name).confirm([]), callMs: LEDGER_CALL_MS };
}

/**
 * Keeps a sender from waiting on an object that has failed, since a ledger hears nothing of a
 * batch until all its calls end. Such an object gets no changes until it has answered a probe.
 */
export class Breaker {
  readonly #platform: Platform;
  /** When each failed object may next be probed. */
  readonly #failed = new LRUCache<string, number>({ max: 1000 });

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  async call<T>(target: Target, work: () => Promise<T>): Promise<T> {
    const probeAt = this.#failed.get(target.name);
    if (probeAt !== undefined) await this.#readmit(target, probeAt);
    try {
      return await this.#platform.deadline(work(), target.callMs ?? CONSUMER.callMs);
    } catch (error) {
      this.#failed.set(target.name, this.#platform.now() + CONSUMER.restMs);
      this.#platform.log("apply_failed", { object: target.name, ...errorFields(error) });
      throw new CallFailed(target.name, { cause: error });
    }
  }

  async #readmit({ name, probe }: Target, probeAt: number): Promise<void> {
    const now = this.#platform.now();
    if (now < probeAt) throw new CallFailed(name);
    this.#failed.set(name, now + CONSUMER.restMs);
    // An answer that comes too late for this batch still readmits the object for the next.
    const answered = probe().then(() => this.#failed.delete(name));
    this.#platform.background(this.#platform.deadline(answered, CONSUMER.callMs).catch(() => {}));
    await this.#platform.deadline(answered, CONSUMER.probeMs).catch((cause: unknown) => {
      throw new CallFailed(name, { cause });
    });
  }
}
