import { LEDGER } from "../../shared/limits.ts";
import { errorFields, type Platform } from "../../shared/protocol/platform.ts";

const FIRST_BACKOFF_MS = 250;

export function backoff(failures: number): number {
  return Math.min(LEDGER.maxBackoffMs, FIRST_BACKOFF_MS * 2 ** failures);
}

/** An object's one alarm. Setting it is a billed write, so it is only ever moved earlier. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  readonly #platform: Platform;
  readonly #owner: string;
  #armed = Infinity;
  #failures = 0;

  constructor(storage: DurableObjectStorage, platform: Platform, owner: string) {
    this.#storage = storage;
    this.#platform = platform;
    this.#owner = owner;
  }

  /**
   * Commits together with the caller's writes. A woken object does not know its stored alarm, so
   * `time` must be the earliest of everything that is due, not only of the work just added.
   */
  by(time: number): void {
    if (time >= this.#armed) return;
    this.#armed = time;
    // The runtime drops an alarm that is set for the very millisecond of the one that is ringing.
    void this.#storage.setAlarm(Math.max(time, this.#platform.now() + 1));
  }

  /** For an object that has wiped its storage, and the alarm with it. */
  forget(): void {
    this.#armed = Infinity;
  }

  /** Runs the handler, then arms for `next`. The runtime gives up on an alarm that keeps throwing; this never does. */
  async ring(work: () => Promise<unknown>, next: () => number): Promise<void> {
    this.#armed = Infinity;
    try {
      await work();
      this.#failures = 0;
      this.by(next());
    } catch (error) {
      this.#platform.log("alarm_failed", { object: this.#owner, ...errorFields(error) });
      this.by(this.#platform.now() + backoff(this.#failures++));
    }
  }
}
