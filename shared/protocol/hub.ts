// A hub as its callers see it: some of one board's live viewers. A board's hubs form a tree. The first reads
// the board, and each other is passed that reading by its parent, so the board's objects are asked once however many there are.
import { hash } from "node:crypto";
import type { LeagueGroup } from "../api/league.ts";
import type { RankedEntry } from "../api/replies.ts";
import { LIVE, SECOND } from "../limits.ts";
import type { BoardId } from "../rules/board-id.ts";
import type { WindowView } from "./coordinator.ts";

/** What has changed: the board's entries, its coordinator's map, or something that the registry knows. */
export type Change = "board" | "map" | "settings";

export interface BoardMap {
  coordinator: BoardId;
  view: WindowView;
}

/** One read of a board, which all of its hubs share. */
export interface Reading {
  top: RankedEntry[];
  /** For a league's group, whose `top` is all of these entries. */
  league?: LeagueGroup;
  /** When the board's first hub began to read it. */
  readAt: number;
  /** Something is down, and `top` may be out of date. */
  stale?: true;
  /** Absent for a closed board. */
  map?: BoardMap;
  /** How many of the board's hubs follow players. */
  followingHubs: number;
}

export interface Child {
  name: string;
  /** The parent must not read by an older one. */
  modeVersion: number;
  /** How many hubs follow players, among the child and those below it. */
  followingHubs: number;
}

export interface HubApi {
  /** A WebSocket crosses only in a fetch. */
  fetch(request: Request): Promise<Response>;
  /** Answers at once, and reads afterwards. False if the hub has nobody to read for, and need not be told again. */
  changed(change: Change): boolean;
  /** The newest reading. The child is then passed each later one. */
  follow(child: Child): Promise<Reading>;
  /**
   * For a parent's new reading. Answers as `Child.followingHubs`, or null if it need not be passed another. The child does not call
   * back: the runtime counts calls that lead to calls, and stops a chain of 16.
   */
  pass(reading: Reading): number | null;
}

/** Stands for a player in the names of hubs and in watches, which an erasure does not reach. */
export function seatTopic(modeId: string, player: string): string {
  return hash("sha256", `${modeId}/${player}`, "base64url");
}

/** Undefined for a board's first hub. */
export function parentIndex(index: number): number | undefined {
  return index === 0 ? undefined : Math.floor((index - 1) / LIVE.children);
}

/**
 * The least that a hub waits between reads of its followed players, which it cannot share with other hubs. `calls` is
 * what a read asks of its busiest shard or ledger. So all of a board's hubs stay within `LIVE.playerCallsPerSecond`.
 */
export function playerGapMs(followingHubs: number, calls: number): number {
  return (SECOND * followingHubs * calls) / LIVE.playerCallsPerSecond;
}
