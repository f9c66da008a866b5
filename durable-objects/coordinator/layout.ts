// What a coordinator knows about its board. It is stored whole, so that any change to it is atomic.
import type { Bytes } from "../../shared/bytes.ts";
import { sum } from "../../shared/collections.ts";
import { BOARD } from "../../shared/limits.ts";
import type { Sizing } from "../../shared/protocol/messages.ts";
import type { Range } from "../../shared/ranking/range-map.ts";
import type { Summary } from "../../shared/protocol/summary.ts";

export interface ShardRecord extends Range, Summary {}

/** One complete set of shards for the board. A rebuild makes another. */
export interface Generation {
  id: number;
  shards: ShardRecord[];
  /** Whether its first, empty shards exist. Until they do, nobody is told of them. */
  seeded: boolean;
  mergeAfter: number;
  /** One of its shards is lost. It takes no more changes, and is read until its successor is ready. */
  abandoned?: boolean;
}

/** How far one ledger is: the player to go on after, then the mark to wait for, then done. */
export type Backfill = { after: string } | { mark: number } | "done";

export interface Rebuild extends Generation {
  ledgers: Backfill[];
}

/** A split or a merge: adjacent shards are copied into new ones that cover the same keys. */
export interface Reshape {
  generation: number;
  sources: number[];
  /** Chosen once the sources are sealed. */
  targets?: { id: number; low: Bytes; count: number }[];
}

export interface Layout {
  partitions: number;
  sizing: Sizing;
  /** Absent after the coordinator's own storage was lost. */
  live?: Generation;
  next?: Rebuild;
  /** Set when a rebuild is asked for or needed, until it starts. */
  rebuildWanted?: boolean;
  /** Ledgers, from this index on, that still address changes to the generation before the live one. */
  announceFrom?: number;
  reshape?: Reshape;
  /** Shards with ids below this belonged to a lost coordinator. */
  orphansBelow?: number;
  /** A hash of whoever was last seen in first place. */
  leader?: string;
  destroying?: boolean;
}

export function findGeneration(layout: Layout, id: number): Generation | undefined {
  return [layout.live, layout.next].find((generation) => generation?.id === id && !generation.abandoned);
}

export function totalOf(generation: Generation | undefined): number {
  return sum(generation?.shards ?? [], (shard) => shard.count);
}

export function emptyShards(edges: Bytes[], firstId: number): ShardRecord[] {
  return edges.map((low, i) => ({ id: firstId + i, low, count: 0, saves: 0, version: 0 }));
}

/** The size above which a shard splits. It grows on a board that is running out of shards. */
export function shardLimit(layout: Layout, generation: Generation): number {
  return Math.max(layout.sizing.maxEntries, Math.ceil((4 * totalOf(generation)) / BOARD.shards));
}

/** Parts come out between half and three quarters full, so they neither split nor merge again soon. */
export function partsFor(count: number, limit: number): number {
  return count > limit ? Math.min(BOARD.splitParts, Math.ceil(count / (0.75 * limit))) : 1;
}

export function nextReshape(layout: Layout, now: number): Reshape | undefined {
  for (const generation of [layout.live, layout.next]) {
    if (!generation?.seeded || generation.abandoned) continue;
    const { id, shards } = generation;
    const limit = shardLimit(layout, generation);
    const largest = shards.reduce((a, b) => (b.count > a.count ? b : a));
    const hasRoom = shards.length + BOARD.splitParts <= BOARD.shards;
    if (largest.count > limit && hasRoom) return { generation: id, sources: [largest.id] };
    if (now < generation.mergeAfter) continue;
    const first = shards.findIndex((shard, i) => shard.count + (shards[i + 1]?.count ?? Infinity) <= limit / 2);
    if (first >= 0) return { generation: id, sources: [shards[first]!.id, shards[first + 1]!.id] };
  }
  return undefined;
}
