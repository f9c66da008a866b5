// Calendar arithmetic is Temporal's. It is slow beside the rest of a score's work, so days are cached.
import { LRUCache } from "lru-cache";
import { ensure } from "../collections.ts";
import { DAY, HOUR } from "../limits.ts";
import { invalid } from "../problem.ts";
import { scheduleNameIn } from "../schedules/timeline.ts";
import { timelineOf } from "../schedules/timelines.ts";
import { type Calendar, isPeriod, type Period, type Season, type Window } from "./calendar.ts";

export type { Calendar, Window };

export const ALL_TIME: Window = { key: "all-time", start: -Infinity, end: Infinity };

const days = new LRUCache<string, Record<Period, Window>>({ max: 4096 });
const periodsByKey = new LRUCache<string, Window>({ max: 4096 });

export function periodOf(key: string): Period | undefined {
  return /^(daily|weekly|monthly)-/.exec(key)?.[1] as Period | undefined;
}

/** What a key's form says of its kind. A schedule may be named "daily-cup", so its form is tried first. */
export function kindByForm(key: string): string {
  return scheduleNameIn(key) ?? periodOf(key) ?? (/^local-daily-\d{4}-\d\d-\d\d$/.test(key) ? "local-daily" : key);
}

/** A window kind, a schedule's name, or a season's own key. Only a schedule can have a score in two of its windows. */
export function kindOf(key: string, calendar: Calendar): string {
  return isSeason(calendar, key) ? key : kindByForm(key);
}

