// One player in one mode, as one row: a score costs a single read and a single write.
// The row is JSON of tuples, since field names would be most of its bytes.
import type { BoardKey } from "../../shared/board-id.ts";
import type { Whole } from "../../shared/decimal.ts";
import type { Score } from "../../shared/score.ts";
import type { Standing } from "../../shared/standing.ts";

/** What most careers never have. */
export interface Extras {
  /** How many of its scores are in the `scores` table. */
  spilled?: number;
  /** The latest `ended_at` of a score that carried a name. */
  namedAt?: number;
  ban?: { at: number; active: boolean };
  /** The earliest and latest `ended_at` of the forgotten scores. */
  forgotten?: [from: number, to: number];
  /** When this id was last erased. */
  erasedAt?: number;
  /** The rules of a replay under which its standings are complete. */
  replayed?: number;
  /** The name that each closing window has, if the player has been renamed since its fence. */
  closingNames?: [window: string, name: string | null][];
}

export interface Career {
  /** For each live board: its baseline combined with the remembered scores that are not void. */
  standings: Map<BoardKey, Standing>;
  /** The forgotten scores, folded. */
  baselines: Map<BoardKey, Standing>;
  scores: Score[];
  /** The minute in which its scores are being counted against the rate limit. */
  rate: [since: number, count: number];
  extras: Extras;
  /** No score expires before this. */
  due: number;
}

/** A standing is often the same on several boards, and is then stored once. */
type StandingRow = [
  BoardKey[],
  readonly Whole[],
  achievedAt: number,
  endedLater: number,
  match: string,
  scored: 0 | 1,
  metadata?: string,
];
type Optional = Partial<Pick<Score, "source" | "tiebreakers" | "segments" | "metadata" | "voided">>;
type ScoreRow = [
  match: string,
  value: number,
  endedAt: number,
  receivedLater: number,
  rules: number,
  string[],
  sender: string,
  Optional,
];
type CareerRow = [StandingRow[], StandingRow[], ScoreRow[], Career["rate"], Extras];

export function newCareer(extras: Extras): Career {
  return { standings: new Map(), baselines: new Map(), scores: [], rate: [0, 0], extras, due: Infinity };
}

function standingRows(standings: Map<BoardKey, Standing>): StandingRow[] {
  const rows = new Map<Standing, StandingRow>();
  for (const [board, standing] of standings) {
    const { columns, achievedAt, endedAt, match, scored, metadata } = standing;
    let row = rows.get(standing);
    if (!row) {
      rows.set(standing, (row = [[], columns, achievedAt, endedAt - achievedAt, match, scored ? 1 : 0]));
      if (metadata !== undefined) row.push(metadata);
    }
    row[0].push(board);
  }
  return [...rows.values()];
}

function standingsOf(rows: StandingRow[]): Map<BoardKey, Standing> {
  const standings = new Map<BoardKey, Standing>();
  for (const [boards, columns, achievedAt, endedLater, match, scored, metadata] of rows) {
    const standing = { columns, achievedAt, endedAt: achievedAt + endedLater, match, metadata, scored: scored === 1 };
    for (const board of boards) standings.set(board, standing);
  }
  return standings;
}

function scoreRow(score: Score): ScoreRow {
  const { match, value, endedAt, receivedAt, rules, windows, sender, source, tiebreakers, segments, metadata, voided } =
    score;
  const optional: Optional = {};
  if (source !== "live") optional.source = source;
  if (tiebreakers) optional.tiebreakers = tiebreakers;
  if (segments) optional.segments = segments;
  if (metadata !== undefined) optional.metadata = metadata;
  if (voided) optional.voided = true;
  return [match, value, endedAt, receivedAt - endedAt, rules, windows, sender, optional];
}

function scoreOf([match, value, endedAt, receivedLater, rules, windows, sender, optional]: ScoreRow): Score {
  const { source = "live", tiebreakers, segments, metadata, voided } = optional;
  const receivedAt = endedAt + receivedLater;
  return { match, value, endedAt, receivedAt, rules, windows, source, sender, tiebreakers, segments, metadata, voided };
}

export function encodeScore(score: Score): string {
  return JSON.stringify(scoreRow(score));
}

export function decodeScore(text: string): Score {
  return scoreOf(JSON.parse(text) as ScoreRow);
}

export function encodeCareer({ standings, baselines, scores, rate, extras }: Career): string {
  return JSON.stringify([
    standingRows(standings),
    standingRows(baselines),
    scores.map(scoreRow),
    rate,
    extras,
  ] satisfies CareerRow);
}

export function decodeCareer(text: string, due: number | null): Career {
  const [standings, baselines, scores, rate, extras] = JSON.parse(text) as CareerRow;
  return {
    standings: standingsOf(standings),
    baselines: standingsOf(baselines),
    scores: scores.map(scoreOf),
    rate,
    extras,
    due: due ?? Infinity,
  };
}

export function isBanned(career: Career): boolean {
  return career.extras.ban?.active === true;
}

export function nameIn(window: string, career: Career, current: string | null): string | null {
  const frozen = career.extras.closingNames?.find(([key]) => key === window);
  return frozen ? frozen[1] : current;
}
