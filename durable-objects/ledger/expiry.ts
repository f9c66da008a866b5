// Forgetting scores. A forgotten score lives on folded into a baseline for each of its boards, so a standing
// can always be counted again without it. Forgetting costs a row, so it waits until the player's row is
// written anyway. A daily sweep visits the players who have not come back, if they have enough to forget.
import { LEDGER } from "../../shared/limits.ts";
import type { RecordCursor } from "../../shared/protocol/ledger.ts";
import { type BoardKey } from "../../shared/rules/board-id.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { boardsOf, expiryOf, type Score } from "../../shared/rules/score.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import { type PlayerRecord, windowOf } from "./record.ts";
import type { Transaction } from "./transaction.ts";
import { withHome } from "../../shared/rules/homes.ts";
import { type Span, withTime } from "../../shared/rewards/played.ts";
import type { Extras } from "./store/codec.ts";
import { RESULTS } from "../../shared/limits/rewards.ts";

/** A replay, a restore and the emptying of a level each count on the same scores staying remembered throughout. */
function forgetsScores({ stores }: Transaction, mode: Mode): boolean {
  return !mode.deleted && !mode.restoring && mode.nextRules === undefined && stores.cleared.underWay(mode).length === 0;
}

/** Such a score may still be stored, but nothing shows it. */
export function hasExpired(score: Score, mode: Mode, now: number): boolean {
  return expiryOf(score, mode) <= now;
}

export function boardsUnderAnyRules(score: Score, mode: Mode): BoardKey[] {
  return mode.rulesets.flatMap((rules) => boardsOf(score, rules, mode));
}

export function forgottenSpans({ played, forgotten }: Extras): Span[] {
  return played ?? (forgotten ? [forgotten] : []);
}

/** The scores must not be remembered. A closed window needs its baselines only while one of its scores can still be voided. */
export function foldIntoBaselines(record: PlayerRecord, scores: Score[]): void {
  const { mode, data, remembered } = record;
  const { baselines, extras } = data;
  const gapMs = mode.settings.schedules.length > 0 ? RESULTS.spanGapMs : RESULTS.dailySpanGapMs;
  let voidable: Set<string> | undefined;
  const isNeeded = (board: BoardKey): boolean =>
    isLive(mode, board) ||
    (voidable ??= new Set(remembered.all().flatMap((score) => boardsUnderAnyRules(score, mode).map(windowOf)))).has(
      windowOf(board),
    );
  record.open(scores.flatMap((score) => boardsUnderAnyRules(score, mode)));
  for (const board of baselines.keys()) if (!isNeeded(board)) baselines.delete(board);
  for (const score of scores) {
    for (const rules of mode.rulesets) record.fold(baselines, score, rules, isNeeded);
    extras.forgottenHomes = withHome(extras.forgottenHomes, score, mode);
    const spans = withTime(forgottenSpans(extras), score.endedAt, gapMs);
    extras.played = spans.length > 1 ? spans : undefined;
    const [from, to] = extras.forgotten ?? [Infinity, -Infinity];
    extras.forgotten = [Math.min(from, score.endedAt), Math.max(to, score.endedAt)];
  }
  record.state = "changed";
}

/** Forgets a bounded number of expired scores. It may read all that the player has. */
function forgetExpired(record: PlayerRecord, now: number): void {
  foldIntoBaselines(record, record.remembered.takeExpired(now));
}

/** The player's remembered score for a match that is being submitted. A long history is left to the sweep. */
export function findUnexpired(tx: Transaction, record: PlayerRecord, match: string): Score | undefined {
  const { now } = tx;
  const { mode, data, remembered } = record;
  if (!forgetsScores(tx, mode)) return remembered.find(match);
  if (data.due <= now && remembered.count <= LEDGER.scanRows) forgetExpired(record, now);
  const score = remembered.find(match);
  if (!score || !hasExpired(score, mode, now)) return score;
  remembered.remove([score]);
  foldIntoBaselines(record, [score]);
  return undefined;
}

/**
 * One step of the sweep, which returns where it goes on. An index by expiry would find the records
 * directly, but would cost two written rows for each, and a row read costs a thousandth of one.
 */
export function sweepSome(tx: Transaction, from: RecordCursor): RecordCursor | null {
  const rows = tx.stores.players.dueTimes(from);
  let [after, work] = [from, 0];
  for (const [modeId, player, due] of rows) {
    const mode = tx.stores.modes.held(modeId);
    const [record] = due !== null && due <= tx.now && forgetsScores(tx, mode) ? tx.stored(mode, [player]) : [];
    if (record && record.data.due <= tx.now) {
      work += record.remembered.count;
      forgetExpired(record, tx.now);
    }
    // A record that has more to forget is visited again.
    if (record && record.data.due <= tx.now) return after;
    after = [modeId, player];
    if (work >= LEDGER.scanRows) return after;
  }
  return rows.length < LEDGER.scanRows ? null : after;
}
