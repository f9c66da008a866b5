// What a ledger answers without changing anything.
import type { FinalPlayer, FinalStanding } from "../../shared/archive/final-files.ts";
import { type Bytes, compareUtf8 } from "../../shared/bytes.ts";
import { DAY } from "../../shared/limits.ts";
import type { Change, Entry } from "../../shared/ranking/records.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { boardId, type BoardId, type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import { findRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import type { NameRecord } from "../../shared/rules/names.ts";
import { placesOf } from "../../shared/rules/places.ts";
import { boardsOf, type Score } from "../../shared/rules/score.ts";
import { encodeDetails, keyOf, type Standing } from "../../shared/rules/standing.ts";
import type { Account } from "./account.ts";
import type { Books, Stores } from "./books.ts";
import { isBanned, nameIn } from "./career.ts";
import type { PlayerRow, PlayerStore, ScoreCursor } from "./player-store.ts";

/** What the board should show for these players. */
export function entriesOn(mode: Mode, board: BoardKey, rows: PlayerRow[]): Entry[] {
  const { rules: id, window } = parseBoardKey(board);
  const rules = findRules(mode, id);
  const entries: Entry[] = [];
  for (const { player, career } of rows) {
    const standing = career.standings.get(board);
    if (!rules || !standing || isBanned(career)) continue;
    entries.push({
      key: keyOf(rules, standing, player),
      value: encodeDetails(nameIn(window, career), standing.metadata),
    });
  }
  return entries;
}

/** What a coordinator's shards should hold for these players. */
export function storedEntries(mode: Mode, host: BoardKey, rows: PlayerRow[]): Entry[] {
  return rows.flatMap((row) =>
    [...row.career.standings.keys()].flatMap((board) => {
      const place = placesOf(mode, board).find((one) => one.host === host);
      return place ? entriesOn(mode, board, [row]).map(({ key, value }) => ({ key: place.prefix + key, value })) : [];
    }),
  );
}

/** What each key's state on the board should be now. */
export function currentState(players: PlayerStore, mode: Mode, board: BoardKey, keys: Bytes[]): Change[] {
  const rules = findRules(mode, parseBoardKey(board).rules);
  if (!rules) return [];
  const rows = players.careers(mode.id, [...new Set(keys.map((key) => playerOf(rules, key)))]);
  const values = new Map(entriesOn(mode, board, rows).map(({ key, value }) => [key, value]));
  return keys.map((key) => ({ key, value: values.get(key) ?? null }));
}

export interface Profile {
  names: NameRecord[];
  /** The names of the modes in which they have scores or a ban. */
  modes: string[];
  hasFriends: boolean;
}

export function profileOf(books: Books, player: string): Profile {
  const hasPast = ({ mode, career }: Account): boolean =>
    !mode.deleted &&
    (isBanned(career) || career.scores.length > 0 || Boolean(career.extras.spilled ?? career.extras.forgotten));
  return {
    names: books.names(player).records,
    modes: books.accountsOf(player).flatMap((account) => (hasPast(account) ? account.mode.name : [])),
    hasFriends: books.stores.players.friends(player) !== undefined,
  };
}

/** The mode to go on with, and the last player done in it. */
export type CareerCursor = [mode: string, player: string];

/** Few enough to keep in a job's row. */
const BOARDS_PER_SCAN = 500;

/** The boards that the next careers stand on, in any mode. */
export function boardsInUse(
  { players, modes }: Stores,
  [modeId, after]: CareerCursor,
): { boards: BoardId[]; after: CareerCursor | null } {
  const [id, next] = modes.ids().filter((one) => one >= modeId);
  const mode = id === undefined ? undefined : modes.get(id);
  if (!mode) return { boards: [], after: null };
  const scan = players.scan(mode.id, after);
  const boards = new Set<BoardId>();
  for (const { player, career } of scan.rows) {
    for (const key of career.standings.keys())
      for (const { host } of placesOf(mode, key)) boards.add(boardId(mode, host));
    if (boards.size >= BOARDS_PER_SCAN) return { boards: [...boards], after: [mode.id, player] };
  }
  if (scan.after !== null) return { boards: [...boards], after: [mode.id, scan.after] };
  return { boards: [...boards], after: next === undefined ? null : [next, ""] };
}

export function scorePage(
  players: PlayerStore,
  { mode, player, career }: Account,
  before: ScoreCursor,
  limit: number,
): Score[] {
  const order = (a: ScoreCursor, b: ScoreCursor): number => b[0] - a[0] || compareUtf8(b[1], a[1]);
  const cursorOf = (score: Score): ScoreCursor => [score.endedAt, score.match];
  const inline = career.scores.filter((score) => order(before, cursorOf(score)) < 0);
  const spilled = career.extras.spilled ? players.scorePage(mode.id, player, before, limit) : [];
  return [...inline, ...spilled].sort((a, b) => order(cursorOf(a), cursorOf(b))).slice(0, limit);
}

function finalStandings(standings: Map<BoardKey, Standing>, prefix: string): FinalStanding[] {
  return [...standings]
    .filter(([board]) => board.startsWith(prefix))
    .map(([board, { columns, achievedAt, metadata }]) => ({
      segment: board.slice(prefix.length),
      columns,
      achievedAt,
      metadata,
    }));
}

/** The index records of those players who stand in a closing window, banned or not. */
export function finalPlayers(rows: PlayerRow[], rules: number, window: string): FinalPlayer[] {
  return rows
    .map(({ player, career }) => ({
      player,
      name: nameIn(window, career),
      banned: isBanned(career),
      standings: finalStandings(career.standings, `${rules}/${window}/`),
    }))
    .filter(({ standings }) => standings.length > 0);
}

export interface Recount {
  banned: boolean;
  /** Absent if none of the window's scores is remembered: nothing can have been voided since. */
  standings?: FinalStanding[];
}

export function recountWindow(account: Account, rules: Rules, window: string): Recount {
  const banned = isBanned(account.career);
  const prefix = `${rules.id}/${window}/`;
  if (!account.scores().some((score) => boardsOf(score, rules, account.mode).includes(prefix))) return { banned };
  return {
    banned,
    standings: finalStandings(
      account.recount(rules, (board) => board.startsWith(prefix)),
      prefix,
    ),
  };
}

/** Times that every window with a score of the player's overlaps, in any time zone, or null for any time. */
export function activeSpan(account: Account): [from: number, to: number] | null {
  let [from, to] = account.career.extras.forgotten ?? [Infinity, -Infinity];
  for (const score of account.scores()) {
    if (score.source === "pinned") return null;
    [from, to] = [Math.min(from, score.endedAt), Math.max(to, score.endedAt)];
  }
  return from <= to ? [from - 2 * DAY, to + 2 * DAY] : [0, 0];
}
