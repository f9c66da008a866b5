import { LOBBY } from "../../shared/limits.ts";
import type { Platform } from "../runtime/platform.ts";
import { Rush } from "../runtime/rush.ts";

interface Party extends PromiseWithResolvers<void> {
  scores: number;
}

/**
 * A commit costs a flush and two billed rows, however few scores it holds. So on a busy ledger a lone
 * score waits here for others to share one. Nothing is accepted yet, so a reset loses nothing.
 */
export class Lobby {
  readonly #platform: Platform;
  readonly #rush = new Rush(LOBBY.rushCalls, LOBBY.rushMs);
  #party: Party | undefined;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Resolves when these scores should go on. Calls go on in the order that they came. */
  wait(scores: number): Promise<void> {
    const isRush = this.#rush.note(this.#platform.now());
    const party = this.#party ?? (isRush && scores < LOBBY.scores ? this.#open() : undefined);
    if (!party) return Promise.resolve();
    party.scores += scores;
    if (party.scores >= LOBBY.scores) this.#release(party);
    return party.promise;
  }

  #open(): Party {
    const party = { ...Promise.withResolvers<void>(), scores: 0 };
    this.#platform.background(this.#platform.sleep(LOBBY.ms).then(() => this.#release(party)));
    return (this.#party = party);
  }

  #release(party: Party): void {
    if (this.#party === party) this.#party = undefined;
    party.resolve();
  }
}
