import type { BoardView } from "../../durable-objects/coordinator/coordinator.ts";
import type { Moved, Shard } from "../../durable-objects/shard/shard.ts";
import type { Bytes } from "../bytes.ts";
import { CONSUMER, SHARD } from "../limits.ts";
import { Problem } from "../problem.ts";
import { fanOut, ledgerAt } from "../protocol/fan-out.ts";
import { noteOutage, type Platform, type Remote } from "../protocol/platform.ts";
import { type Bucket, Histogram } from "../ranking/histogram.ts";
import { RangeMap } from "../ranking/range-map.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import { boardId, type BoardId, boardKey, type BoardKey, shardName } from "../rules/board-id.ts";
import { ledgerOf } from "../rules/ledger-map.ts";
import { findRules, type Mode } from "../rules/mode.ts";
import type { LookupGuard } from "./directory.ts";
import { BOARD_LIFETIME, type Lifetime, ShortCache, type Stamped } from "./short-cache.ts";
import { askRanges, boardName, type OwnEntry, type Ranking, type Readable, type Source } from "./source.ts";

class ShardMoved extends Error {
  readonly shard: number;

  constructor(shard: number) {
    super(`shard ${shard} has moved`);
    this.shard = shard;
  }
}

/** The ledger has swapped in other rules than the reader's copy of the mode knows. */
export class ModeOutdated extends Error {}

export function unavailable(): Problem {
  return new Problem(503, "board_unavailable", "part of this board is down or being rebuilt", 1);
}

/** What an isolate keeps of open boards. */
export class LiveCaches {
  readonly views: ShortCache<BoardView>;
  readonly buckets: ShortCache<{ buckets: Bucket[]; stale: boolean }>;

  constructor(platform: Platform, maps: Lifetime) {
    this.views = new ShortCache(platform, {
      ...maps,
      shared: "maps",
      size: ({ shards }) => shards.length * 150,
    });
    this.buckets = new ShortCache(platform, {
      ...BOARD_LIFETIME,
      shared: "buckets",
      size: ({ buckets }) => buckets.length * 80,
    });
  }
}

const maps = new WeakMap<BoardView, RangeMap>();
const histograms = new WeakMap<Bucket[], Histogram>();

export interface BoardAddress {
  mode: Mode;
  window: string;
  segment: string;
  /** The active rules, unless a job names others. */
  rules?: number;
  /** For a caller who may not be trusted with naming boards that do not exist. */
  guard?: LookupGuard;
}

/** A board that shards serve. Without caches every read starts from the coordinator's newest map. */
export class LiveBoard implements Readable {
  readonly id: BoardId;
  readonly key: BoardKey;
  readonly name: string;
  readonly ranking: Ranking;
  readonly #mode: Mode;
  readonly #platform: Platform;
  readonly #caches: LiveCaches | undefined;
  /** Kept for the read that follows, since a slow coordinator's map has expired by the time it arrives. */
  #renewed: Stamped<BoardView> | undefined;

  constructor(
    platform: Platform,
    { mode, window, segment, rules = mode.activeRules }: BoardAddress,
    caches?: LiveCaches,
  ) {
    this.key = boardKey(rules, window, segment);
    this.id = boardId(mode, this.key);
    this.name = boardName(mode.id, window, segment);
    this.ranking = { rules: findRules(mode, rules)!, ties: mode.settings.ties, tiers: mode.settings.tiers };
    this.#mode = mode;
    this.#platform = platform;
    this.#caches = caches;
  }

  /** Of the mode, whose ties and tiers it ranks by. */
  get version(): number {
    return this.#mode.version;
  }

