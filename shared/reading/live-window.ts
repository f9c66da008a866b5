// An open window's shards, which all of its boards share.
import { LRUCache } from "lru-cache";
import { CACHE, CONSUMER, SHARD } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { Bins, WindowView } from "../protocol/coordinator.ts";
import { noteOutage, type Platform, type Remote } from "../protocol/platform.ts";
import type { Moved, ShardApi } from "../protocol/shard.ts";
import { type BoardId, shardName } from "../rules/board-id.ts";
import { BOARD_LIFETIME, type Lifetime, ShortCache } from "./short-cache.ts";
import type { Stamped } from "../protocol/pool.ts";

export function unavailable(): Problem {
  return new Problem(503, "board_unavailable", "part of this board is down or being rebuilt", 1);
}

class ShardMoved extends Error {
  readonly shard: number;

  constructor(shard: number) {
    super(`shard ${shard} has moved`);
    this.shard = shard;
  }
}

/** What an isolate keeps of open windows and their boards. */
export class LiveCaches {
  readonly views: ShortCache<WindowView>;
  readonly bins: ShortCache<Bins>;
  /** The boards that a guarded caller has been let through to. */
  readonly named = new LRUCache<string, true>({
    maxSize: CACHE.bytes,
    sizeCalculation: (_, name) => 100 + name.length,
  });

  constructor(platform: Platform, maps: Lifetime) {
    this.views = new ShortCache(platform, { ...maps, size: ({ shards }) => shards.length * 250 });
    this.bins = new ShortCache(platform, { ...BOARD_LIFETIME, size: ({ bins }) => bins.length * 80 });
  }
}

/** Without caches, every read starts from the coordinator's newest map. */
export class LiveWindow {
  /** The coordinator's name. */
  readonly id: BoardId;
  readonly #platform: Platform;
  readonly #views: ShortCache<WindowView> | undefined;
  /** Kept for the read that follows, since a slow coordinator's map has expired by the time it arrives. */
  #renewed: Stamped<WindowView> | undefined;
  #withTies: Promise<WindowView> | undefined;

  constructor(platform: Platform, id: BoardId, caches?: LiveCaches) {
    this.id = id;
    this.#platform = platform;
    this.#views = caches?.views;
  }

  /** Runs `read` again if a shard that it calls turns out to have left the map. */
  async read<T>(read: (view: Stamped<WindowView>) => Promise<T>): Promise<T> {
    let view = this.#renewed ?? this.#views?.fresh(this.id) ?? (await this.#view());
    for (let moves = 0; ; moves++) {
      try {
        return await read(view);
      } catch (error) {
        if (!(error instanceof ShardMoved)) throw error;
        view = await this.#fetchView(error.shard);
        this.#views?.set(this.id, view);
        // Still in the map, so it is lost, and the coordinator has begun to rebuild.
        if (moves === 2 * CONSUMER.moves || view.value.shards.some(({ id }) => id === error.shard)) throw unavailable();
      }
    }
  }

  /** Only for use inside `read`. */
  async call<T>(id: number, call: (shard: Remote<ShardApi>) => Promise<T | Moved>): Promise<T> {
    const answer = await this.#platform.deadline(call(this.#platform.shard(shardName(this.id, id))), SHARD.callMs);
    if (answer === "moved") throw new ShardMoved(id);
    return answer;
  }

  /** Before a read whose result will be cached, and so must not begin from a map that is about to expire. */
  async renewMap(): Promise<void> {
    this.#renewed = await this.#views?.getRenewed(this.id, () => this.#fetchView());
  }

  /** The newest map, with more of the shards' ties than the cached one has. Reads by this object share one call. */
  viewWithTies(columns: number): Promise<WindowView> {
    const platform = this.#platform;
    const fetch = async (): Promise<WindowView> => {
      const asOf = platform.now();
      const value = await platform.deadline(platform.coordinator(this.id).viewWithTies(columns), SHARD.callMs);
      if (value.health !== "lost") this.#views?.set(this.id, { value, asOf });
      return value;
    };
    return (this.#withTies ??= fetch().finally(() => (this.#withTies = undefined)));
  }

  async #view(): Promise<Stamped<WindowView>> {
    return (await this.#views?.getStamped(this.id, () => this.#fetchView())) ?? this.#fetchView();
  }

  async #fetchView(moved?: number): Promise<Stamped<WindowView>> {
    const platform = this.#platform;
    const asOf = platform.now();
    try {
      const value = await platform.deadline(platform.coordinator(this.id).view(moved), SHARD.callMs);
      if (value.health === "lost") throw unavailable();
      return { value, asOf };
    } catch (error) {
      if (!(error instanceof Problem)) noteOutage(platform, "coordinator_down", { board: this.id }, error);
      const last = this.#views?.last(this.id);
      if (!last) throw unavailable();
      // Stamped now, so that a coordinator that is down is asked once a second and no more.
      return { value: { ...last.value, health: "stale" }, asOf: platform.now() };
    }
  }
}
