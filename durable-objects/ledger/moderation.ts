// Bans, voids and erasure. Each can be repeated.
import type { BoardKey } from "../../shared/rules/board-id.ts";
import type { PlayerEvent } from "../../shared/protocol/events.ts";
import { LEDGER } from "../../shared/limits.ts";
import { Problem, quote } from "../../shared/problem.ts";
import { boardsOf, type Score } from "../../shared/rules/score.ts";
import { takesChanges } from "../../shared/rules/window-state.ts";
import type { Account } from "./account.ts";
import type { Books } from "./books.ts";
import { hasInheritedBan, isBanned } from "./career.ts";
import { lastLogged } from "./profiles.ts";
import { checkFits } from "./scoring.ts";
import type { Erased } from "./tombstones.ts";

export type BanEvent = Extract<PlayerEvent, { type: "ban" | "unban" }>;

export function applyBan(books: Books, account: Account, event: BanEvent): void {
  const { mode, player, career } = account;
  if (event.at <= (career.extras.ban?.at ?? -Infinity)) return;
  career.extras.ban = { at: event.at, active: event.type === "ban" };
  account.state = "changed";
  if (event.type === "ban") books.stores.players.saveBan(mode.id, event);
  else books.stores.players.deleteBan(mode.id, player);
}

/** `reason` is undefined to lift the ban. */
export function setBan(books: Books, account: Account, reason: string | null | undefined): void {
  const { mode, player, career } = account;
  // Even a repeat has the closed boards checked, which is how a moderator can repair one.
  books.correct(account);
  // Banning again changes nothing else, unless it gives a reason or an erasure has taken the ban off the list.
  if (isBanned(career) ? reason === null && !hasInheritedBan(career) : reason === undefined) return;
  const base = { at: books.after(player, career.extras.ban?.at), player, mode: mode.id };
  const event: BanEvent = reason === undefined ? { type: "unban", ...base } : { type: "ban", ...base, reason };
  applyBan(books, account, event);
  books.log(event);
}

/** The transaction must roll back if this throws. */
export function voidScore(books: Books, account: Account, match: string): Score {
  const { mode, player, career } = account;
  const found = account.score(match);
  if (!found)
    throw new Problem(404, "unknown_score", `this player has no remembered score with match_id ${quote(match)}`);
  books.correct(account);
  if (found.voided) return found;
  const score = { ...found, voided: true };
  account.drop(match);
  account.remember(score);
  for (const rules of account.liveRules()) {
    const boards = new Set<BoardKey>(boardsOf(score, rules, mode));
    const standings = account.recount(rules, (board) => boards.has(board));
    for (const board of boards) {
      const standing = standings.get(board);
      if (standing && rules.dryRunAt === undefined) checkFits(standing, rules, 409);
      if (!takesChanges(mode, board)) continue;
      if (standing) career.standings.set(board, standing);
      else career.standings.delete(board);
    }
  }
  books.log({ type: "void", at: Math.max(books.after(player), score.receivedAt), player, mode: mode.id, score });
  return score;
}

function bury(books: Books, erased: Erased[], at: number): void {
  for (const what of erased) {
    const tombstone = books.stores.tombstones.make(what, at);
    books.stores.tombstones.save(tombstone);
    books.log(tombstone);
  }
}

/** A long history goes a step at a time, ahead of the erasure itself. Returns whether it took a step. */
export function eraseSpilled(books: Books, player: string): boolean {
  const account = books.accountsOf(player).find(({ career }) => (career.extras.spilled ?? 0) > LEDGER.scanRows);
  if (!account) return false;
  const matches = [...account.scores().take(LEDGER.scanRows)].map(({ match }) => match);
  for (const match of matches) account.drop(match);
  bury(
    books,
    matches.map((match) => [player, account.mode.id, match]),
    books.now,
  );
  return true;
}

/** Its time is no earlier than any event of the player's. Returns the ids of the modes that they were in. */
export function erase(books: Books, player: string): string[] {
  const { players, tombstones } = books.stores;
  const previous = tombstones.erasedAt(player);
  const erased: Erased[] = [[player]];
  let at = books.after(player, Math.max(lastLogged(books.names(player).records), players.friends(player)?.at ?? 0));
  const accounts = books.accountsOf(player);
  for (const account of accounts) {
    const { mode, career } = account;
    at = Math.max(at, career.extras.ban?.at ?? 0);
    for (const score of account.scores()) {
      erased.push([player, mode.id, score.match]);
      at = Math.max(at, score.receivedAt);
    }
    if (isBanned(career)) erased.push([player, mode.id]);
    account.state = "erased";
  }
  // A ban holds only if it is as recent as the erasure, so one from an earlier erasure is renewed.
  for (const mode of previous === undefined ? [] : books.stores.modes.ids()) {
    const untouched = accounts.every((account) => account.mode.id !== mode);
    if (untouched && tombstones.erasedAt(player, mode) === previous) erased.push([player, mode]);
  }
  players.deleteProfile(player);
  bury(books, erased, at);
  return accounts.filter(({ mode }) => !mode.deleted).map(({ mode }) => mode.id);
}

/** Takes a player off some friend lists. It is not logged: the erasure edits the archive itself. */
export function unfriend({ stores: { players } }: Books, friend: string, after: string): string | null {
  const scan = players.scanFriends(friend, after);
  for (const owner of scan.owners) {
    const { at, ids } = players.friends(owner)!;
    const remaining = ids.filter((id) => id !== friend);
    players.saveFriends(owner, at, remaining);
  }
  return scan.after;
}
