// A schedule's cron and duration, in wall time. See wall-clock.ts.
import { Cron } from "croner";
import { LRUCache } from "lru-cache";
import { ensure } from "../collections.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../limits.ts";
import { timeAfter } from "./wall-clock.ts";

const crons = new LRUCache<string, Cron>({ max: 1024 });

/** Throws if it cannot be read. With no function to call, a Cron sets no timer. */
function parsed(cron: string): Cron {
  return ensure<string, Cron>(crons, cron, () => new Cron(cron, { utcOffset: 0, mode: "5-part", sloppyRanges: true }));
}

/** The first time after `wall` that the cron names, or Infinity. */
export function firingAfter(cron: string, wall: number): number {
  return parsed(cron).nextRun(new Date(wall))?.getTime() ?? Infinity;
}

/** The last time at or before `wall` that the cron names, or -Infinity. */
export function firingBy(cron: string, wall: number): number {
  const midMinute = Math.floor(wall / MINUTE) * MINUTE + 30 * SECOND;
  return parsed(cron).previousRuns(1, new Date(midMinute))[0]?.getTime() ?? -Infinity;
}

function fieldsOf(cron: string): string[] {
  return cron.trim().split(/\s+/);
}

/** What is wrong with a cron, if anything is. */
export function cronFault(cron: string): string | undefined {
  // The library would take text with a colon for a date.
  if (fieldsOf(cron).length !== 5 || !/^[\w\s*,/#?-]+$/.test(cron))
    return "it must have five fields (minute, hour, day of month, month, day of week), as in 0 18 * * 5";
  try {
    return firingAfter(cron, 0) === Infinity ? "it names no date that exists" : undefined;
  } catch (error) {
    return (error as Error).message.replace(/^\w+: /, "");
  }
}

function firings(cron: string, from: number, to: number, most: number): number[] {
  const found: number[] = [];
  for (let wall = firingAfter(cron, from - 1); wall < to && found.length < most; wall = firingAfter(cron, wall))
    found.push(wall);
  return found;
}

/** The times at which it fires on a day that it names, from midnight. */
export function timesOfDay(cron: string): number[] {
  return firings(`${fieldsOf(cron).slice(0, 2).join(" ")} * * *`, 0, DAY, Infinity);
}

/** No window of this duration is longer, whatever its months are and however the clocks change. */
export function longestMs({ years, months, weeks, days, hours, minutes, seconds }: Temporal.Duration): number {
  const calendarDays = 366 * years + 31 * months + 7 * weeks + days;
  return calendarDays * DAY + (calendarDays > 0 ? 3 * HOUR : 0) + hours * HOUR + minutes * MINUTE + seconds * SECOND;
}

/** Dates and weekdays repeat every 28 years. A cron that fires on most days shows its pattern much sooner. */
const SAMPLE = { from: Date.UTC(2028, 0), to: Date.UTC(2057, 0), days: 1500 };

/** Whether more than `most` of its windows would ever be open at once, going by the wall clock. */
export function overlapsMoreThan(most: number, cron: string, duration: Temporal.Duration): boolean {
  const times = timesOfDay(cron);
  const days = firings(`0 0 ${fieldsOf(cron).slice(2).join(" ")}`, SAMPLE.from, SAMPLE.to, SAMPLE.days);
  const startOf = (index: number): number =>
    (days[Math.floor(index / times.length)] ?? Infinity) + (times[index % times.length] ?? 0);
  const lengthFrom = (day: number): number => timeAfter(day, duration, "UTC") - day;
  const fixedLength = duration.years + duration.months === 0 ? lengthFrom(0) : undefined;
  return days.some((day, dayIndex) => {
    const length = fixedLength ?? lengthFrom(day);
    return times.some((time, i) => startOf(dayIndex * times.length + i + most) < day + time + length);
  });
}
