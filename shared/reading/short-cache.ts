import { LRUCache } from "lru-cache";
import { CACHE, SECOND, SHARD } from "../limits.ts";
import { Problem } from "../problem.ts";
import { errorFields, type Platform } from "../protocol/platform.ts";

/** `asOf` is no later than the moment at which the value was true. */
export interface Stamped<T> {
  value: T;
  asOf: number;
}

export interface Lifetime {
  /** Freshness, counted from `asOf` in every tier, so that tiers do not add up. */
  ms: number;
  /** The end of that time, in which a reader is given the value and starts to load the next. */
  renewMs?: number;
}

export const BOARD_LIFETIME: Lifetime = { ms: CACHE.boardMs, renewMs: CACHE.renewMs };

export interface CacheOptions<T> extends Lifetime {
  /** Names the data centre's tier. Without it, values stay in the isolate. */
  shared?: string;
  /** About how many bytes a value takes. */
  size(value: T): number;
}

type Load<T> = () => Promise<Stamped<T> | undefined>;

const ENTRY_BYTES = 200;
const RENEWED_KEYS = 256;

/** Values cached in the isolate, then in the data centre. Concurrent misses share one load. */
export class ShortCache<T> {
  readonly #platform: Platform;
  readonly #options: CacheOptions<T>;
  readonly #values: LRUCache<string, Stamped<T>>;
  readonly #loading = new Map<string, Stamped<Promise<Stamped<T> | undefined>>>();
  /** The `asOf` of the value last renewed. Each gets one early load, which may fail or find nothing newer. */
  readonly #renewed = new LRUCache<string, number>({ max: RENEWED_KEYS });

