// A moderator's word on one score: voiding it, lifting that, or approving it. Each verdict is logged with
// the score as it leaves it, and a time later than the last. So a restore keeps the latest, in any order.
import { Problem, quote } from "../../shared/problem.ts";
import type { FlagCursor, Flagged, Verdict } from "../../shared/protocol/players.ts";
import type { BoardKey } from "../../shared/rules/board-id.ts";
import { parseScoreId } from "../../shared/rules/ids.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { boardsOf, counts, type Score } from "../../shared/rules/score.ts";
import type { Standing } from "../../shared/rules/standing.ts";
import { takesChanges } from "../../shared/rules/window-state.ts";
import { discardAll } from "./competitions/attachments.ts";
import { keepSeats } from "./competitions/membership.ts";
import { hasExpired } from "./expiry.ts";
import type { PlayerRecord } from "./record.ts";
import { takeRoom } from "./room.ts";
import { checkFits } from "./scoring.ts";
import type { Transaction } from "./transaction.ts";
import type { FlagReason } from "../../shared/api/review.ts";

/** A 404 unless the verdict can be given, or has been. */
export function scoreToJudge(tx: Transaction, record: PlayerRecord, match: string, verdict: Verdict): Score {
  const found = record.remembered.find(match);
  const named = `with match_id ${quote(parseScoreId(match).match)}`;
  const isApprovable = found && (found.flag !== undefined || (found.judgedAt !== undefined && !found.voided));
  if (verdict === "approve" && !isApprovable)
    throw new Problem(404, "unknown_flag", `this player has no flagged score ${named}`);
  if (!found || hasExpired(found, record.mode, tx.now))
    throw new Problem(404, "unknown_score", `this player has no remembered score ${named}`);
  return found;
}

/** Whether the verdict would change nothing. */
export function stands({ voided, flag }: Score, verdict: Verdict): boolean {
  return { void: voided === true, unvoid: !voided, approve: !flag }[verdict];
}

/** Counts the scores' open boards again, after they have begun or ceased to count. It reads the player's whole history. */
function recountBoards(record: PlayerRecord, scores: Score[]): void {
  const { mode, data } = record;
  const updates = new Map<BoardKey, Standing>();
  record.recountHomes();
  for (const rules of record.liveRules()) {
    const boards = new Set(scores.flatMap((score) => boardsOf(score, rules, mode)));
    const standings = record.open([...boards]).recount(rules, (board) => boards.has(board));
    for (const board of boards) {
      const standing = standings.get(board);
      if (standing && rules.dryRunAt === undefined) checkFits(standing, rules, 409);
      if (!takesChanges(mode, board)) continue;
      if (standing) updates.set(board, standing);
      else data.standings.delete(board);
    }
  }
  if (scores.some(counts)) takeRoom(record, updates, false);
  for (const [board, standing] of updates) data.standings.set(board, standing);
}

/** Replaces remembered scores with changed ones. The transaction must roll back if this throws. */
function restate(
  tx: Transaction,
  record: PlayerRecord,
  scores: Score[],
  type: Verdict | "flag",
  change: Partial<Score>,
): void {
  const { mode, player, remembered } = record;
  const toRecount: Score[] = [];
  remembered.remove(scores);
  for (const was of scores) {
    const at = tx.after(player, was.judgedAt ?? was.receivedAt);
    const score = { ...was, ...change, judgedAt: at };
    remembered.add(score);
    tx.stores.flags.update(mode.id, player, score, was);
    tx.log({ type, at, player, mode: mode.id, score });
    keepSeats(record, score);
    if (score.voided) discardAll(tx, record, score.match);
    if (counts(score) !== counts(was)) toRecount.push(score);
  }
  record.state = "changed";
  if (toRecount.length > 0) recountBoards(record, toRecount);
}

/** The transaction must roll back if this throws. */
export function judge(tx: Transaction, record: PlayerRecord, match: string, verdict: Verdict): void {
  const found = scoreToJudge(tx, record, match, verdict);
  // Even a repeat has the closed boards checked, which is how a moderator can repair one.
  tx.correct(record);
  if (!stands(found, verdict))
    restate(tx, record, [found], verdict, {
      voided: verdict === "void" || undefined,
      flag: undefined,
      held: undefined,
    });
}

/** For remembered scores that count, and have had no flag or verdict. As `judge`, it may throw. */
export function flagScores(tx: Transaction, record: PlayerRecord, scores: Score[], flag: FlagReason): void {
  const { hold } = record.mode.settings.review;
  if (hold) tx.correct(record);
  restate(tx, record, scores, "flag", { flag, held: hold || undefined });
}

export function flagsOf(tx: Transaction, mode: Mode, places: FlagCursor[]): Flagged[] {
  return [...Map.groupBy(places, ([player]) => player)].flatMap(([player, theirs]) => {
    const { remembered, data } = tx.record(mode, player);
    const matches = theirs.map(([, match]) => match);
    remembered.search(matches);
    // A long erasure takes the scores first, and the flags at its end.
    return matches
      .flatMap((match) => remembered.find(match) ?? [])
      .map((score) => ({ player, name: data.name, score }));
  });
}
