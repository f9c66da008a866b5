// A player's part in a league: asking for seats, and their division.
import { utf8 } from "../../../shared/bytes.ts";
import { isRound } from "../../../shared/leagues/rounds.ts";
import { currentDivision, type Member, NEWCOMER, seatIn, withEvent } from "../../../shared/leagues/seating.ts";
import type { LeagueState } from "../../../shared/protocol/competitions.ts";
import type { LeagueEvent } from "../../../shared/protocol/events.ts";
import { SEATS } from "../../../shared/protocol/messages.ts";
import { pack } from "../../../shared/ranking/records.ts";
import { boardKey, parseBoardKey, segmentIn } from "../../../shared/rules/board-id.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import { boardsOf, counts, type Score } from "../../../shared/rules/score.ts";
import { isLive, takesChanges, windowState } from "../../../shared/rules/window-state.ts";
import type { PlayerRecord } from "../record.ts";
import type { Writer } from "../writer.ts";

export function memberOf({ data }: PlayerRecord): Member {
  return data.extras.league ?? NEWCOMER;
}

export function applyLeagueEvent(record: PlayerRecord, event: LeagueEvent): void {
  record.data.extras.league = withEvent(record.mode, memberOf(record), event);
  record.state = "changed";
}

export function logLeagueEvent(tx: Writer, record: PlayerRecord, event: LeagueEvent): void {
  applyLeagueEvent(record, event);
  tx.log(event);
}

/** For a score that has just been given a verdict or a flag, or is restored with one. */
export function keepSeats(record: PlayerRecord, score: Score): void {
  const { mode, data } = record;
  if (!mode.settings.league || counts(score)) return;
  const member = memberOf(record);
  const boards = mode.rulesets.flatMap((rules) => boardsOf(score, rules, mode));
  const rounds = boards.map((board) => parseBoardKey(board).window).filter((key) => isRound(mode.settings, key));
  if (rounds.length > 0) data.extras.league = { ...member, kept: [...new Set([...(member.kept ?? []), ...rounds])] };
}

/** The rounds that have not closed in which the player has a standing. */
export function roundsPlayed({ mode, data }: PlayerRecord): string[] {
  const rounds: string[] = [];
  for (const board of data.standings.keys()) {
    if (segmentIn(board) !== "") continue;
    const { rules, window } = parseBoardKey(board);
    if (rules === mode.activeRules && isRound(mode.settings, window) && isLive(mode, board)) rounds.push(window);
  }
  return rounds;
}

export function sendToSeats({ changes }: Writer, modeId: string, player: string): void {
  changes.add(SEATS, pack(utf8(`${modeId}/${player}`), null));
}

/** Asks once for each round in which the player has a standing and no seat. */
export function askForSeats(tx: Writer, record: PlayerRecord): void {
  const { mode, player, data } = record;
  if (!mode.settings.league || record.isBanned) return;
  const member = memberOf(record);
  const { asked = [] } = member;
  const rounds = roundsPlayed(record).filter(
    (round) =>
      !seatIn(member, round) && !asked.includes(round) && takesChanges(mode, boardKey(mode.activeRules, round, "")),
  );
  if (rounds.length === 0) return;
  data.extras.league = { ...member, asked: [...asked, ...rounds] };
  record.state = "changed";
  sendToSeats(tx, mode.id, player);
}

export function setDivision(tx: Writer, record: PlayerRecord, division: string): void {
  logLeagueEvent(tx, record, { type: "division", ...tx.eventOf(record), division });
}

export function leagueState(mode: Mode, member: Member, now: number): LeagueState {
  const { settings } = mode;
  if (!settings.league) return { seats: [], version: mode.version };
  const seats = member.seats
    .filter(([round]) => windowState(mode, round) !== "closed")
    .map(([round, division, group]) => ({ round, division, group }));
  return { division: currentDivision(mode, settings.league, member, now), seats, version: mode.version };
}
