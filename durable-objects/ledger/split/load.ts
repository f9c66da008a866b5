import { SECOND, SPLIT } from "../../../shared/limits.ts";
import { modulusOf, type Share, slotOf } from "../../../shared/rules/ledger-map.ts";

/** Counts the calls for each half of a ledger's players. One busy player must not make it split, since that would not help. */
export class Load {
  #periodEnd = 0;
  #calls: [staying: number, moving: number] = [0, 0];

  /** Counts a call that names these players. Returns whether a period has just ended in which both halves were busy. */
  note(share: Share, players: string[], now: number): boolean {
    const wasBusy =
      now >= this.#periodEnd &&
      now < this.#periodEnd + SPLIT.periodMs &&
      Math.min(...this.#calls) >= (SPLIT.halfCalls * SPLIT.periodMs) / SECOND;
    if (now >= this.#periodEnd) [this.#periodEnd, this.#calls] = [now + SPLIT.periodMs, [0, 0]];
    for (const player of players) {
      const half = slotOf(player) % (2 * modulusOf(share)) === share.index ? 0 : 1;
      this.#calls[half] += 1 / players.length + 1 / SPLIT.playersPerCall;
    }
    return wasBusy;
  }
}
