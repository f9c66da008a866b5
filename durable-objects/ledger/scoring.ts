// Taking a score. Everything that can refuse it comes before anything that changes the account.
import { Buffer } from "node:buffer";
import { admit, checkRepeat, type Origin, skippedWindows, type Submission } from "../../shared/admission.ts";
import type { BoardKey } from "../../shared/board-id.ts";
import { ensure, sum } from "../../shared/collections.ts";
import { fromUnits, maxUnits, parseScore } from "../../shared/decimal.ts";
import { DAY, LEDGER, MINUTE, SECOND } from "../../shared/limits.ts";
import { activeRules, type Rules } from "../../shared/mode.ts";
import { Problem, quote } from "../../shared/problem.ts";
import { boardsOf, type Score } from "../../shared/score.ts";
import { combine, overflowingColumn, type Standing, standingOf } from "../../shared/standing.ts";
import { takesChanges } from "../../shared/window-state.ts";
import { isoTime } from "../../shared/windows.ts";
import type { Account } from "./account.ts";
import type { Books } from "./books.ts";
import { rename } from "./profiles.ts";

export interface Taken {
  duplicate: boolean;
  /** Windows that had closed. */
  closed: string[];
  /** The boards that it counts on. */
  boards: BoardKey[];
}

/** A standing's size without its match id and metadata, at most. */
const STANDING_BYTES = 350;
/** Up to this many fit whatever they hold, so most careers are never measured. */
const FEW_STANDINGS = 100;

export function checkFits(standing: Standing, rules: Rules, status: 400 | 409): void {
  const column = overflowingColumn(standing, rules);
  if (column < 0) return;
  const [field, decimals] =
    column === 0 ? ["score", rules.decimals] : [`tiebreakers.${rules.tiebreakers[column - 1]!.name}`, 0];
  const detail = `${field} would bring a player's standing past the limit of ±${fromUnits(maxUnits(decimals), decimals)}`;
  throw new Problem(status, "sum_out_of_range", detail);
}

function checkNotSeenBefore({ stores }: Books, { mode, player, career }: Account, score: Score): void {
  const { erasedAt, forgotten } = career.extras;
  if (erasedAt !== undefined) {
    const before = score.endedAt <= erasedAt || stores.tombstones.erasedAt(player, mode.id, score.match) !== undefined;
    if (before)
      throw new Problem(409, "player_erased", `match_id ${quote(score.match)} is from before this player was erased`);
  }
  if (forgotten && forgotten[0] <= score.endedAt && score.endedAt <= forgotten[1]) {
    const span = `this player's scores from ${isoTime(forgotten[0])} to ${isoTime(forgotten[1])}`;
    const detail = `ended_at is ${isoTime(score.endedAt)}: ${span} are counted but no longer remembered, so it may repeat one`;
    throw new Problem(409, "maybe_counted", detail);
  }
}

function countedRate({ mode, career }: Account, now: number): [since: number, count: number] {
  const [since, count] = now - career.rate[0] < MINUTE ? career.rate : [now, 0];
  const limit = mode.settings.max_scores_per_minute;
  if (count < limit) return [since, count + 1];
  const detail = `player_id has reached max_scores_per_minute, which is ${limit}`;
  throw new Problem(429, "rate_limited", detail, Math.ceil((since + MINUTE - now) / SECOND));
}

function checkRoom({ career }: Account, updates: Map<BoardKey, Standing>): void {
  if ((career.extras.spilled ?? 0) >= LEDGER.rememberedScores) {
    const detail = `player_id has ${LEDGER.rememberedScores} remembered scores in this mode, the most that history_days may keep`;
    throw new Problem(429, "rate_limited", detail, DAY / SECOND);
  }
  if (career.standings.size < FEW_STANDINGS) return;
  const size = ({ match, metadata }: Standing): number =>
    STANDING_BYTES + Buffer.byteLength(JSON.stringify([match, metadata]));
  const before = sum(career.standings.values(), size);
  const after = sum(new Map([...career.standings, ...updates]).values(), size);
  if (after <= LEDGER.standingsBytes || after <= before) return;
  const detail = `segments put this player on ${career.standings.size} open boards, the most that fit in one mode`;
  throw new Problem(400, "too_many_boards", detail);
}

function updatedStandings(account: Account, score: Score): Map<BoardKey, Standing> {
  const updates = new Map<BoardKey, Standing>();
  for (const rules of account.liveRules()) {
    const own = standingOf(score, rules);
    const combined = new Map<Standing | undefined, Standing>();
    for (const board of boardsOf(score, rules)) {
      if (!takesChanges(account.mode, board)) continue;
      const was = account.career.standings.get(board);
      // Boards that shared a standing go on sharing one.
      const standing = ensure(combined, was, () => combine(rules, was, own));
      checkFits(standing, rules, 400);
      updates.set(board, standing);
    }
  }
  return updates;
}

/** The career notes when the name was last seen, since noting that beside the name would cost a row. */
function takeName(books: Books, { player, career }: Account, name: string, since: number): void {
  if (since < (career.namedAt ?? -Infinity)) return;
  career.namedAt = since;
  if (name !== career.name) rename(books, player, name, since);
}

export function takeScore(books: Books, account: Account, submission: Submission, origin: Origin): Taken {
  const { mode, player, career } = account;
  const rules = activeRules(mode);
  const first = account.score(submission.match);
  const value = first?.value === submission.score ? first.value : parseScore(submission.score, rules.decimals);
  if (first) {
    checkRepeat(first, submission, value);
    return { duplicate: true, closed: skippedWindows(mode, first), boards: boardsOf(first, rules) };
  }

  const now = Math.max(books.now, (career.extras.erasedAt ?? -Infinity) + 1);
  const score = admit(mode, submission, value, origin, now);
  checkNotSeenBefore(books, account, score);
  const rate = origin.source === "live" ? countedRate(account, now) : career.rate;
  const updates = updatedStandings(account, score);
  checkRoom(account, updates);

  career.rate = rate;
  for (const [board, standing] of updates) career.standings.set(board, standing);
  account.remember(score);
  books.log({ type: "score", at: now, player, mode: mode.id, score });
  // A pinned import without a time is history, and must not replace a name in use today.
  const undated = origin.source === "pinned" && submission.endedAt === undefined;
  if (submission.name !== undefined)
    takeName(books, account, submission.name, undated ? 0 : Math.min(score.endedAt, now));
  return { duplicate: false, closed: skippedWindows(mode, score), boards: boardsOf(score, rules) };
}
