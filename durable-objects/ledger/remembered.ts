// The scores that a ledger remembers of one player in one mode: the newest in their record, and the rest in blocks.
import { itemAt, sum } from "../../shared/collections.ts";
import { DAY, LEDGER } from "../../shared/limits.ts";
import type { ScoreCursor } from "../../shared/protocol/ledger.ts";
import type { Span } from "../../shared/rewards/played.ts";
import { scoreId } from "../../shared/rules/ids.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { expiryOf, type Score } from "../../shared/rules/score.ts";
import type { Window } from "../../shared/rules/windows.ts";
import type { Blocks } from "./store/blocks.ts";
import { compareCursors, cursorOf, inOrder } from "./store/blocks.ts";
import { type RecordData, scoreBytes } from "./store/codec.ts";

/** Scores in a record past which they move to blocks even within a transaction, since a record is searched in turn. */
const MOST_INLINE = 1000;

/** How far outside one of its windows a score can have ended, if the mode's time zone has changed since. */
export const WINDOW_SLACK = 2 * DAY;

/** Places before and after every score. */
export const FIRST_PLACE: ScoreCursor = [Number.MIN_SAFE_INTEGER, ""];
export const LAST_PLACE: ScoreCursor = [Number.MAX_SAFE_INTEGER, ""];

function isPinned({ source }: Score): boolean {
  return source === "pinned";
}

export class Remembered {
  readonly #mode: Mode;
  readonly #data: RecordData;
  readonly #openBlocks: () => Blocks;
  #opened: Blocks | undefined;
  /** What the blocks hold of the matches that have been looked for. */
  readonly #searched = new Map<string, Score | undefined>();

  constructor(mode: Mode, data: RecordData, openBlocks: () => Blocks) {
    this.#mode = mode;
    this.#data = data;
    this.#openBlocks = openBlocks;
  }

  get count(): number {
    return this.#data.scores.length + this.#spilled;
  }

