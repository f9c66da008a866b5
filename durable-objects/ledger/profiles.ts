// Names and friend lists, which belong to a player across modes.
import type { Books } from "./books.ts";

/**
 * `since` is when the player is known to have had the name: the end of the match that carried it.
 * So a late score cannot bring an old name back. Without it, the name is theirs from now.
 */
export function rename(books: Books, player: string, name: string, since?: number): void {
  const current = books.nameRecord(player);
  if (current && since !== undefined && since < current.since) return;
  const at = books.after(player, current?.at);
  const record = { name, since: since ?? Math.max(at, current?.since ?? at), at };
  books.setName(player, record);
  books.log({ type: "name", player, ...record });
}

export function setFriends(books: Books, player: string, ids: string[]): void {
  const { players } = books.stores;
  const at = books.after(player, players.friends(player)?.at);
  players.saveFriends(player, at, ids);
  books.log({ type: "friends", at, player, ids });
}
