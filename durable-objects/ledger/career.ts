// One player in one mode, as one row: a score costs a single read and a single write.
import type { BoardKey } from "../../shared/rules/board-id.ts";
import type { Rate } from "../../shared/rules/rate.ts";
import type { Score } from "../../shared/rules/score.ts";
import type { Standing } from "../../shared/rules/standing.ts";

/** What most careers never have. */
export interface Extras {
  /** How many of its scores are in the `scores` table. */
  spilled?: number;
  ban?: { at: number; active: boolean };
  /** The earliest and latest `ended_at` of the forgotten scores. */
  forgotten?: [from: number, to: number];
  /** When this id was last erased. */
  erasedAt?: number;
  /** As `rate`, of the scores that the player has submitted for themselves. */
  ownRate?: Rate;
  /** The player's newest name applies in some modes only. */
  hasScopedName?: true;
  /** The rules of a replay under which its standings are complete. */
  replayed?: number;
  /** The name that each closing window has, if the player has been renamed since its fence. */
  closingNames?: [window: string, name: string | null][];
}

export interface Career {
  /** A copy of the one that the mode shows, so that neither a score nor a rank needs a second row. */
  name: string | null;
  /** For each live board: its baseline combined with the remembered scores that are not void. */
  standings: Map<BoardKey, Standing>;
  /** The forgotten scores, folded. */
  baselines: Map<BoardKey, Standing>;
  scores: Score[];
  /** The minute in which its scores are being counted against the rate limit. */
  rate: Rate;
  /** The latest `ended_at` of a score that carried what was then the player's newest name. */
  namedAt: number | undefined;
  extras: Extras;
  /** No score expires before this. */
  due: number;
}

export function newCareer(extras: Extras): Career {
  return {
    name: null,
    standings: new Map(),
    baselines: new Map(),
    scores: [],
    rate: [0, 0],
    namedAt: undefined,
    extras,
    due: Infinity,
  };
}

export function isBanned(career: Career): boolean {
  return career.extras.ban?.active === true;
}

/** Whether the ban is one that outlived an erasure, which kept only a hash of it. */
export function hasInheritedBan(career: Career): boolean {
  return isBanned(career) && career.extras.ban?.at === career.extras.erasedAt;
}

export function nameIn(window: string, career: Career): string | null {
  const frozen = career.extras.closingNames?.find(([key]) => key === window);
  return frozen ? frozen[1] : career.name;
}
