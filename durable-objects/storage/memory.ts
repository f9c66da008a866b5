// One memory budget for the caches of all the objects in an isolate. No object may touch another's
// storage, so none can make room in another: each asks what it may hold, and trims itself.
import { sum } from "../../shared/collections.ts";
import { MEMORY } from "../../shared/limits.ts";
import type { Platform } from "../../shared/protocol/platform.ts";

interface Usage {
  bytes: number;
  at: number;
}

const isolates = new WeakMap<Platform, Set<Usage>>();

/** One object's part of the budget. */
export class MemoryShare {
  readonly #platform: Platform;
  readonly #all: Set<Usage>;
  readonly #own: Usage = { bytes: 0, at: 0 };

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#all = isolates.get(platform) ?? new Set();
    isolates.set(platform, this.#all);
  }

  /** Notes what the object holds, and returns what it may hold: an equal share, or whatever the others leave. */
  allowance(bytes: number): number {
    const now = this.#platform.now();
    this.#all.add(Object.assign(this.#own, { bytes, at: now }));
    for (const usage of this.#all) if (usage.at < now - MEMORY.idleMs) this.#all.delete(usage);
    const others = sum(this.#all, (usage) => usage.bytes) - bytes;
    return Math.max(MEMORY.bytes / this.#all.size, MEMORY.bytes - others);
  }
}
