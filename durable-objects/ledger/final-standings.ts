// Players' standings as a closed window's index holds them.
import type { FinalPlayer, FinalStanding } from "../../shared/archive/final-files.ts";
import { assert } from "../../shared/problem.ts";
import type { After, Recount } from "../../shared/protocol/ledger.ts";
import { boardKey, type BoardKey } from "../../shared/rules/board-id.ts";
import { findRules, type Mode } from "../../shared/rules/mode.ts";
import { boardsOf } from "../../shared/rules/score.ts";
import { shownOn, type Standing } from "../../shared/rules/standing.ts";
import { mirroredBy } from "./competitions/mirrors.ts";
import type { PlayerRecord } from "./record.ts";
import type { Transaction } from "./transaction.ts";

function finalStandings(standings: Iterable<[BoardKey, Standing]>, prefix: string): FinalStanding[] {
  return [...standings]
    .filter(([board]) => board.startsWith(prefix))
    .map(([board, standing]) => {
      const { columns, achievedAt, metadata, attachment } = shownOn(board, standing);
      return { segment: board.slice(prefix.length), columns, achievedAt, metadata, attachment };
    });
}

/** The index records of the next players who stand in a closing window, banned or not. */
export function scanWindow(
  tx: Transaction,
  mode: Mode,
  window: string,
  from: string,
): { players: FinalPlayer[]; after: After } {
  const { records, after } = tx.scan(mode, from, "boards");
  const players = records.map((record) => ({
    player: record.player,
    name: record.nameIn(window),
    banned: record.isBanned,
    standings: finalStandings(record.data.standings, boardKey(mode.activeRules, window, "")),
  }));
  return { players: players.filter(({ standings }) => standings.length > 0), after };
}

/** The player keeps the group, the homes and the attachments that the window closed with, which `was` gives. */
export function recountWindow(record: PlayerRecord, rulesId: number, window: string, was: FinalStanding[]): Recount {
  const { mode, remembered, isBanned: banned } = record;
  const [rules, prefix] = [findRules(mode, rulesId), boardKey(rulesId, window, "")];
  assert(rules, "a closed window's rules stay in its mode");
  const isOfWindow = (board: BoardKey): boolean => board.startsWith(prefix);
  if (!remembered.all().some((score) => boardsOf(score, rules, mode).some(isOfWindow))) return { banned };
  const standings = record.openAll().recount(rules, isOfWindow);
  const tokens = new Set(was.flatMap(({ attachment }) => attachment ?? []));
  for (const [board, standing] of tokens.size > 0 ? standings : []) {
    const attachment = record.attachments.of(standing.match).find(({ token }) => tokens.has(token))?.token;
    standings.set(board, { ...standing, attachment });
  }
  for (const { segment } of was) {
    const source = mirroredBy(segment, rules);
    const standing = source === undefined ? undefined : standings.get(prefix + source);
    if (standing) standings.set(prefix + segment, standing);
  }
  return { banned, standings: finalStandings(standings, prefix) };
}
