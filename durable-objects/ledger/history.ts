// Forgetting scores, and taking them back from the archive. A forgotten score lives on folded into
// a baseline for each of its boards, so a standing can always be counted again without it.
import { type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import { ensure, sum } from "../../shared/collections.ts";
import type { LogEvent, PlayerEvent } from "../../shared/protocol/events.ts";
import { LEDGER } from "../../shared/limits.ts";
import { activeRules, type Rules } from "../../shared/rules/mode.ts";
import { cleanName, namesInUse } from "../../shared/rules/names.ts";
import { appliesTo, boardsOf, boundAgainst, expiryOf, type Score } from "../../shared/rules/score.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import { type Account, fold } from "./account.ts";
import type { Books } from "./books.ts";
import { hasInheritedBan } from "./career.ts";
import { applyBan } from "./moderation.ts";
import { checkFits } from "./scoring.ts";

function windowOf(board: BoardKey): string {
  return board.slice(0, board.lastIndexOf("/"));
}

/** A closed window needs its baselines only while one of its scores can still be voided. */
function baselinesNeeded(account: Account): (board: BoardKey) => boolean {
  const { mode } = account;
  const voidable = new Set<string>();
  for (const score of account.scores()) {
    for (const rules of mode.rulesets) for (const board of boardsOf(score, rules, mode)) voidable.add(windowOf(board));
  }
  return (board) => voidable.has(windowOf(board)) || isLive(mode, board);
}

/** The scores must not be remembered. */
function foldIntoBaselines(account: Account, scores: Score[]): void {
  const { baselines, extras } = account.career;
  const needed = baselinesNeeded(account);
  for (const board of baselines.keys()) if (!needed(board)) baselines.delete(board);
  for (const score of scores) {
    for (const rules of account.mode.rulesets) fold(baselines, score, [account.mode, rules], needed);
    const [from, to] = extras.forgotten ?? [Infinity, -Infinity];
    extras.forgotten = [Math.min(from, score.endedAt), Math.max(to, score.endedAt)];
  }
  account.state = "changed";
}

/** Forgets a bounded number of expired scores. Returns how many remembered scores it looked at. */
export function forgetExpired(account: Account, now: number): number {
  const expired: Score[] = [];
  let seen = 0;
  account.career.due = Infinity;
  for (const score of account.scores()) {
    const expiry = expiryOf(score, account.mode);
    if (expiry <= now && expired.length < LEDGER.forgetScores) expired.push(score);
    else account.career.due = Math.min(account.career.due, expiry);
    seen++;
  }
  for (const { match } of expired) account.drop(match);
  foldIntoBaselines(account, expired);
  return seen;
}

function recountLive(account: Account, rules: Rules): void {
  const { standings } = account.career;
  const recounted = account.recount(rules, (board) => isLive(account.mode, board));
  for (const board of standings.keys()) if (parseBoardKey(board).rules === rules.id) standings.delete(board);
  for (const [board, standing] of recounted) standings.set(board, standing);
  account.state = "changed";
}

function foldIntoStandings({ mode, career }: Account, score: Score): void {
  fold(career.standings, score, [mode, activeRules(mode)], (board) => isLive(mode, board));
}

function isRemembered(account: Account, score: Score): boolean {
  return account.score(score.match)?.receivedAt === score.receivedAt;
}

function wasErased({ stores }: Books, event: PlayerEvent): boolean {
  return event.at <= (stores.tombstones.erasedAt(event.player) ?? -Infinity);
}

/** Whether a bound that this very replay gives keeps the score out. */
function isExcluded(score: Score, rules: Rules): boolean {
  return !score.voided && appliesTo(rules, score) && boundAgainst(score, rules)?.rules === rules.id;
}

/** A replay's first half: a forgotten score becomes part of the baselines under the new rules. Returns 1 if it is excluded. */
export function replayForgotten(
  books: Books,
  account: Account,
  rules: Rules,
  event: PlayerEvent & { score: Score },
): number {
  const { mode, career } = account;
  if (wasErased(books, event) || isRemembered(account, event.score)) return 0;
  fold(career.baselines, event.score, [mode, rules], (board) => isLive(mode, board));
  account.state = "changed";
  return Number(isExcluded(event.score, rules));
}

/** Its second half. From here on the account's scores count under both rules. Returns how many are excluded. */
export function replayRemembered(account: Account, rules: Rules): number {
  if (account.career.extras.replayed === rules.id) return 0;
  recountLive(account, rules);
  for (const [board, standing] of account.career.standings) {
    // Nobody can be asked to change a refill's rules, so there a sum out of range shows as the limit.
    if (parseBoardKey(board).rules === rules.id && !rules.replayed?.refill) checkFits(standing, rules, 409);
  }
  account.career.extras.replayed = rules.id;
  return (rules.min ?? rules.max) ? sum(account.scores(), (score) => Number(isExcluded(score, rules))) : 0;
}

/** What one reading of the archive hands to a restoring ledger. Each needs the one before it whole. */
export type RestorePass = "erasures" | "remembered" | "forgotten";

function restoreRemembered(account: Account, score: Score): void {
  const known = account.score(score.match);
  if (!known) {
    account.remember(score);
    if (!score.voided) foldIntoStandings(account, score);
    return;
  }
  // Either a score and its void, or a match id that came again after its first score was forgotten.
  const replaces = known.receivedAt === score.receivedAt ? score.voided : score.receivedAt > known.receivedAt;
  if (replaces) {
    account.drop(score.match);
    account.remember(score);
  }
  if (known.receivedAt !== score.receivedAt) foldIntoBaselines(account, [replaces ? known : score]);
  recountLive(account, activeRules(account.mode));
}

function restoreEvent(books: Books, event: PlayerEvent): void {
  const { players, modes } = books.stores;
  const { player, at } = event;
  if (event.type === "name") {
    const record = { ...event, name: cleanName(event.name) };
    const records = namesInUse([...books.names(player).records, record]);
    if (records.includes(record)) books.setNames(player, { records });
  } else if (event.type === "friends") {
    if (at > (players.friends(player)?.at ?? -Infinity)) players.saveFriends(player, at, event.ids);
  } else {
    const account = books.account(modes.get(event.mode)!, player);
    if (event.type === "score" || event.type === "void") restoreRemembered(account, event.score);
    else applyBan(books, account, event);
  }
}

/** Nothing is logged: the archive already holds these events. */
export function restoreEvents(books: Books, pass: RestorePass, events: LogEvent[]): void {
  const forgotten = new Map<Account, Score[]>();
  for (const event of events) {
    if (event.type === "erased") books.stores.tombstones.save(event);
    if (event.type === "erased" || wasErased(books, event)) continue;
    if (event.type === "score" && event.namedAt !== undefined) {
      const account = books.account(books.stores.modes.get(event.mode)!, event.player);
      account.career.namedAt = Math.max(event.namedAt, account.career.namedAt ?? -Infinity);
      account.state = "changed";
    }
    if (pass === "remembered") restoreEvent(books, event);
    else if (event.type === "score") {
      const account = books.account(books.stores.modes.get(event.mode)!, event.player);
      if (!isRemembered(account, event.score)) ensure(forgotten, account, () => []).push(event.score);
    }
  }
  for (const [account, scores] of forgotten) {
    foldIntoBaselines(account, scores);
    for (const score of scores) foldIntoStandings(account, score);
  }
}

/** 0.1.0 kept a name as it came, and left a ban that outlived an erasure off the list of bans. Saving the career mends both. */
export function upgradeCareer(books: Books, account: Account): void {
  const { name } = account.career;
  if (name !== null && name !== cleanName(name)) account.showName(books.names(account.player).records);
  if (hasInheritedBan(account.career)) account.state = "changed";
}

/** After a loss of storage: a closed board may have missed a ban or a void made just before it. */
export function correctIfModerated(books: Books, account: Account): void {
  if (account.career.extras.ban || account.scores().some((score) => score.voided)) books.correct(account);
}
