// Calendar arithmetic is Temporal's. It is slow beside the rest of a score's work, so days are cached.
import { LRUCache } from "lru-cache";
import { HOUR } from "../limits.ts";
import { invalid } from "../problem.ts";

/** The end is exclusive. All-time is infinite both ways. */
export interface Window {
  key: string;
  start: number;
  end: number;
}

export type Period = "daily" | "weekly" | "monthly";

interface Season {
  key: string;
  starts_at: string;
  ends_at: string;
}

/** The settings that decide a mode's windows. */
export interface Calendar {
  time_zone: string;
  windows: (Period | "local-daily" | "all-time")[];
  seasons: Season[];
}

export const ALL_TIME: Window = { key: "all-time", start: -Infinity, end: Infinity };

const days = new LRUCache<string, Record<Period, Window>>({ max: 4096 });
const byKey = new LRUCache<string, Window>({ max: 4096 });

export function periodOf(key: string): Period | undefined {
  return /^(daily|weekly|monthly)-/.exec(key)?.[1] as Period | undefined;
}

/** A period, "all-time", or a season's own key. A score counts in at most one window of each kind. */
export function kindOf(key: string): string {
  return periodOf(key) ?? key;
}

function pad(value: number | undefined, width: number): string {
  return String(value).padStart(width, "0");
}

function windowOn(period: Period, date: Temporal.PlainDate, zone: string): Window {
  const span = (key: string, first: Temporal.PlainDate, length: Temporal.DurationLike): Window => ({
    key: `${period}-${key}`,
    // A date's first instant, which is not 00:00 where the clocks skip midnight.
    start: first.toZonedDateTime(zone).epochMilliseconds,
    end: first.add(length).toZonedDateTime(zone).epochMilliseconds,
  });
  if (period === "daily") return span(date.toString(), date, { days: 1 });
  if (period === "monthly") return span(date.toString().slice(0, -3), date.with({ day: 1 }), { months: 1 });
  const monday = date.subtract({ days: date.dayOfWeek - 1 });
  return span(`${pad(date.yearOfWeek, 4)}-W${pad(date.weekOfYear, 2)}`, monday, { days: 7 });
}

function periodsAt(time: number, zone: string): Record<Period, Window> {
  const slot = `${Math.floor(time / HOUR)}${zone}`;
  const known = days.get(slot);
  if (known && contains(known.daily, time)) return known;
  let date = Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone).toPlainDate();
  // Clocks that go back across midnight show yesterday's date after today has begun.
  if (time >= windowOn("daily", date, zone).end) date = date.add({ days: 1 });
  const periods = {
    daily: windowOn("daily", date, zone),
    weekly: windowOn("weekly", date, zone),
    monthly: windowOn("monthly", date, zone),
  };
  days.set(slot, periods);
  return periods;
}

function contains(window: Window, time: number): boolean {
  return window.start <= time && time < window.end;
}

export function seasonWindow(season: Season): Window {
  return { key: season.key, start: Date.parse(season.starts_at), end: Date.parse(season.ends_at) };
}

/** A mode may have thousands of seasons, and every score looks through them. */
const parsedSeasons = new WeakMap<Season[], Window[]>();

function seasonWindows(seasons: Season[]): Window[] {
  const windows = parsedSeasons.get(seasons) ?? seasons.map(seasonWindow);
  parsedSeasons.set(seasons, windows);
  return windows;
}

export function windowsAt(calendar: Calendar, time: number): Window[] {
  let periods: Record<Period, Window> | undefined;
  const windows = calendar.windows
    .filter((kind) => kind !== "local-daily")
    .map((kind) => (kind === "all-time" ? ALL_TIME : (periods ??= periodsAt(time, calendar.time_zone))[kind]));
  for (const season of seasonWindows(calendar.seasons)) if (contains(season, time)) windows.push(season);
  return windows;
}

function dateIn(period: Period, text: string): Temporal.PlainDate {
  if (period !== "weekly") return Temporal.PlainDate.from(period === "daily" ? text : `${text}-01`);
  const [year, week] = text.split("-W");
  // 4 January is always in week 1.
  return Temporal.PlainDate.from(`${year}-01-04`).add({ weeks: Number(week) - 1 });
}

function parsePeriod(period: Period, key: string, zone: string): Window {
  try {
    const window = windowOn(period, dateIn(period, key.slice(period.length + 1)), zone);
    // Week 53 of a short year, and any other spelling of a date, come back under another key.
    if (window.key === key) return window;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  const rule = "it must be a real date, as in daily-2026-10-16, weekly-2026-W42 or monthly-2026-10";
  throw invalid("window", key, rule, "invalid_window");
}

/** The window that a key names, whether or not its kind is still in use. A false date is a 400. */
export function windowByKey(calendar: Calendar, key: string): Window | undefined {
  if (key === ALL_TIME.key) return ALL_TIME;
  const slot = `${calendar.time_zone} ${key}`;
  let window = byKey.get(slot);
  if (window) return window;
  const period = periodOf(key);
  if (!period) return seasonWindows(calendar.seasons).find((season) => season.key === key);
  byKey.set(slot, (window = parsePeriod(period, key, calendar.time_zone)));
  return window;
}

/** As windowByKey, but only a window that the mode has today. */
export function offeredWindow(calendar: Calendar, key: string): Window | undefined {
  const window = windowByKey(calendar, key);
  const kind = key === ALL_TIME.key ? "all-time" : periodOf(key);
  return kind && !calendar.windows.includes(kind) ? undefined : window;
}

/** The window whose board is the best guess at this one's spread of scores. */
export function previousWindow(calendar: Calendar, key: string): Window | undefined {
  const window = windowByKey(calendar, key);
  if (!window) return undefined;
  const period = periodOf(key);
  if (period) return periodsAt(window.start - 1, calendar.time_zone)[period];
  const earlier = seasonWindows(calendar.seasons).filter((season) => season.start < window.start);
  return earlier.sort((a, b) => a.start - b.start).at(-1);
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

export function describeWindow({ start, end }: Window): { starts_at: string | null; ends_at: string | null } {
  return Number.isFinite(start)
    ? { starts_at: isoTime(start), ends_at: isoTime(end) }
    : { starts_at: null, ends_at: null };
}
