import { HOUR } from "./platform.ts";

/** Closing a league's round. */
export const SETTLING = {
  /** Groups read in one step: at most 400,000 entries, a pack at a time. */
  groupsPerStep: 2000,
  /** Moves past which a step takes no more groups. It holds them all in memory. */
  movesPerStep: 32_000,
  /** A ledger makes them in one commit, and takes no score meanwhile. */
  movesPerCall: 1000,
} as const;

/** A player's results. */
export const RESULTS = {
  /** Windows and levels that one page looks at, at up to a dozen reads each. */
  boardsPerPage: 300,
  /** Spans of time that a ledger keeps of a player's forgotten scores. They are in every write of the player's record. */
  spans: 16,
  /** Scores no further apart than this share a span. */
  spanGapMs: 2 * HOUR,
} as const;

/** The rewards that differ between two revisions. Each is what one page may read. */
export const REWARD_CHANGES = {
  /** Pairs of chunks. */
  chunks: 16,
  groups: 100,
  /** Players whose reward may differ, at a few reads each. */
  players: 1000,
} as const;
