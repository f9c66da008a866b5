// Which division a player is seated in. Their state is a fold of log events, and is the same in any order.
import type { Grant } from "../protocol/competitions.ts";
import type { LeagueEvent } from "../protocol/events.ts";
import type { League, Mode, ModeSettings } from "../rules/mode.ts";
import { closesAt, isOver, windowState } from "../rules/window-state.ts";
import { windowByKey } from "../rules/windows.ts";
import { itemAt } from "../collections.ts";
import { roundsAfter, roundsBetween } from "./rounds.ts";
import { wasReopened } from "../rules/editions.ts";

export type SeatRow = [round: string, division: string, group: number];

/** One player in one mode's league. */
export interface Member {
  /** Oldest first: in the last closed round that they played, in those that have not closed, and in those that are `kept`. */
  seats: SeatRow[];
  /** Rounds with a score that a verdict took out. The final standings may lack the player, and lifting it needs their seat. */
  kept?: string[];
  /** Where the newest round that promoted or demoted them put them. */
  moved?: [round: string, division: string];
  /** A division that was set for them. It holds until a later seat is taken. */
  set?: [division: string, at: number];
  seatedAt: number;
  /** The rounds for which a seat has been asked and not yet given. It is not in the log: a restore asks again. */
  asked?: string[];
}

export const NEWCOMER: Member = { seats: [], seatedAt: 0 };

export function startOf(settings: ModeSettings, round: string): number {
  return windowByKey(settings, round)?.start ?? -Infinity;
}

/** Whether the round has made its promotions. It makes them at its first close, so a reopened one holds up no other. */
export function isSettled(mode: Mode, round: string): boolean {
  return windowState(mode, round) === "closed" || wasReopened(mode, round);
}

export function seatIn({ seats }: Member, round: string): SeatRow | undefined {
  return seats.find(([key]) => key === round);
}

export function withEvent(mode: Mode, member: Member, event: LeagueEvent): Member {
  const start = (round: string): number => startOf(mode.settings, round);
  const { division, round, at } = event;
  if (round === undefined) return at > (member.set?.[1] ?? 0) ? { ...member, set: [division, at] } : member;
  if (event.type === "division")
    return member.moved && start(member.moved[0]) >= start(round) ? member : { ...member, moved: [round, division] };
  if (seatIn(member, round)) return member;
  const seats = [...member.seats, [round, division, event.group] satisfies SeatRow];
  seats.sort(([a], [b]) => start(a) - start(b));
  // A round that had no score when a later one closed is still open.
  const outdated = seats
    .filter(([key]) => isOver(mode, key))
    .slice(0, -1)
    .filter(([key]) => !member.kept?.includes(key));
  return {
    ...member,
    seats: seats.filter((seat) => !outdated.includes(seat)),
    seatedAt: Math.max(member.seatedAt, at),
  };
}

export function setDivisionOf({ set, seatedAt }: Member): string | undefined {
  return set && set[1] > seatedAt ? set[0] : undefined;
}

/** For a round that starts at this time. Every earlier round that the player sat in must have closed. */
export function divisionAt(settings: ModeSettings, league: League, member: Member, start: number): string {
  const { divisions, demote_idle } = league;
  const indexOf = (division: string | undefined): number =>
    Math.max(
      0,
      divisions.findIndex(({ name }) => name === division),
    );
  const last = member.seats.findLast(([round]) => startOf(settings, round) < start);
  const set = setDivisionOf(member);
  if (set !== undefined || !last) return itemAt(divisions, indexOf(set ?? member.seats[0]?.[1])).name;
  const index = indexOf(member.moved?.[0] === last[0] ? member.moved[1] : last[1]);
  const idle = demote_idle ? roundsBetween(settings, startOf(settings, last[0]), start, index) : 0;
  return itemAt(divisions, Math.max(0, index - idle)).name;
}

/** The division that was set for the player, or else where they sit, or else where the rounds that are over have left them. */
export function currentDivision(mode: Mode, league: League, member: Member, now: number): string {
  const { settings } = mode;
  const last = member.seats.at(-1);
  if (last && !isSettled(mode, last[0]) && setDivisionOf(member) === undefined) return last[1];
  const from = last ? startOf(settings, last[0]) : -Infinity;
  if (!league.demote_idle || from === -Infinity) return divisionAt(settings, league, member, Infinity);
  // A round is missed only once it takes no more scores, whether the operator or the clock has closed it.
  const next = roundsAfter(settings, from)
    .take(league.divisions.length)
    .find(({ key }) => !isSettled(mode, key) && now < closesAt(mode, key));
  return divisionAt(settings, league, member, next?.start ?? Infinity);
}

/** The seat that comes `steps` after a grant's first. Groups fill one at a time. */
export function seatAfter({ group, place, size }: Grant, steps: number): Pick<Grant, "group" | "place"> {
  const index = place - 1 + steps;
  return { group: group + Math.floor(index / size), place: 1 + (index % size) };
}
