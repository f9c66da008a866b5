import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import type { Bucket } from "../../shared/ranking/histogram.ts";
import type { Sizing } from "../../shared/protocol/messages.ts";
import type { Range } from "../../shared/ranking/range-map.ts";
import { type Columns, keyEdgeWithout } from "../../shared/ranking/sort-key.ts";
import { Alarm } from "../storage/alarm.ts";
import { type Env, platformOf } from "../cloudflare.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { isNewer, type Summary } from "../../shared/protocol/summary.ts";
import { Board } from "./board.ts";
import { Chores } from "./chores.ts";
import { wipeShards } from "./graves.ts";
import { findGeneration, type ShardRecord, totalOf } from "./layout.ts";
import { openBoard, seedBoard } from "./opening.ts";
import { bucketsOf, outdated } from "./samples.ts";
import { CoordinatorStore } from "./store.ts";

/** The answer for a generation that is retired or abandoned. Changes to it count as applied. */
export type Gone = "gone";

export interface BoardView {
  /** Empty if the board has never had a score, or if `health` is "lost". */
  shards: ShardRecord[];
  /** Anything but "sound" means that a rebuild is replacing lost storage. */
  health: "sound" | "stale" | "lost";
}

export interface Report {
  generation: number;
  summaries: [shard: number, summary: Summary][];
  sizing: Sizing | undefined;
  /** Another report will follow for the same changes, so this one need not be stored. */
  preview: boolean;
}

export interface BoardProgress {
  generation: number | null;
  rebuilding: boolean;
  /** Some former shard still holds its entries. */
  retiring: boolean;
  /** The histogram is behind the counts. */
  sampling: boolean;
  entries: number;
  rebuiltEntries: number;
}

