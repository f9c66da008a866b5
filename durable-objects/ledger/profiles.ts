// Names and friend lists, which belong to a player across modes.
//
// Most scores carry the name that the player already has. Writing that down beside the name could
// cost a further row, so it is noted in the record instead, as `namedAt`. Such a note is always
// about the player's newest name: `rename` folds the notes into that name before it adds another.
import { ACCESS } from "../../shared/limits.ts";
import type { GivenName } from "../../shared/protocol/ledger.ts";
import { isSameScope, type NameRecord, namesInUse } from "../../shared/rules/names.ts";
import { countedIn, type Rate } from "../../shared/rules/rate.ts";
import type { PlayerRecord } from "./record.ts";
import type { Transaction } from "./transaction.ts";

export function isNewestName(tx: Transaction, player: string, { name, modes }: GivenName): boolean {
  const [newest] = tx.names(player).records;
  return newest?.name === name && isSameScope(newest.modes, modes);
}

/** The player's names, with the newest brought up to the last score that carried it. */
function namesWithNotes(tx: Transaction, player: string, at: number): NameRecord[] {
  const { records } = tx.names(player);
  const [newest, ...older] = records;
  if (!newest) return [];
  const since = Math.max(...tx.recordsOf(player).map(({ data }) => data.namedAt ?? -Infinity));
  return since > newest.since ? [{ ...newest, since, at }, ...older] : records;
}

/**
 * `since` is the end of the match that carried the name, so that a late score cannot bring an old name
 * back. Without it, the name is theirs from now. Throws, having changed nothing, if they rename too often.
 */
export function rename(tx: Transaction, player: string, { name, modes, isOwn }: GivenName, since?: number): void {
  const stored = tx.names(player);
  const renames: Rate | undefined = isOwn
    ? countedIn(stored.renames, tx.now, ACCESS.renamesPerMinute, "the limit on renames a minute")
    : stored.renames;
  const earlier = namesWithNotes(tx, player, tx.after(player, lastLogged(stored.records)));
  const at = tx.after(player, lastLogged(earlier));
  const given = { name, modes, since: since ?? Math.max(tx.now, earlier[0]?.since ?? 0), at };
  const records = namesInUse([...earlier, given]);
  if (!records.includes(given)) return;
  tx.setNames(player, { records, renames });
  for (const one of records) if (!stored.records.includes(one)) tx.log({ type: "name", player, ...one });
}

export function lastLogged(records: NameRecord[]): number {
  return Math.max(...records.map(({ at }) => at));
}

/** Whether the name only repeats the newest. With no scope on either side the record alone can tell, which spares a read. */
export function repeatsName(tx: Transaction, { player, data }: PlayerRecord, given: GivenName): boolean {
  return given.modes || data.extras.hasScopedName ? isNewestName(tx, player, given) : given.name === data.name;
}

export function setFriends(tx: Transaction, player: string, ids: string[]): void {
  const { profiles } = tx.stores;
  const at = tx.after(player, profiles.friends(player)?.at);
  profiles.saveFriends(player, at, ids);
  tx.log({ type: "friends", at, player, ids });
}
