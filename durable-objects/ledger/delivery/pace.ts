// When a ledger sends. Busy ledgers all send on the same ticks of the clock, so that a consumer is
// handed their messages together and calls each shard once. A quiet one sends at once.
import { LEDGER, PLATFORM, SECOND } from "../../../shared/limits.ts";

function tickAfter(time: number, interval: number): number {
  return Math.ceil(time / interval) * interval;
}

export class Pace {
  /** Of the last message that was answered at its first sending. */
  roundTripMs = 0;
  #sendAt = 0;
  #saveAt = 0;
  #isAwaited = false;

  get sendAt(): number {
    return this.#sendAt;
  }

  /** Until then, small runs go as previews. */
  get saveAt(): number {
    return this.#isAwaited ? 0 : this.#saveAt;
  }

  /** Someone waits on a confirmation, so the next send is a batch of everything. */
  get isAwaited(): boolean {
    return this.#isAwaited;
  }

  noteAwaited(): void {
    this.#isAwaited = true;
  }

  /** For the first commit since the last send. One empty tick is chance, and does not make a ledger quiet. */
  noteWork(now: number): void {
    if (this.#sendAt < now && now < this.#sendAt + LEDGER.sendIntervalMs) this.#sendAt += LEDGER.sendIntervalMs;
  }

  noteSave(now: number): void {
    this.#isAwaited = false;
    this.#saveAt = tickAfter(now + 1, LEDGER.saveIntervalMs);
  }

  noteSent(messages: number, ledgers: number, now: number): void {
    // All ledgers together stay under half the Queue's rate.
    const share = (messages * ledgers * SECOND) / (PLATFORM.queueMessagesPerSecond / 2);
    // When delivery is slow, sending more often than it answers only adds to its load.
    const eased = Math.min(LEDGER.maxSendIntervalMs, this.roundTripMs / 2);
    this.#sendAt = tickAfter(now + Math.max(share, eased), LEDGER.sendIntervalMs);
  }

  /** A slow Queue is not a lossy one, and sending it everything twice would slow it further. */
  resendAt(sentAt: number, resends: number): number {
    return sentAt + Math.min(LEDGER.maxBackoffMs, Math.max(LEDGER.resendMs, 3 * this.roundTripMs) * 2 ** resends);
  }
}
