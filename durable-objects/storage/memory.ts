// One memory budget for the caches of all the objects in an isolate. No object may touch another's storage,
// so each asks what it may hold, and trims itself. A cache that can be dropped without a write also lets
// the others trim it, since an idle object would otherwise keep what it took while there was room.
import { sum } from "../../shared/collections.ts";
import { MEMORY } from "../../shared/limits.ts";
import type { Platform } from "../../shared/protocol/platform.ts";

/** Drops memory until at most `bytes` are held, and returns what is held. It may run in any object's call. */
export type Trim = (bytes: number) => number;

interface Usage {
  bytes: number;
  at: number;
  /** Weak, or the isolate would keep the cache of an object that has been evicted. */
  trim: WeakRef<Trim> | undefined;
}

const isolates = new WeakMap<Platform, Set<Usage>>();

/** One object's part of the budget. */
export class MemoryShare {
  readonly #platform: Platform;
  readonly #all: Set<Usage>;
  readonly #own: Usage;
  /** Lives as long as its object. */
  readonly trim: Trim | undefined;

  constructor(platform: Platform, trim?: Trim) {
    this.#platform = platform;
    this.#all = isolates.get(platform) ?? new Set();
    this.trim = trim;
    this.#own = { bytes: 0, at: 0, trim: trim && new WeakRef(trim) };
    isolates.set(platform, this.#all);
  }

  /** Notes what the object holds, and returns what it may hold: an equal share, or whatever the others leave. */
  allowance(bytes: number): number {
    const now = this.#platform.now();
    this.#all.add(Object.assign(this.#own, { bytes, at: now }));
    for (const usage of this.#all) {
      const isEvicted = usage.trim !== undefined && !usage.trim.deref();
      if (!isEvicted && usage.at >= now - MEMORY.idleMs) continue;
      usage.trim?.deref()?.(0);
      this.#all.delete(usage);
    }
    const equal = MEMORY.bytes / this.#all.size;
    let others = sum(this.#all, (usage) => usage.bytes) - bytes;
    for (const usage of this.#all) {
      const excess = others + Math.min(bytes, equal) - MEMORY.bytes;
      if (excess <= 0) break;
      const trim = usage.trim?.deref();
      if (usage === this.#own || !trim || usage.bytes <= equal) continue;
      const held = trim(Math.max(equal, usage.bytes - excess));
      others -= usage.bytes - held;
      usage.bytes = held;
    }
    return Math.max(equal, MEMORY.bytes - others);
  }

  /** For an object that holds nothing any more. */
  release(): void {
    this.#all.delete(this.#own);
  }
}
