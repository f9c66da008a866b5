// Which of a mode's windows are its league's rounds.
import { type Calendar, isPeriod } from "../rules/calendar.ts";
import { isSeason, kindOf, periodsAt, seasonWindows } from "../rules/windows.ts";
import { timelineOf } from "../schedules/timelines.ts";

export function isRound(calendar: Calendar, key: string): boolean {
  const rounds = calendar.league?.rounds;
  if (rounds === undefined) return false;
  return isSeason(calendar, key) ? rounds === "seasons" : rounds === kindOf(key, calendar);
}

/** How many rounds start after `from` and before `to`, counted up to `most`. */
export function roundsBetween(calendar: Calendar, from: number, to: number, most: number): number {
  const rounds = calendar.league?.rounds;
  if (rounds === undefined || from >= to) return 0;
  if (rounds === "seasons")
    return Math.min(most, seasonWindows(calendar.seasons).filter(({ start }) => from < start && start < to).length);
  // The calendar has rounds without end.
  if (from === -Infinity) return most;
  const startAfter = (time: number): number =>
    isPeriod(rounds)
      ? periodsAt(time, calendar.time_zone)[rounds].end
      : (timelineOf(calendar, rounds)?.startAfter(time) ?? Infinity);
  let count = 0;
  for (let start = startAfter(from); count < most && start < to; start = startAfter(start)) count++;
  return count;
}
