// A list of players in board order. Every page reads the whole list, since only their entries give that order.
import { decodeCursor, encodeCursor, invalidCursor } from "../api/cursor.ts";
import type { FriendEntry, Friends } from "../api/replies.ts";
import { type Bytes, compareBytes } from "../bytes.ts";
import { firstWhere, runsOf, zip } from "../collections.ts";
import { REQUEST } from "../limits.ts";
import { Problem } from "../problem.ts";
import { fanOut } from "../protocol/fan-out.ts";
import type { Entry } from "../ranking/records.ts";
import { playerOf } from "../ranking/sort-key.ts";
import { rankEntries } from "./entries.ts";
import { LiveBoard } from "./live-board.ts";
import { ranksOf } from "./ranks.ts";
import type { Readable } from "./source.ts";

export interface FriendsOptions {
  ranks: boolean;
  limit?: number;
  cursor?: string;
}

/** The player and as many friends as a query can name. */
const DEFAULT_PAGE = 1 + REQUEST.friends;

/** A ledger is asked about a page's worth at a time, so that a long list does not hold up its scores. */
async function entriesOf(board: Readable, players: string[]): Promise<Entry[]> {
  if (!(board instanceof LiveBoard)) return board.entriesOf(players);
  const byLedger = Map.groupBy(players, (player) => board.ledgerOf(player));
  const runs = byLedger.values().flatMap((theirs) => runsOf(theirs, DEFAULT_PAGE, () => 1));
  return (await fanOut(runs, (run) => board.entriesOf(run))).flat();
}

function listName(board: Readable): string {
  return `friends/${board.name}`;
}

/** The key of the last entry of the page before, which holds still as others move. */
function keyIn(board: Readable, cursor: string): Bytes {
  const [, rules, key] = /^(\d+)k(.+)$/s.exec(decodeCursor(listName(board), cursor)) ?? [];
  if (key === undefined) throw invalidCursor(cursor);
  if (Number(rules) !== board.ranking.rules.id)
    throw new Problem(409, "cursor_expired", "cursor is from before a replay: start again");
  return key;
}

export async function friendsPage(
  board: Readable,
  listed: string[],
  { ranks, limit = DEFAULT_PAGE, cursor }: FriendsOptions,
): Promise<Friends> {
  const { ranking } = board;
  const after = cursor === undefined ? "" : keyIn(board, cursor);
  const players = [...new Set(listed)];
  const all = (await entriesOf(board, players)).sort((a, b) => compareBytes(a.key, b.key));
  const start = firstWhere(all, ({ key }) => key > after);
  const upToEnd = all.slice(0, start + limit);
  const entries = rankEntries({ ...ranking, tiers: [] }, { entries: upToEnd, position: 0, total: all.length }, 1)
    .slice(start)
    .map(({ rank, ...entry }): FriendEntry => ({ rank_among_friends: rank, ...entry }));
  const keys = upToEnd.slice(start).map(({ key }) => key);
  const next_cursor =
    upToEnd.length < all.length ? encodeCursor(listName(board), `${ranking.rules.id}k${keys.at(-1)}`) : null;
  if (!ranks) return { entries, next_cursor };

  const standing = new Set(all.map(({ key }) => playerOf(ranking.rules, key)));
  const unranked = cursor === undefined ? players.filter((player) => !standing.has(player)) : [];
  return board.read(async (source) => {
    // A new standing may not be on the board yet, and no friend is to be ranked ahead of the friends above them.
    const ranked = zip(entries, await ranksOf(source, ranking, keys)).map(([entry, rank]) => ({
      ...entry,
      rank: Math.max(rank, entry.rank_among_friends),
    }));
    return { entries: ranked, unranked, next_cursor, stale: source.stale || undefined };
  });
}
