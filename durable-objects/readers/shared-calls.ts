import { GATHER, SHARD } from "../../shared/limits.ts";
import { Gatherer } from "../runtime/gather.ts";
import type { Platform } from "../runtime/platform.ts";

/**
 * One kind of read that an isolate asks of objects. In a rush, reads of one object share a call,
 * which spares it just when it is nearest its limit. The call begins after the last of them has
 * arrived, so none gets an older answer than it would alone.
 */
export class SharedCalls<Query, Answer> {
  readonly #platform: Platform;
  readonly #gatherer: Gatherer<Query, Answer>;
  #periodEnd = 0;
  #reads = 0;
  #wasRush = false;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#gatherer = new Gatherer(platform, GATHER.entries);
  }

  /** `key` names everything that `call` depends on. `entries` is how many the answer may hold. */
  ask(key: string, query: Query, entries: number, call: (queries: Query[]) => Promise<Answer[]>): Promise<Answer> {
    const answer = this.#isRush() ? this.#gatherer.add(key, query, entries, call) : call([query]).then(([one]) => one!);
    return this.#platform.deadline(answer, SHARD.callMs);
  }

  #isRush(): boolean {
    const now = this.#platform.now();
    if (now >= this.#periodEnd) {
      this.#wasRush = this.#reads > GATHER.rushReads && now < this.#periodEnd + GATHER.rushMs;
      this.#periodEnd = now + GATHER.rushMs;
      this.#reads = 0;
    }
    return ++this.#reads > GATHER.rushReads || this.#wasRush;
  }
}