  constructor(platform: Platform, options: CacheOptions<T>) {
    this.#platform = platform;
    this.#options = options;
    this.#values = new LRUCache({
      maxSize: CACHE.bytes,
      sizeCalculation: ({ value }, key) => ENTRY_BYTES + key.length + Math.ceil(options.size(value)),
    });
  }

  /** The value if the isolate has it, and it is not yet due to be renewed. */
  fresh(key: string): Stamped<T> | undefined {
    return this.#lasting(key, this.#options.renewMs);
  }

  /** The last value seen, however old. */
  last(key: string): Stamped<T> | undefined {
    return this.#values.get(key);
  }

  /** Nothing is kept when `load` finds nothing, so a thing that is made works at once. */
  get(key: string, load: () => Promise<T>): Promise<Stamped<T>>;
  get(key: string, load: () => Promise<T | undefined>): Promise<Stamped<T> | undefined>;
  get(key: string, load: () => Promise<T | undefined>): Promise<Stamped<T> | undefined> {
    return this.getStamped(key, async () => {
      const asOf = this.#platform.now();
      const value = await load();
      return value === undefined ? undefined : { value, asOf };
    });
  }

  /** For a value made from another cached one, which must expire with it. */
  getStamped(key: string, load: () => Promise<Stamped<T>>): Promise<Stamped<T>>;
  getStamped(key: string, load: Load<T>): Promise<Stamped<T> | undefined>;
  async getStamped(key: string, load: Load<T>): Promise<Stamped<T> | undefined> {
    const known = this.#lasting(key);
    if (!known) return this.#obtain(key, load);
    if (!this.fresh(key) && this.#renewed.get(key) !== known.asOf) {
      this.#renewed.set(key, known.asOf);
      const failed = (error: unknown): void => this.#platform.log("renewal_failed", errorFields(error));
      this.#platform.background(this.getRenewed(key, load).catch(failed));
    }
    return known;
  }

  /** Waits for the next value sooner than take one that is due to be renewed. */
  async getRenewed(key: string, load: Load<T>): Promise<Stamped<T> | undefined> {
    return this.fresh(key) ?? this.#obtain(key, load, this.#options.renewMs);
  }

  /** The data centre's copy will do if it has more than `spareMs` to live. */
  async #obtain(key: string, load: Load<T>, spareMs = 0): Promise<Stamped<T> | undefined> {
    const running = this.#loading.get(key);
    if (running && this.#isFresh(running)) return (await this.#join(running.value)) ?? this.#load(key, load, spareMs);
    const loading = { value: this.#load(key, load, spareMs), asOf: this.#platform.now() };
    this.#loading.set(key, loading);
    const done = (): void => {
      if (this.#loading.get(key) === loading) this.#loading.delete(key);
    };
    // Other requests may be waiting on it, so it must outlive the one that started it.
    this.#platform.background(loading.value.then(done, done));
    return loading.value;
  }

  set(key: string, stamped: Stamped<T>): void {
    if (!this.#keep(key, stamped) || !this.#options.shared) return;
    const put = this.#platform.edge.put(`${this.#options.shared}/${key}`, JSON.stringify(stamped), CACHE.lastGoodMs);
    this.#platform.background(put);
  }

  /**
   * Undefined if the caller must load for itself. The other load may have begun before the thing was
   * made, been refused for its own caller's sake, or died with its object.
   */
  #join(load: Promise<Stamped<T> | undefined>): Promise<Stamped<T> | undefined> {
    const refusedToOther = (error: unknown): undefined => {
      if (error instanceof Problem && error.refusal.status === 429) return undefined;
      throw error;
    };
    const own = load.catch(refusedToOther);
    const settled = own.then(
      () => true,
      () => true,
    );
    return this.#platform.deadline(settled, 2 * SHARD.callMs).then(
      () => own,
      () => undefined,
    );
  }

  async #load(key: string, load: Load<T>, spareMs: number): Promise<Stamped<T> | undefined> {
    const shared = await this.#readShared(key);
    if (shared && !this.#lasting(key, spareMs)) await this.#takeTurn(key, shared.asOf);
    const fresh = this.#lasting(key, spareMs);
    if (fresh) return fresh;
    const loaded = await load();
    if (loaded) this.set(key, loaded);
    return loaded;
  }

  async #readShared(key: string): Promise<Stamped<T> | undefined> {
    const { shared } = this.#options;
    const text = shared === undefined ? undefined : await this.#platform.edge.get(`${shared}/${key}`);
    const stamped = text === undefined ? undefined : (JSON.parse(text) as Stamped<T>);
    if (stamped) this.#keep(key, stamped);
    return stamped;
  }

  /**
   * The data centre's cache does not collapse misses, so every isolate there would load each expired
   * value at once. The first leaves a note instead, and the others wait a little for what it finds.
   */
  async #takeTurn(key: string, expiredAsOf: number): Promise<void> {
    const platform = this.#platform;
    const note = `refreshing/${this.#options.shared}/${key}/${expiredAsOf}`;
    const since = Number(await platform.edge.get(note));
    if (!(platform.now() - since < CACHE.refreshPolls * CACHE.refreshPollMs)) {
      return platform.background(platform.edge.put(note, String(platform.now()), SECOND));
    }
    for (let polls = 0; polls < CACHE.refreshPolls; polls++) {
      await platform.sleep(CACHE.refreshPollMs);
      if ((await this.#readShared(key))?.asOf !== expiredAsOf) return;
    }
  }

  /** Expires a value that is known to be out of date. The data centre's copy must not bring it back. */
  expire(key: string): void {
    const known = this.#values.get(key);
    if (!known) return;
    const expired = { value: known.value, asOf: 0 };
    this.#values.delete(key);
    this.set(key, expired);
  }

  #keep(key: string, stamped: Stamped<T>): boolean {
    if (stamped.asOf < (this.#values.peek(key)?.asOf ?? -Infinity)) return false;
    this.#values.set(key, stamped);
    return true;
  }

  #lasting(key: string, spareMs = 0): Stamped<T> | undefined {
    const known = this.#values.get(key);
    return known && this.#isFresh(known, spareMs) ? known : undefined;
  }

  #isFresh({ asOf }: Stamped<unknown>, spareMs = 0): boolean {
    return this.#platform.now() + spareMs < asOf + this.#options.ms;
  }
}