/** One board's shard map, counts and histogram. Its alarm splits, merges and rebuilds. */
export class Coordinator extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #store: CoordinatorStore;
  readonly #board: Board;
  readonly #alarm: Alarm;
  #chores: Chores;
  /** Opening, each alarm step and destruction all span awaits, and take turns. */
  readonly #exclusive = pLimit(1);
  #knownEmpty = false;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = platform;
    this.#store = new CoordinatorStore(ctx);
    this.#board = new Board(ctx.id.name!, this.#store, platform);
    this.#alarm = new Alarm(ctx.storage, platform, this.#board.id);
    this.#chores = new Chores(this.#board);
  }

  /** For readers. `moved` is a shard that gave that answer. */
  async view(moved?: number): Promise<BoardView> {
    await this.#recover();
    const { layout } = this.#store;
    if (!layout) return { shards: [], health: "sound" };
    this.#noteMoved(moved);
    const { live } = layout;
    if (!live) return { shards: [], health: "lost" };
    return { shards: live.seeded ? live.shards : [], health: live.abandoned ? "stale" : "sound" };
  }

  /** For the next window's coordinator, which must not be kept waiting on any other object. */
  ranges(): Range[] {
    return this.#store.layout?.live?.shards ?? [];
  }

  async buckets(): Promise<{ buckets: Bucket[]; stale: boolean } | "lost"> {
    const { health, shards } = await this.view();
    if (health === "lost") return "lost";
    return { buckets: shards.length > 0 ? bucketsOf(this.#board) : [], stale: health === "stale" };
  }

  /** For the consumer: where a generation's changes go. The first call creates the board. */
  async route(generation: number, moved?: number): Promise<Range[] | Gone> {
    await this.#open();
    const { layout } = this.#store;
    if (!layout || layout.destroying) return "gone";
    this.#noteMoved(moved);
    return findGeneration(layout, generation)?.shards ?? "gone";
  }

  async report({ generation, summaries, sizing, preview }: Report): Promise<void> {
    await this.#open();
    const { layout } = this.#store;
    const shards = layout && findGeneration(layout, generation)?.shards;
    if (!shards) return;
    if (sizing && sizing.version > layout.sizing.version) {
      layout.sizing = sizing;
      this.#store.isAhead = true;
    }
    const reported = new Map(summaries);
    for (const shard of shards) {
      const summary = reported.get(shard.id);
      if (!summary || !isNewer(summary, shard)) continue;
      Object.assign(shard, summary);
      this.#store.isAhead = true;
    }
    if (!this.#store.isAhead) return;
    this.#chores.noteReport();
    if (!preview) this.#store.save();
    this.#alarm.by(this.#nextAlarm());
  }

  /** Asks for a rebuild, unless one is under way or a generation newer than `since` is already live. */
  async rebuild(since: number | null): Promise<BoardProgress> {
    // A first map that is stored, but not yet registered, can take no numbers for another.
    await (this.#store.layout ? this.#open() : this.#recover());
    const { layout } = this.#store;
    if (layout?.live && layout.live.id === since && !layout.next) {
      layout.rebuildWanted = true;
      this.#store.save();
      this.#alarm.by(this.#nextAlarm());
    }
    return this.progress();
  }

  async progress(): Promise<BoardProgress> {
    await this.#recover();
    const { layout } = this.#store;
    if (!layout)
      return { generation: null, rebuilding: false, retiring: false, sampling: false, entries: 0, rebuiltEntries: 0 };
    return {
      generation: layout.live?.id ?? null,
      rebuilding: Boolean(layout.next ?? layout.rebuildWanted),
      retiring: this.#store.graveyard().unretired > 0,
      sampling: outdated(this.#board, layout.live, true).length > 0,
      entries: totalOf(layout.live),
      rebuiltEntries: totalOf(layout.next),
    };
  }

  /** Takes an erased player's id out of the shards' edges. */
  forget(player: string, rules: Columns): Promise<void> {
    return this.#exclusive(() => {
      const { layout } = this.#store;
      if (!layout) return;
      for (const range of [layout.live?.shards, layout.next?.shards, layout.reshape?.targets].flatMap(
        (all) => all ?? [],
      )) {
        range.low = keyEdgeWithout(rules, range.low, player);
      }
      this.#store.save();
    });
  }

  /** For a board that the registry no longer counts as live. Call again with each answer until it is null. */
  destroy(from: number): Promise<number | null> {
    return this.#exclusive(async () => {
      if (this.#store.layout) {
        this.#store.layout.destroying = true;
        this.#store.save();
      }
      // The registry has no count for a board from before a restore.
      const numbers = Math.max(await this.#platform.registry.numbersUsed(this.#board.id), this.#store.numbersKnown());
      const next = await wipeShards(this.#board, from, numbers);
      if (next === null) await this.#wipe();
      return next;
    });
  }

  override alarm(): Promise<void> {
    return this.#alarm.ring(
      () => this.#exclusive(() => this.#step()),
      () => this.#nextAlarm(),
    );
  }

  #wipe(): Promise<void> {
    this.#chores = new Chores(this.#board);
    this.#alarm.forget();
    return this.#store.wipe();
  }

  async #step(): Promise<void> {
    if (this.#store.layout && !this.#store.layout.destroying) await this.#chores.step();
  }

  #nextAlarm(): number {
    return this.#store.layout && !this.#store.layout.destroying ? this.#chores.due() : Infinity;
  }

  #noteMoved(shard: number | undefined): void {
    if (shard === undefined || this.#board.layout.destroying) return;
    this.#board.noteMoved(shard);
    this.#alarm.by(this.#nextAlarm());
  }

  /** Opens the board only if it once existed, so that reading an empty board stores nothing. */
  async #recover(): Promise<void> {
    if (this.#store.layout || this.#knownEmpty) return;
    if ((await this.#platform.registry.numbersUsed(this.#board.id)) > 0) await this.#open();
    else this.#knownEmpty = true;
  }

  async #open(): Promise<void> {
    const unopened = (): boolean => !this.#store.layout || this.#store.layout.live?.seeded === false;
    if (!unopened()) return;
    await this.#exclusive(async () => {
      if (!this.#store.layout) await openBoard(this.#board);
      const { layout } = this.#store;
      this.#alarm.by(this.#nextAlarm());
      if (layout?.live?.seeded !== false || layout.destroying) return;
      if (!(await seedBoard(this.#board, layout.live))) await this.#wipe();
    });
  }
}
