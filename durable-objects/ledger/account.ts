import { type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import { LEDGER } from "../../shared/limits.ts";
import { activeRules, findRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import { nameInMode, type NameRecord } from "../../shared/rules/names.ts";
import { boardsOf, expiryOf, type Score } from "../../shared/rules/score.ts";
import { combine, type Standing, standingOf } from "../../shared/rules/standing.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import { type Career, isBanned, nameIn } from "./career.ts";
import type { PlayerRow, PlayerStore } from "./player-store.ts";

/** Folds a score into `standings`, on those of its boards that `wanted` picks. */
export function fold(
  standings: Map<BoardKey, Standing>,
  score: Score,
  [mode, rules]: [Mode, Rules],
  wanted: (board: BoardKey) => boolean,
): void {
  let own: Standing | undefined;
  for (const board of boardsOf(score, rules, mode)) {
    if (wanted(board)) standings.set(board, combine(rules, standings.get(board), (own ??= standingOf(score, rules))));
  }
}

/** A career, open for the length of one transaction. */
export class Account {
  readonly mode: Mode;
  readonly player: string;
  readonly career: Career;
  /** What the boards were last told. The difference at the end of the transaction is what they are sent. */
  readonly shown: ReadonlyMap<BoardKey, Standing>;
  readonly shownName: string | null;
  /** Set by whoever changes the career. */
  state: "unchanged" | "changed" | "erased" = "unchanged";
  readonly #store: PlayerStore;
  readonly #isStored: boolean;

  constructor(store: PlayerStore, mode: Mode, { player, career }: PlayerRow, isStored: boolean) {
    this.#store = store;
    this.#isStored = isStored;
    this.shownName = career.name;
    this.mode = mode;
    this.player = player;
    this.career = career;
    this.shown = new Map(isBanned(career) ? [] : career.standings);
  }

  /** The rules under which its standings are kept up to date. */
  liveRules(): Rules[] {
    const { mode } = this;
    const next = this.career.extras.replayed === mode.nextRules ? findRules(mode, mode.nextRules) : undefined;
    return next ? [activeRules(mode), next] : [activeRules(mode)];
  }

  /** Takes the name that its mode shows, of the player's names. Windows that are closing keep the one that they have. */
  showName(records: NameRecord[]): void {
    const { mode, career } = this;
    const name = nameInMode(records, mode.name);
    const hasScopedName = records[0]?.modes ? true : undefined;
    if (name === career.name && hasScopedName === career.extras.hasScopedName) return;
    if (mode.closing.length > 0 && !mode.restoring && this.#isStored)
      career.extras.closingNames = mode.closing.map((window) => [window, nameIn(window, career)]);
    career.name = name;
    career.extras.hasScopedName = hasScopedName;
    if (this.#isStored) this.state = "changed";
  }

  score(match: string): Score | undefined {
    const { scores, extras } = this.career;
    const inline = scores.find((score) => score.match === match);
    return inline ?? (extras.spilled ? this.#store.score(this.mode.id, this.player, match) : undefined);
  }

  /** Every remembered score, in no order. Nothing may be stored while this is being read. */
  *scores(): Generator<Score> {
    yield* this.career.scores;
    if (this.career.extras.spilled) yield* this.#store.scores(this.mode.id, this.player);
  }

  /** The score's match must not be remembered already. */
  remember(score: Score): void {
    const { career } = this;
    if (career.scores.length === LEDGER.inlineScores) {
      for (const older of career.scores) this.#store.saveScore(this.mode.id, this.player, older);
      career.extras.spilled = (career.extras.spilled ?? 0) + career.scores.length;
      career.scores = [];
    }
    career.scores.push(score);
    career.due = Math.min(career.due, expiryOf(score, this.mode));
    this.state = "changed";
  }

  /** The match must be remembered. */
  drop(match: string): void {
    const { scores, extras } = this.career;
    const index = scores.findIndex((score) => score.match === match);
    this.state = "changed";
    if (index >= 0) {
      scores.splice(index, 1);
      return;
    }
    this.#store.deleteScore(this.mode.id, this.player, match);
    extras.spilled = extras.spilled! - 1 || undefined;
  }

  /** Drops what belongs to boards, rules and closings that are over. */
  pruned(): this {
    const { mode, career } = this;
    for (const board of career.standings.keys()) if (!isLive(mode, board)) career.standings.delete(board);
    for (const board of career.baselines.keys())
      if (!findRules(mode, parseBoardKey(board).rules)) career.baselines.delete(board);
    if (career.extras.replayed !== mode.nextRules) delete career.extras.replayed;
    if (mode.closing.length === 0) delete career.extras.closingNames;
    return this;
  }

  /** The standings that the baselines and the remembered scores give on the boards that `wanted` picks. */
  recount(rules: Rules, wanted: (board: BoardKey) => boolean): Map<BoardKey, Standing> {
    const prefix = `${rules.id}/`;
    const standings = new Map(
      [...this.career.baselines].filter(([board]) => board.startsWith(prefix) && wanted(board)),
    );
    for (const score of this.scores()) if (!score.voided) fold(standings, score, [this.mode, rules], wanted);
    return standings;
  }
}
