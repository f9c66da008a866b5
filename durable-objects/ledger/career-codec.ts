// A career as it is stored: JSON of tuples. Every score reads and writes one at random, so its size
// decides how much of a ledger fits in SQLite's cache, and how many players fit in a ledger. Hence
// times count from the career's `base`, lists of names are phrases, and nothing is said twice.
import type { BoardKey } from "../../shared/rules/board-id.ts";
import { ensure } from "../../shared/collections.ts";
import type { Whole } from "../../shared/rules/decimal.ts";
import type { Score, Source } from "../../shared/rules/score.ts";
import type { Standing } from "../../shared/rules/standing.ts";
import type { Career, Extras } from "./career.ts";
import type { Phrases } from "./phrases.ts";

type Phrase = number;

/** Boards of one segment: a phrase of their keys up to it, and the segment unless it is empty. */
type Boards = Phrase | [Phrase, segment: string];

/** The score that gave a standing its metadata: its index among the inline ones, or else spelt out. */
type Scorer = number | [match: string, endedAt: number, metadata?: string];

/** A standing is often the same on several boards, and is then stored once. */
type StandingRow = [Boards[], columns: readonly Whole[], Scorer, achievedEarlier: number, scored: 0 | 1];

type Optional = Pick<Score, "tiebreakers" | "segments" | "metadata" | "voided">;

/** `admission` is the rules, the source, then the windows. */
type ScoreRow = [
  match: string,
  value: number,
  endedAt: number,
  receivedLater: number,
  admission: Phrase,
  sender: Phrase,
  optional?: Optional,
];

type CareerRow = [
  name: string | null,
  base: number,
  ScoreRow[],
  standings: StandingRow[],
  baselines: StandingRow[],
  rateSince: number,
  rateCount: number,
  namedAt: number | null,
  Extras,
];

export class CareerCodec {
  readonly #phrases: Phrases;

  constructor(phrases: Phrases) {
    this.#phrases = phrases;
  }

  encode({ name, standings, baselines, scores, rate, namedAt, extras }: Career): string {
    const base = scores[0]?.endedAt ?? 0;
    return JSON.stringify([
      name,
      base,
      scores.map((score) => this.#scoreRow(score, base)),
      this.#standingRows(standings, scores),
      this.#standingRows(baselines, scores),
      rate[0] - base,
      rate[1],
      namedAt === undefined ? null : namedAt - base,
      extras,
    ] satisfies CareerRow);
  }

  decode(text: string, due: number | null): Career {
    const [name, base, scoreRows, standings, baselines, since, count, namedAt, extras] = JSON.parse(text) as CareerRow;
    const scores = scoreRows.map((row) => this.#scoreOf(row, base));
    return {
      name,
      standings: this.#standingsOf(standings, scores),
      baselines: this.#standingsOf(baselines, scores),
      scores,
      rate: [base + since, count],
      namedAt: namedAt === null ? undefined : base + namedAt,
      extras,
      due: due ?? Infinity,
    };
  }

  /** For a score in a row of its own, whose `ended_at` column is its base. */
  encodeScore(score: Score): string {
    return JSON.stringify(this.#scoreRow(score, score.endedAt));
  }

  decodeScore(text: string, endedAt: number): Score {
    return this.#scoreOf(JSON.parse(text) as ScoreRow, endedAt);
  }

  #scoreRow(score: Score, base: number): ScoreRow {
    const { match, value, endedAt, receivedAt, tiebreakers, segments, metadata, voided } = score;
    const admission = this.#phrases.idOf([String(score.rules), score.source, ...score.windows]);
    const sender = this.#phrases.idOf([score.sender]);
    const row: ScoreRow = [match, value, endedAt - base, receivedAt - endedAt, admission, sender];
    if (tiebreakers || segments || metadata || voided) row.push({ tiebreakers, segments, metadata, voided });
    return row;
  }

  #scoreOf([match, value, ended, receivedLater, admission, sender, optional]: ScoreRow, base: number): Score {
    const words = this.#phrases.wordsOf(admission);
    return {
      match,
      value,
      endedAt: base + ended,
      receivedAt: base + ended + receivedLater,
      rules: Number(words[0]),
      windows: words.slice(2),
      source: words[1] as Source,
      sender: this.#phrases.wordsOf(sender)[0]!,
      tiebreakers: optional?.tiebreakers,
      segments: optional?.segments,
      metadata: optional?.metadata,
      voided: optional?.voided,
    };
  }

  #standingRows(standings: Map<BoardKey, Standing>, scores: Score[]): StandingRow[] {
    if (standings.size === 0) return [];
    const boardsOf = new Map<Standing, BoardKey[]>();
    for (const [board, standing] of standings) ensure(boardsOf, standing, () => []).push(board);
    const rows: StandingRow[] = [];
    for (const [{ columns, achievedAt, endedAt, match, metadata, scored }, boards] of boardsOf) {
      const index = scores.findIndex(
        (one) => one.match === match && one.endedAt === endedAt && one.metadata === metadata,
      );
      const scorer: Scorer =
        index >= 0 ? index : metadata === undefined ? [match, endedAt] : [match, endedAt, metadata];
      rows.push([this.#boards(boards), columns, scorer, endedAt - achievedAt, scored ? 1 : 0]);
    }
    return rows;
  }

  #boards(keys: BoardKey[]): Boards[] {
    if (keys.every((key) => key.endsWith("/"))) return [this.#phrases.idOf(keys)];
    return [...Map.groupBy(keys, (key) => key.slice(key.lastIndexOf("/") + 1))].map(([segment, theirs]) => {
      const phrase = this.#phrases.idOf(theirs.map((key) => key.slice(0, key.length - segment.length)));
      return segment === "" ? phrase : [phrase, segment];
    });
  }

  #standingsOf(rows: StandingRow[], scores: Score[]): Map<BoardKey, Standing> {
    const standings = new Map<BoardKey, Standing>();
    for (const [groups, columns, scorer, achievedEarlier, scored] of rows) {
      const { match, endedAt, metadata } =
        typeof scorer === "number" ? scores[scorer]! : { match: scorer[0], endedAt: scorer[1], metadata: scorer[2] };
      const standing = {
        columns,
        achievedAt: endedAt - achievedEarlier,
        endedAt,
        match,
        metadata,
        scored: scored === 1,
      };
      for (const boards of groups) {
        const [phrase, segment] = typeof boards === "number" ? [boards, ""] : boards;
        for (const start of this.#phrases.wordsOf(phrase)) standings.set(start + segment, standing);
      }
    }
    return standings;
  }
}