  /** Searches the blocks for many matches at once, ahead of `find`. */
  search(matches: string[]): void {
    const wanted = new Set(matches.filter((match) => !this.#searched.has(match)));
    for (const match of wanted) this.#searched.set(match, undefined);
    if (wanted.size === 0 || this.#spilled === 0) return;
    const blocks = this.#blocks;
    const found = this.#data.extras.indexed ? blocks.at(blocks.index.find(wanted)) : blocks.find(wanted);
    for (const score of found) this.#searched.set(score.match, score);
  }

  find(match: string): Score | undefined {
    const inline = this.#data.scores.find((score) => score.match === match);
    if (inline || this.#spilled === 0) return inline;
    this.search([match]);
    return this.#searched.get(match);
  }

  /** In no order. Nothing may be stored while this is being read. */
  *all(): Generator<Score> {
    yield* this.#data.scores;
    yield* this.older();
  }

  /** As `all`, of those that are in blocks. */
  *older(): Generator<Score> {
    if (this.#spilled > 0) yield* this.#blocks.all();
  }

  /** Those that ended at or after a time, in no order. Nothing may be stored while this is being read. */
  *since(time: number): Generator<Score> {
    yield* this.#data.scores.filter(({ endedAt }) => endedAt >= time);
    for (const score of this.#spilled > 0 ? this.#blocks.before(LAST_PLACE) : []) {
      if (score.endedAt < time) return;
      yield score;
    }
  }

  /** As `all`, but a long history may leave out the scores of other levels. */
  *onLevel(level: string): Generator<Score> {
    const places = this.#data.extras.indexed && this.#blocks.index.startingWith(scoreId(level, ""), LEDGER.scanRows);
    if (!places || places.length === LEDGER.scanRows) return yield* this.all();
    yield* this.#data.scores;
    yield* this.#blocks.at(places);
  }

  /** As `all`, but a long history may leave out the scores that ended too far from a window to be in it. */
  *near(window: Window | undefined): Generator<Score> {
    if (!window || !Number.isFinite(window.start) || !this.#isLongAndUnpinned) return yield* this.all();
    yield* this.#data.scores;
    for (const score of this.#blocks.after([window.start - WINDOW_SLACK, ""])) {
      if (score.endedAt > window.end + WINDOW_SLACK) return;
      yield score;
    }
  }

  /** Up to `limit` wanted scores before a place, newest first. */
  page(before: ScoreCursor, limit: number, isWanted: (score: Score) => boolean): Score[] {
    const inline = this.#data.scores.filter((score) => compareCursors(cursorOf(score), before) < 0 && isWanted(score));
    const older = this.#spilled > 0 ? this.#blocks.before(before).filter(isWanted).take(limit) : [];
    return inOrder([...inline, ...older])
      .reverse()
      .slice(0, limit);
  }

  /** As `page`, after a place and oldest first. */
  pageAfter(after: ScoreCursor, limit: number, isWanted: (score: Score) => boolean): Score[] {
    const inline = this.#data.scores.filter((score) => compareCursors(cursorOf(score), after) > 0 && isWanted(score));
    const older = this.#spilled > 0 ? this.#blocks.after(after).filter(isWanted).take(limit) : [];
    return inOrder([...inline, ...older]).slice(0, limit);
  }

  /** The first and last `ended_at` of a history that is too long to read, unless its windows do not follow from those times. */
  longSpan(): Span | undefined {
    if (!this.#isLongAndUnpinned) return undefined;
    const [first, last] = [this.pageAfter(FIRST_PLACE, 1, () => true), this.page(LAST_PLACE, 1, () => true)];
    return [itemAt(first, 0).endedAt, itemAt(last, 0).endedAt];
  }

  /** The score's match must not be remembered already. */
  add(score: Score): void {
    this.#data.scores.push(score);
    this.#data.due = Math.min(this.#data.due, expiryOf(score, this.#mode));
    if (this.#data.scores.length > MOST_INLINE) this.spillIfFull();
  }

  /** The scores must be remembered. */
  remove(scores: Score[]): void {
    const matches = new Set(scores.map(({ match }) => match));
    this.#data.scores = this.#data.scores.filter(({ match }) => !matches.delete(match));
    const older = scores.filter(({ match }) => matches.has(match));
    if (older.length > 0) this.#blocks.remove(older);
    this.#noteLeft(older);
  }

  /** Removes the record's expired scores, and those of a bounded number of blocks that have expired whole. */
  takeExpired(now: number): Score[] {
    const inline = this.#data.scores.filter((score) => expiryOf(score, this.#mode) <= now);
    this.remove(inline);
    const older = this.#spilled > 0 ? this.#blocks.takeExpired(now, LEDGER.forgetBlocks) : [];
    this.#noteLeft(older);
    this.#updateDue();
    return [...inline, ...older];
  }

  /** The last to arrive stays, since the next is timed after it. */
  spillIfFull(): void {
    const { scores, extras } = this.#data;
    const bytes = sum(scores, scoreBytes);
    const isFull =
      bytes >= LEDGER.inlineMostBytes || (bytes >= LEDGER.inlineBytes && scores.length > LEDGER.blockScores);
    if (!isFull || scores.length < 2) return;
    const older = scores.splice(0, scores.length - 1);
    this.#blocks.add(older);
    extras.spilled = this.#spilled + older.length;
    for (const score of older) if (this.#searched.has(score.match)) this.#searched.set(score.match, score);
    if (extras.indexed) return this.#index(older);
    if (extras.spilled >= LEDGER.indexedScores) this.#indexAll();
    // It reads every block. An indexed record does without: a `due` that is too early only brings the sweep sooner.
    this.#updateDue();
  }

  get #spilled(): number {
    return this.#data.extras.spilled ?? 0;
  }

  get #isLongAndUnpinned(): boolean {
    const { scores, extras } = this.#data;
    return extras.indexed?.hasPinned === false && !scores.some(isPinned);
  }

  get #blocks(): Blocks {
    return (this.#opened ??= this.#openBlocks());
  }

  #index(scores: Score[]): void {
    const { extras } = this.#data;
    this.#blocks.index.add(scores);
    extras.indexed = { hasPinned: extras.indexed?.hasPinned === true || scores.some(isPinned) };
  }

  /** A run at a time, since a history from version 0.1.0 may be far longer than memory. */
  #indexAll(): void {
    for (let after: ScoreCursor | undefined = FIRST_PLACE; after;) {
      const run: Score[] = [...this.#blocks.after(after).take(LEDGER.scanRows)];
      this.#index(run);
      const last = run[LEDGER.scanRows - 1];
      after = last && cursorOf(last);
    }
  }

  /** For scores that have left the blocks. */
  #noteLeft(scores: Score[]): void {
    const { extras } = this.#data;
    for (const { match } of scores) this.#searched.set(match, undefined);
    extras.spilled = this.#spilled - scores.length || undefined;
    if (!extras.indexed) return;
    if (this.#spilled >= LEDGER.indexedScores / 4) return this.#blocks.index.remove(scores);
    this.#blocks.index.clear();
    extras.indexed = undefined;
  }

  #updateDue(): void {
    const inline = this.#data.scores.map((score) => expiryOf(score, this.#mode));
    this.#data.due = Math.min(...inline, this.#spilled > 0 ? this.#blocks.due : Infinity);
  }
}
