// Names and friend lists, which belong to a player across modes.
//
// Most scores carry the name that the player already has. Writing that down beside the name would
// cost a row for each score, so it is noted in the career instead, as `namedAt`. Such a note is always
// about the player's newest name: `rename` folds the notes into that name before it adds another.
import { ACCESS } from "../../shared/limits.ts";
import { isSameScope, type NameRecord, type NameScope, namesInUse } from "../../shared/rules/names.ts";
import { type Rate, countedIn } from "../../shared/rules/rate.ts";
import type { Account } from "./account.ts";
import type { Books } from "./books.ts";

export interface GivenName {
  name: string;
  modes: NameScope;
  /** By the player themselves, who may do so only now and then. */
  isOwn: boolean;
}

export function isNewestName(books: Books, player: string, { name, modes }: GivenName): boolean {
  const [newest] = books.names(player).records;
  return newest?.name === name && isSameScope(newest.modes, modes);
}

/** The player's names, with the newest brought up to the last score that carried it. */
function namesWithNotes(books: Books, player: string, at: number): NameRecord[] {
  const { records } = books.names(player);
  const [newest, ...older] = records;
  if (!newest) return [];
  const since = Math.max(...books.accountsOf(player).map(({ career }) => career.namedAt ?? -Infinity));
  return since > newest.since ? [{ ...newest, since, at }, ...older] : records;
}

/**
 * `since` is the end of the match that carried the name, so that a late score cannot bring an old name
 * back. Without it, the name is theirs from now. Throws, having changed nothing, if they rename too often.
 */
export function rename(books: Books, player: string, { name, modes, isOwn }: GivenName, since?: number): void {
  const stored = books.names(player);
  const renames: Rate | undefined = isOwn
    ? countedIn(stored.renames, books.now, ACCESS.renamesPerMinute, "the limit on renames a minute")
    : stored.renames;
  const earlier = namesWithNotes(books, player, books.after(player, lastLogged(stored.records)));
  const at = books.after(player, lastLogged(earlier));
  const given = { name, modes, since: since ?? Math.max(books.now, earlier[0]?.since ?? 0), at };
  const records = namesInUse([...earlier, given]);
  if (!records.includes(given)) return;
  books.setNames(player, { records, renames });
  for (const record of records) if (!stored.records.includes(record)) books.log({ type: "name", player, ...record });
}

export function lastLogged(records: NameRecord[]): number {
  return Math.max(...records.map(({ at }) => at));
}

/** Whether the name only repeats the newest. With no scope on either side the career alone can tell, which spares a read. */
export function repeatsName(books: Books, { player, career }: Account, given: GivenName): boolean {
  return given.modes || career.extras.hasScopedName ? isNewestName(books, player, given) : given.name === career.name;
}

export function setFriends(books: Books, player: string, ids: string[]): void {
  const { players } = books.stores;
  const at = books.after(player, players.friends(player)?.at);
  players.saveFriends(player, at, ids);
  books.log({ type: "friends", at, player, ids });
}