  async read<T>(read: (source: Source) => Promise<T>): Promise<T> {
    let view = this.#renewed ?? this.#caches?.views.fresh(this.id) ?? (await this.view());
    for (let moves = 0; ; moves++) {
      try {
        return await read(this.#source(view));
      } catch (error) {
        if (!(error instanceof ShardMoved)) throw error;
        view = await this.#fetchView(error.shard);
        this.#caches?.views.set(this.id, view);
        // Still in the map, so it is lost, and the coordinator has begun to rebuild.
        if (moves === 2 * CONSUMER.moves || view.value.shards.some(({ id }) => id === error.shard)) throw unavailable();
      }
    }
  }

  async view(): Promise<Stamped<BoardView>> {
    const views = this.#caches?.views;
    return views ? (await views.getStamped(this.id, () => this.#fetchView()))! : this.#fetchView();
  }

  /** Before a read whose result will be cached, and so must not begin from a map that is about to expire. */
  async renewMap(): Promise<void> {
    this.#renewed = await this.#caches?.views.getRenewed(this.id, () => this.#fetchView());
  }

  async own(player: string): Promise<OwnEntry | undefined> {
    return (await this.#ownIn(ledgerOf(player, this.#mode), [player]))[0];
  }

  /** One call to each ledger, so one that fails fails only its own players. */
  ownOfEach(players: string[]): Map<string, Promise<OwnEntry | undefined>> {
    const owns = new Map<string, Promise<OwnEntry | undefined>>();
    for (const [index, theirs] of Map.groupBy(new Set(players), (player) => ledgerOf(player, this.#mode))) {
      const found = this.#ownIn(index, theirs);
      for (const [i, player] of theirs.entries())
        owns.set(
          player,
          found.then((all) => all[i]),
        );
    }
    return owns;
  }

  async entriesOf(players: string[]): Promise<Entry[]> {
    const mode = this.#mode;
    const byLedger = Map.groupBy(players, (player) => ledgerOf(player, mode));
    const found = await fanOut(byLedger, ([index, ids]) =>
      ledgerAt(this.#platform, mode, index).entries(mode.id, this.key, ids),
    );
    return unpackEntries(found.join(""));
  }

  async histogram(): Promise<{ histogram: Histogram; stale: boolean }> {
    const cache = this.#caches?.buckets;
    const load = async (): Promise<{ buckets: Bucket[]; stale: boolean }> => {
      try {
        const answer = await this.#platform.deadline(this.#platform.coordinator(this.id).buckets(), SHARD.callMs);
        if (answer === "lost") throw unavailable();
        return answer;
      } catch (error) {
        return { ...this.#lastGood(cache, error), stale: true };
      }
    };
    const { buckets, stale } = cache ? (await cache.get(this.id, load))!.value : await load();
    if (!histograms.has(buckets)) histograms.set(buckets, new Histogram(buckets));
    return { histogram: histograms.get(buckets)!, stale };
  }

  histogramAfter(error: unknown): Promise<{ histogram: Histogram; stale: boolean }> {
    noteOutage(this.#platform, "approximate_rank", { board: this.id }, error);
    return this.histogram();
  }

  /** Each key's value, or null where the board lacks it. */
  valuesOf(keys: Bytes[]): Promise<(Bytes | null)[]> {
    return this.read(async ({ map }) => {
      if (map.ranges.length === 0) return keys.map(() => null);
      const found = await askRanges(map, keys, (index, inside) =>
        this.#call(map, index, (shard) => shard.lookUp(inside)),
      );
      return found.map((packed, i) => unpackEntries(packed).find(({ key }) => key === keys[i])?.value ?? null);
    });
  }

  async #ownIn(ledger: number, players: string[]): Promise<(OwnEntry | undefined)[]> {
    const mode = this.#mode;
    const { activeRules, owns } = await ledgerAt(this.#platform, mode, ledger).own(mode.id, this.key, players);
    if (activeRules > mode.activeRules) throw new ModeOutdated();
    return owns;
  }

  async #fetchView(moved?: number): Promise<Stamped<BoardView>> {
    const asOf = this.#platform.now();
    try {
      const value = await this.#platform.deadline(this.#platform.coordinator(this.id).view(moved), SHARD.callMs);
      if (value.health === "lost") throw unavailable();
      return { value, asOf };
    } catch (error) {
      // Stamped now, so that a coordinator that is down is asked once a second and no more.
      return { value: { ...this.#lastGood(this.#caches?.views, error), health: "stale" }, asOf: this.#platform.now() };
    }
  }

  #lastGood<T>(cache: ShortCache<T> | undefined, error: unknown): T {
    if (!(error instanceof Problem)) noteOutage(this.#platform, "coordinator_down", { board: this.id }, error);
    const last = cache?.last(this.id);
    if (!last) throw unavailable();
    return last.value;
  }

  #source({ value: view, asOf }: Stamped<BoardView>): Source {
    let map = maps.get(view)!;
    if (!map) maps.set(view, (map = new RangeMap(view.shards)));
    return {
      map,
      asOf,
      stale: view.health !== "sound",
      slice: (index, query) => this.#call(map, index, (shard) => shard.slice(query)),
      slices: (index, queries) => this.#call(map, index, (shard) => shard.slices(queries)),
      positions: (index, keys) => this.#call(map, index, (shard) => shard.positions(keys)),
    };
  }

  async #call<T>(map: RangeMap, index: number, call: (shard: Remote<Shard>) => Promise<T | Moved>): Promise<T> {
    const { id } = map.ranges[index]!;
    const answer = await this.#platform.deadline(call(this.#platform.shard(shardName(this.id, id))), SHARD.callMs);
    if (answer === "moved") throw new ShardMoved(id);
    return answer;
  }
}
