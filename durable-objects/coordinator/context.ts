import { itemAt } from "../../shared/collections.ts";
import { SHARD } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import { fanOut, withDeadline } from "../../shared/protocol/fan-out.ts";
import type { Platform, Remote } from "../../shared/protocol/platform.ts";
import type { ShardApi } from "../../shared/protocol/shard.ts";
import type { Summary } from "../../shared/protocol/summary.ts";
import { boardsAcross } from "../../shared/ranking/spans.ts";
import { type BoardId, shardName } from "../../shared/rules/board-id.ts";
import type { Watchers } from "../hub/watchers.ts";
import { countsOf, type Generation, isResized, type Layout } from "./layout.ts";
import type { CoordinatorStore } from "./store.ts";

/** What each of a coordinator's tasks works on. Reports and losses can change the layout at any await. */
export class Context {
  readonly id: BoardId;
  readonly store: CoordinatorStore;
  readonly platform: Platform;
  /** Hubs, by board prefix. */
  readonly watchers: Watchers;

  constructor(id: BoardId, store: CoordinatorStore, platform: Platform, watchers: Watchers) {
    this.id = id;
    this.store = store;
    this.platform = platform;
    this.watchers = watchers;
  }

  get layout(): Layout {
    assert(this.store.layout, "a task runs only once the layout is stored");
    return this.store.layout;
  }

  shard(id: number): Remote<ShardApi> {
    return withDeadline(this.platform, this.platform.shard(shardName(this.id, id)), 2 * SHARD.callMs);
  }

  async seed(generation: Generation): Promise<void> {
    await fanOut(generation.shards, ({ id }) => this.shard(id).activate(0, [], [], this.layout.tieColumns));
    generation.seeded = true;
    this.store.save();
    if (generation === this.layout.live) this.watchers.owe("");
  }

  /**
   * Takes a shard's summary into the map, in memory. Readers rely on the counts of a board that spans shards.
   * Any other count only decides splits and merges, for which a rough one will do.
   */
  noteSummary({ shards }: Generation, index: number, summary: Summary): void {
    const shard = itemAt(shards, index);
    const counts = countsOf(summary, shard.low, shards[index + 1]?.low);
    const hasResized = (["count", "first", "bytes"] as const).some((size) => isResized(shard[size], counts[size]));
    this.store.isAhead = true;
    this.store.mustSave ||= hasResized || boardsAcross(shards, index).length > 0;
    Object.assign(shard, counts);
  }

  /** A shard answered "moved". If it is still in a map then its storage is lost, and its generation with it. */
  noteMoved(shard: number): void {
    const { live, next } = this.layout;
    const generation = [live, next].find((one) => one?.seeded && one.shards.some(({ id }) => id === shard));
    if (generation) this.abandon(generation, shard);
  }

  abandon(generation: Generation, shard: number): void {
    if (generation.abandoned) return;
    const { layout } = this;
    generation.abandoned = true;
    // A sound rebuild that is under way already replaces a lost live generation.
    layout.rebuildWanted ||= !layout.next || layout.next.abandoned;
    this.store.save();
    if (generation === layout.live) this.watchers.owe("");
    this.platform.log("shard_lost", { board: this.id, generation: generation.id, shard });
  }
}