/** The window kinds and schedules that the mode has today. */
export function recurringKinds({ windows, schedules = [] }: Pick<Calendar, "windows" | "schedules">): string[] {
  return [...windows, ...schedules.map(({ name }) => name)];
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

export function periodsAt(time: number, zone: string): Record<Period, Window> {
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
const seasonsByKey = new WeakMap<Season[], Map<string, Season>>();

export function seasonWindows(seasons: Season[]): Window[] {
  return ensure(parsedSeasons, seasons, () => seasons.map(seasonWindow));
}

function seasonOf({ seasons }: Calendar, key: string): Season | undefined {
  if (seasons.length === 0) return undefined;
  return ensure(seasonsByKey, seasons, () => new Map(seasons.map((season) => [season.key, season]))).get(key);
}

export function isSeason(calendar: Calendar, key: string): boolean {
  return seasonOf(calendar, key) !== undefined;
}

/** How many of a player's scores the window takes, if it limits them. */
export function maxAttemptsOf(calendar: Calendar, key: string): number | undefined {
  const season = seasonOf(calendar, key);
  if (season) return season.max_attempts;
  const limited = calendar.schedules?.find((one) => one.max_attempts && one.name === scheduleNameIn(key));
  return limited?.max_attempts;
}

/** The zones in which a date begins first and ends last: UTC+14 and UTC-12. */
const [EARLIEST_OFFSET, LATEST_OFFSET] = [14 * HOUR, -12 * HOUR];

/** The board that holds a daily window's date for all zones. */
function localDay(daily: Window): Window {
  const midnight = Date.parse(daily.key.slice("daily-".length));
  return { key: `local-${daily.key}`, start: midnight - EARLIEST_OFFSET, end: midnight + DAY - LATEST_OFFSET };
}

/** The windows that a score counts in, if it ended at `time` for a player in `playerZone`. */
export function windowsAt(calendar: Calendar, time: number, playerZone = calendar.time_zone): Window[] {
  let periods: Record<Period, Window> | undefined;
  const windows = calendar.windows.map((kind) => {
    if (kind === "all-time") return ALL_TIME;
    if (kind === "local-daily") return localDay(periodsAt(time, playerZone).daily);
    return (periods ??= periodsAt(time, calendar.time_zone))[kind];
  });
  for (const season of seasonWindows(calendar.seasons)) if (contains(season, time)) windows.push(season);
  for (const { name } of calendar.schedules ?? []) windows.push(...(timelineOf(calendar, name)?.at(time) ?? []));
  return windows;
}

/** Every window that contains a time: those of `windowsAt`, and then the dates that other zones are on. */
export function currentWindows(calendar: Calendar, time: number): Window[] {
  const windows = windowsAt(calendar, time);
  if (!calendar.windows.includes("local-daily")) return windows;
  const dates = [-DAY, 0, DAY].map((shift) => localDay(periodsAt(time + shift, "UTC").daily));
  return [...windows, ...dates.filter((date) => contains(date, time) && !windows.some(({ key }) => key === date.key))];
}

function dateIn(period: Period, text: string): Temporal.PlainDate {
  if (period !== "weekly") return Temporal.PlainDate.from(period === "daily" ? text : `${text}-01`);
  const [year, week] = text.split("-W");
  // 4 January is always in week 1.
  return Temporal.PlainDate.from(`${year}-01-04`).add({ weeks: Number(week) - 1 });
}

/** `prefix` is what the caller's key had before the period's name. */
function parsePeriod(period: Period, key: string, zone: string, prefix = ""): Window {
  const slot = `${zone} ${key}`;
  try {
    const window = periodsByKey.get(slot) ?? windowOn(period, dateIn(period, key.slice(period.length + 1)), zone);
    // Week 53 of a short year, and any other spelling of a date, come back under another key.
    if (window.key === key) return ensure<string, Window>(periodsByKey, slot, () => window);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  const rule = "it must be a real date, as in daily-2026-10-16, weekly-2026-W42 or monthly-2026-10";
  throw invalid("window", prefix + key, rule, "invalid_window");
}

/** A local start that only a gap in an earlier time zone gave, or that the present one skips, is read in that zone. */
function scheduledWindow(calendar: Calendar, name: string, key: string): Window | undefined {
  let window = timelineOf(calendar, name)?.byKey(key);
  for (const zone of calendar.past?.zones ?? []) window ??= timelineOf(calendar, name, zone)?.byKey(key);
  return window;
}

/** The window that a key names, whether or not its kind is still in use. A false date is a 400. */
export function windowByKey(calendar: Calendar, key: string): Window | undefined {
  if (key === ALL_TIME.key) return ALL_TIME;
  const season = seasonOf(calendar, key);
  if (season) return seasonWindow(season);
  const kind = kindByForm(key);
  if (kind === key) return undefined;
  if (isPeriod(kind)) return parsePeriod(kind, key, calendar.time_zone);
  if (kind === "local-daily") return localDay(parsePeriod("daily", key.slice("local-".length), "UTC", "local-"));
  return scheduledWindow(calendar, kind, key);
}

/** As windowByKey, but only a window that the mode has today. */
export function offeredWindow(calendar: Calendar, key: string): Window | undefined {
  const window = windowByKey(calendar, key);
  return window && (isSeason(calendar, key) || recurringKinds(calendar).includes(kindByForm(key))) ? window : undefined;
}

/** The window whose board is the best guess at this one's spread of scores. */
export function previousWindow(calendar: Calendar, key: string): Window | undefined {
  const window = windowByKey(calendar, key);
  if (!window || window === ALL_TIME) return undefined;
  if (isSeason(calendar, key)) {
    const earlier = seasonWindows(calendar.seasons).filter((season) => season.start < window.start);
    return earlier.sort((a, b) => a.start - b.start).at(-1);
  }
  const kind = kindByForm(key);
  if (isPeriod(kind)) return periodsAt(window.start - 1, calendar.time_zone)[kind];
  // A date begins during the day before it in UTC.
  if (kind === "local-daily") return localDay(periodsAt(window.start, "UTC").daily);
  return timelineOf(calendar, kind)?.lastBy(window.start - 1);
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

export function describeWindow({ start, end }: Window): { starts_at: string | null; ends_at: string | null } {
  return Number.isFinite(start)
    ? { starts_at: isoTime(start), ends_at: isoTime(end) }
    : { starts_at: null, ends_at: null };
}
