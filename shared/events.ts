// The log. Any set of these events gives the same ledger in any order: scores fold, and for a name,
// a friend list or a ban the latest `at` wins.
import type { Score } from "./score.ts";

export const LOG_FORMAT = 1;

export type PlayerEvent =
  | { type: "score"; at: number; player: string; mode: string; score: Score }
  | { type: "void"; at: number; player: string; mode: string; score: Score }
  | { type: "ban"; at: number; player: string; mode: string; reason: string | null }
  | { type: "unban"; at: number; player: string; mode: string }
  /** `since` is when the player had the name, which for a late score is before `at`. */
  | { type: "name"; at: number; player: string; name: string; since: number }
  | { type: "friends"; at: number; player: string; ids: string[] };

/** What an erasure leaves: a keyed hash of the player, of one of their bans or of one of their matches. */
export interface Tombstone {
  type: "erased";
  at: number;
  hash: string;
  slot: number;
}

export type LogEvent = PlayerEvent | Tombstone;
