import { SHARD } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import { fanOut, withDeadline } from "../../shared/protocol/fan-out.ts";
import type { Platform, Remote } from "../../shared/protocol/platform.ts";
import type { ShardApi } from "../../shared/protocol/shard.ts";
import { type BoardId, shardName } from "../../shared/rules/board-id.ts";
import type { Generation, Layout } from "./layout.ts";
import type { CoordinatorStore } from "./store.ts";

/** What each of a coordinator's tasks works on. Reports and losses can change the layout at any await. */
export class Context {
  readonly id: BoardId;
  readonly store: CoordinatorStore;
  readonly platform: Platform;

  constructor(id: BoardId, store: CoordinatorStore, platform: Platform) {
    this.id = id;
    this.store = store;
    this.platform = platform;
  }

  get layout(): Layout {
    assert(this.store.layout, "a task runs only once the layout is stored");
    return this.store.layout;
  }

  shard(id: number): Remote<ShardApi> {
    return withDeadline(this.platform, this.platform.shard(shardName(this.id, id)), 2 * SHARD.callMs);
  }

  async seed(generation: Generation): Promise<void> {
    await fanOut(generation.shards, ({ id }) => this.shard(id).activate(0, []));
    generation.seeded = true;
    this.store.save();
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
    this.platform.log("shard_lost", { board: this.id, generation: generation.id, shard });
  }
}
