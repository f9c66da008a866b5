// Players' standings as a closed window's index holds them.
import type { FinalPlayer, FinalStanding } from "../../shared/archive/final-files.ts";
import { assert } from "../../shared/problem.ts";
import type { After, Among, Recount } from "../../shared/protocol/ledger.ts";
import { boardKey, type BoardKey } from "../../shared/rules/board-id.ts";
import { findRules, type Mode } from "../../shared/rules/mode.ts";
import { boardsOf, counts, type Score } from "../../shared/rules/score.ts";
import { shownOn, type Standing } from "../../shared/rules/standing.ts";
import { windowByKey } from "../../shared/rules/windows.ts";
import { mirroredBy, mirrorsOf } from "./competitions/mirrors.ts";
import type { PlayerRecord } from "./record.ts";
import type { Transaction } from "./transaction.ts";
import { lastLock } from "./names/locks.ts";
import { type Homes, withHome } from "../../shared/rules/homes.ts";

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
  among: Among,
): { players: FinalPlayer[]; after: After } {
  const { records, after } = tx.scan(mode, from, "boards", among);
  const players = records.map((record) => ({
    player: record.player,
    name: record.nameIn(window),
    banned: record.isBanned,
    standings: finalStandings(record.data.standings, boardKey(mode.activeRules, window, "")),
  }));
  return { players: players.filter(({ standings }) => standings.length > 0), after };
}

/** The player's homes as of their last score on these boards. Of the forgotten scores only the latest is known. */
function homesThen({ mode, remembered, data }: PlayerRecord, isOnBoards: (score: Score) => boolean): Homes {
  let until = -Infinity;
  for (const score of remembered.all()) if (counts(score) && isOnBoards(score)) until = Math.max(until, score.endedAt);
  const forgotten = Object.entries(data.extras.forgottenHomes ?? {}).filter(([, [, endedAt]]) => endedAt <= until);
  let homes: Homes = Object.fromEntries(forgotten);
  for (const score of remembered.all())
    if (counts(score) && score.endedAt <= until) homes = withHome(homes, score, mode) ?? homes;
  return homes;
}

/** The player keeps the group, the homes and the attachments that the window closed with, which `was` gives. */
export function recountWindow(
  tx: Transaction,
  record: PlayerRecord,
  rulesId: number,
  window: string,
  was: FinalStanding[],
): Recount {
  const { mode, remembered, data, isBanned: banned } = record;
  const always = { banned, name: data.name, lock: lastLock(tx, record) };
  const [rules, prefix] = [findRules(mode, rulesId), boardKey(rulesId, window, "")];
  assert(rules, "a closed window's rules stay in its mode");
  const isOfWindow = (board: BoardKey): boolean => board.startsWith(prefix);
  const isInWindow = (score: Score): boolean => boardsOf(score, rules, mode).some(isOfWindow);
  // Only a verdict can bring in a player whom the window did not have.
  const matters = (score: Score): boolean => was.length > 0 || score.judgedAt !== undefined;
  const span = windowByKey(mode.settings, window);
  if (!remembered.near(span).some((score) => matters(score) && isInWindow(score))) return always;
  const standings = record.openAll().recount(rules, isOfWindow, remembered.near(span));
  const tokens = new Set(was.flatMap(({ attachment }) => attachment ?? []));
  for (const [board, standing] of tokens.size > 0 ? standings : []) {
    const attachment = record.attachments.of(standing.match).find(({ token }) => tokens.has(token))?.token;
    standings.set(board, { ...standing, attachment });
  }
  const known = new Set(was.map(({ segment }) => prefix + segment));
  const joined = [...standings].filter(([board]) => !known.has(board));
  const homes = rules.follows && joined.length > 0 ? homesThen(record, isInWindow) : {};
  for (const [board, standing] of joined)
    for (const mirror of mirrorsOf(record, board, homes)) standings.set(mirror, standing);
  for (const { segment } of was) {
    const source = mirroredBy(segment, rules);
    const standing = source === undefined ? undefined : standings.get(prefix + source);
    if (standing) standings.set(prefix + segment, standing);
  }
  return { ...always, standings: finalStandings(standings, prefix) };
}
