// Which of a mode's windows are its league's rounds.
import { type Calendar, isPeriod } from "../rules/calendar.ts";
import { isSeason, kindOf, periodsAt, seasonWindows, type Window } from "../rules/windows.ts";
import { timelineOf } from "../schedules/timelines.ts";

export function isRound(calendar: Calendar, key: string): boolean {
  const rounds = calendar.league?.rounds;
  if (rounds === undefined) return false;
  return isSeason(calendar, key) ? rounds === "seasons" : rounds === kindOf(key, calendar);
}

/** The rounds that start after a time, in order. Only seasons come to an end. */
export function* roundsAfter(calendar: Calendar, from: number): Generator<Window, void> {
  const rounds = calendar.league?.rounds;
  if (rounds === undefined) return;
  if (rounds === "seasons") {
    const later = seasonWindows(calendar.seasons).filter(({ start }) => start > from);
    return yield* later.sort((a, b) => a.start - b.start);
  }
  const zone = calendar.time_zone;
  const after = (time: number): Window | undefined => {
    if (isPeriod(rounds)) return periodsAt(periodsAt(time, zone)[rounds].end, zone)[rounds];
    const timeline = timelineOf(calendar, rounds);
    const start = timeline?.startAfter(time) ?? Infinity;
    return start === Infinity ? undefined : timeline?.lastBy(start);
  };
  for (let round = after(from); round; round = after(round.start)) yield round;
}

/** How many rounds start after `from` and before `to`, counted up to `most`. */
export function roundsBetween(calendar: Calendar, from: number, to: number, most: number): number {
  const rounds = calendar.league?.rounds;
  if (rounds === undefined || from >= to) return 0;
  // The calendar has no first round.
  if (from === -Infinity && rounds !== "seasons") return most;
  return [...roundsAfter(calendar, from).take(most)].filter(({ start }) => start < to).length;
}
