// Taking a score. Everything that can refuse it comes before anything that changes the account.
import { Buffer } from "node:buffer";
import { admit, checkRepeat, type Origin, skippedWindows, type Submission } from "../../shared/rules/admission.ts";
import type { BoardKey } from "../../shared/rules/board-id.ts";
import { ensure, sum } from "../../shared/collections.ts";
import { fromUnits, maxUnits, parseScore } from "../../shared/rules/decimal.ts";
import { DAY, LEDGER, SECOND } from "../../shared/limits.ts";
import { activeRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import { attempt, Problem, quote } from "../../shared/problem.ts";
import { countedIn, type Rate } from "../../shared/rules/rate.ts";
import { boardsOf, PLAYER_SENDER, type Score } from "../../shared/rules/score.ts";
import { combine, overflowingColumn, type Standing, standingOf } from "../../shared/rules/standing.ts";
import { isLive, takesChanges } from "../../shared/rules/window-state.ts";
import { isoTime } from "../../shared/rules/windows.ts";
import type { Account } from "./account.ts";
import type { Books } from "./books.ts";
import { type GivenName, rename, repeatsName } from "./profiles.ts";

export interface Taken {
  duplicate: boolean;
  /** Whether any window took it, when it came or in a replay since. */
  counted: boolean;
  /** Windows that had closed. */
  closed: string[];
  /** The boards that it counts on. */
  boards: BoardKey[];
}

/** A standing's size without its match id and metadata, at most. */
const STANDING_BYTES = 350;

function describeTaken(mode: Mode, score: Score, duplicate: boolean): Taken {
  const boards = boardsOf(score, activeRules(mode), mode);
  const counted = score.windows.length + boards.length > 0;
  return { duplicate, counted, closed: skippedWindows(mode, score), boards };
}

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

/** The account's rates with one more score counted. An import counts in none. */
function countedRates({ mode, career }: Account, origin: Origin, now: number): [all: Rate, own: Rate | undefined] {
  const { rate, extras } = career;
  if (origin.source !== "live") return [rate, extras.ownRate];
  const counted = (from: Rate | undefined, limit: `max_${"player_" | ""}scores_per_minute`): Rate =>
    countedIn(from, now, mode.settings[limit], limit);
  const own =
    origin.sender === PLAYER_SENDER ? counted(extras.ownRate, "max_player_scores_per_minute") : extras.ownRate;
  return [counted(rate, "max_scores_per_minute"), own];
}

function checkRoom({ mode, career }: Account, updates: Map<BoardKey, Standing>): void {
  if ((career.extras.spilled ?? 0) >= LEDGER.rememberedScores) {
    const detail = `player_id has ${LEDGER.rememberedScores} remembered scores in this mode, the most that history_days may keep`;
    throw new Problem(429, "rate_limited", detail, DAY / SECOND);
  }
  if (career.standings.size < LEDGER.unmeasuredStandings) return;
  // A career holds closed boards until it is next saved, and a replay's boards beside the live ones.
  const open = (standings: Iterable<[BoardKey, Standing]>): Standing[] =>
    [...standings].flatMap(([board, standing]) =>
      board.startsWith(`${mode.activeRules}/`) && isLive(mode, board) ? standing : [],
    );
  const size = ({ match, metadata }: Standing): number =>
    STANDING_BYTES + Buffer.byteLength(JSON.stringify([match, metadata]));
  const before = open(career.standings);
  const after = sum(open(new Map([...career.standings, ...updates])), size);
  if (after <= LEDGER.standingsBytes || after <= sum(before, size)) return;
  const detail = `segments put this player on ${before.length} open boards, the most that fit in one mode`;
  throw new Problem(400, "too_many_boards", detail);
}

function updatedStandings(account: Account, score: Score): Map<BoardKey, Standing> {
  const updates = new Map<BoardKey, Standing>();
  for (const rules of account.liveRules()) {
    const own = standingOf(score, rules);
    const combined = new Map<Standing | undefined, Standing>();
    for (const board of boardsOf(score, rules, account.mode)) {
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

/** Returns the career's `namedAt` if the name only repeats the newest one, and so is noted there alone. */
function takeName(books: Books, account: Account, given: GivenName, since: number): number | undefined {
  const { player, career } = account;
  if (repeatsName(books, account, given)) return (career.namedAt = Math.max(since, career.namedAt ?? since));
  // Past the limit on renames, the score is taken without its name.
  attempt(() => rename(books, player, given, since));
  return undefined;
}

/** No earlier than the player's erasure. Their own scores end when they arrive, so no two of those arrive at once. */
function arrivalOf(books: Books, { career }: Account, origin: Origin): number {
  const earlier = origin.sender === PLAYER_SENDER ? career.scores.map(({ receivedAt }) => receivedAt) : [];
  return Math.max(books.now, 1 + Math.max(career.extras.erasedAt ?? -Infinity, ...earlier));
}

export function takeScore(books: Books, account: Account, submission: Submission, origin: Origin): Taken {
  const { mode, player, career } = account;
  const rules = activeRules(mode);
  const first = account.score(submission.match);
  const value = first?.value === submission.score ? first.value : parseScore(submission.score, rules.decimals);
  if (first) {
    checkRepeat(first, submission, value);
    return describeTaken(mode, first, true);
  }

  const now = arrivalOf(books, account, origin);
  const score = admit(mode, submission, value, origin, now);
  checkNotSeenBefore(books, account, score);
  const rates = countedRates(account, origin, now);
  const updates = updatedStandings(account, score);
  checkRoom(account, updates);

  [career.rate, career.extras.ownRate] = rates;
  for (const [board, standing] of updates) career.standings.set(board, standing);
  account.remember(score);
  // A pinned import without a time is history, and must not replace a name in use today.
  const since = origin.source === "pinned" && submission.endedAt === undefined ? 0 : Math.min(score.endedAt, now);
  const { name } = submission;
  const isOwn = origin.sender === PLAYER_SENDER;
  const namedAt = name === undefined ? name : takeName(books, account, { name, modes: origin.modes, isOwn }, since);
  books.log({ type: "score", at: now, player, mode: mode.id, score, namedAt });
  return describeTaken(mode, score, false);
}
