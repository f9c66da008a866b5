// The log. Any set of these events gives the same ledger in any order: scores fold, for a friend
// list or a ban the latest `at` wins, and for a name the latest `since`.
import type { NameRecord } from "../rules/names.ts";
import type { Score } from "../rules/score.ts";

export const LOG_FORMAT = 2;

export type PlayerEvent =
  /** `namedAt` says that the score carried the player's newest name, which they therefore still had then. */
  | { type: "score"; at: number; player: string; mode: string; score: Score; namedAt?: number }
  | { type: "void"; at: number; player: string; mode: string; score: Score }
  | { type: "ban"; at: number; player: string; mode: string; reason: string | null }
  | { type: "unban"; at: number; player: string; mode: string }
  | ({ type: "name"; player: string } & NameRecord)
  | { type: "friends"; at: number; player: string; ids: string[] };

/** What an erasure leaves: a keyed hash of the player, of one of their bans or of one of their matches. */
export interface Tombstone {
  type: "erased";
  at: number;
  hash: string;
  slot: number;
}

export type LogEvent = PlayerEvent | Tombstone;
