// What a ledger answers without changing anything.
import { type BoardKey, parseBoardKey } from "../../shared/board-id.ts";
import { type Bytes, compareUtf8 } from "../../shared/bytes.ts";
import { DAY } from "../../shared/limits.ts";
import { findRules, type Mode, type Rules } from "../../shared/mode.ts";
import type { Change, Entry } from "../../shared/records.ts";
import { boardsOf, type Score } from "../../shared/score.ts";
import { playerOf } from "../../shared/sort-key.ts";
import { encodeDetails, keyOf, type Standing } from "../../shared/standing.ts";
import type { FinalPlayer, FinalStanding } from "../archive/final-files.ts";
import type { Account } from "./account.ts";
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

/** What each key's state on the board should be now. */
export function currentState(players: PlayerStore, mode: Mode, board: BoardKey, keys: Bytes[]): Change[] {
  const rules = findRules(mode, parseBoardKey(board).rules);
  if (!rules) return [];
  const rows = players.careers(mode.id, [...new Set(keys.map((key) => playerOf(rules, key)))]);
  const values = new Map(entriesOn(mode, board, rows).map(({ key, value }) => [key, value]));
  return keys.map((key) => ({ key, value: values.get(key) ?? null }));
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
  if (!account.scores().some((score) => boardsOf(score, rules).includes(prefix))) return { banned };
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
