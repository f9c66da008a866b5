import { Cron } from "croner";
import { expect, test, vi } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { range } from "../collections.ts";
import { isRound, roundsBetween } from "../leagues/rounds.ts";
import { DAY, HOUR, MINUTE } from "../limits.ts";
import { currentWindows, isoTime, kindOf, previousWindow, windowByKey, windowsAt } from "../rules/windows.ts";
import { firingAfter, firingBy, overlapsMoreThan } from "./cron.ts";

const calendar = (time_zone, cron, duration?, more = {}) => ({
  time_zone,
  windows: [],
  seasons: [],
  schedules: [{ name: "cup", cron, duration }],
  ...more,
});
const brief = ({ key, start, end }) => [key, isoTime(start).slice(5, 16), isoTime(end).slice(5, 16)];
const at = (settings, time) => windowsAt(settings, Date.parse(time)).map(brief);

// Berlin's clocks skip 02:00 to 03:00 on 30 March 2031, and repeat that hour on 26 October.
test.for([
  ["a skipped time", "30 2 * * *", undefined, "03-30T01:00", [["03-30T0300", "03-30T01:00", "03-31T00:30"]]],
  ["the day before it", "30 2 * * *", undefined, "03-30T00:59", [["03-29T0230", "03-29T01:30", "03-30T01:00"]]],
  ["several skipped times", "*/15 * * * *", "PT20M", "03-30T01:06", [["03-30T0300", "03-30T01:00", "03-30T01:20"]]],
  ["a repeated time", "30 2 * * *", undefined, "10-26T01:10", [["10-26T0230", "10-26T00:30", "10-27T01:30"]]],
  ["its second coming", "30 2 * * *", "PT10M", "10-26T01:35", []],
  ["a repeated hour", "0 * * * *", undefined, "10-26T01:30", [["10-26T0200", "10-26T00:00", "10-26T02:00"]]],
  ["calendar days", "0 18 * * 5", "P2D", "03-29T12:00", [["03-28T1800", "03-28T17:00", "03-30T16:00"]]],
  ["exact hours", "0 18 * * 5", "PT48H", "03-29T12:00", [["03-28T1800", "03-28T17:00", "03-30T17:00"]]],
  ["a month's last day", "0 0 L * *", "P1M", "02-10T00:00", [["01-31T0000", "01-30T23:00", "02-27T23:00"]]],
] as const)("%s", ([, cron, duration, time, expected]) => {
  expect(at(calendar("Europe/Berlin", cron, duration), `2031-${time}Z`)).toEqual(
    expected.map(([key, ...bounds]) => [`cup-2031-${key}`, ...bounds]),
  );
});

test("a day that a zone skipped starts no window of its own", () => {
  expect(at(calendar("Pacific/Apia", "0 0 * * *"), "2011-12-30T10:00Z")).toEqual([
    ["cup-2011-12-31T0000", "12-30T10:00", "12-31T10:00"],
  ]);
});

test("rounds of 24 hours do not overlap when the clocks go forward", () => {
  const league = { rounds: "cup", late_minutes: 1 };
  expect(at(calendar("Europe/Berlin", "0 0 * * *", "PT24H"), "2031-03-30T22:30Z")).toHaveLength(2);
  expect(at(calendar("Europe/Berlin", "0 0 * * *", "PT24H", { league }), "2031-03-30T22:30Z")).toHaveLength(1);
});

test.for(["0000-01-01T00:00Z", "0001-01-03T00:00Z", "1880-06-01T00:00Z", "9998-12-30T00:00Z", "9999-12-31T23:59Z"])(
  "every window at %s is found by its key",
  (time) => {
    const settings = calendar("Europe/Berlin", "0 0 * * *", undefined, { windows: ["local-daily"] });
    const windows = currentWindows(settings, Date.parse(time)).filter(({ key }) => key.startsWith("cup"));
    expect(windows).toHaveLength(/^(0000|9999)/.test(time) ? 0 : 1);
    for (const window of windows) expect(windowByKey(settings, window.key)).toEqual(window);
  },
);

test.for([
  "cup-2031-03-28T1801",
  "cup-2031-03-29T1800",
  "cup-2031-02-30T1800",
  "cup-2031-13-01T9999",
  "mug-2031-03-28T1800",
])("%s is no window", (key) => expect(windowByKey(calendar("UTC", "0 18 * * 5"), key)).toBeUndefined());

test("a schedule may be named like a period's window", () => {
  const settings = { ...calendar("UTC", ""), schedules: [{ name: "daily-cup", cron: "0 9 * * *" }] };
  const [window] = windowsAt(settings, Date.parse("2031-01-01T10:00Z"));
  expect([window.key, kindOf(window.key, settings)]).toEqual(["daily-cup-2031-01-01T0900", "daily-cup"]);
  expect(windowByKey(settings, window.key)).toEqual(window);
  expect(windowByKey(calendar("UTC", "0 9 * * *"), window.key)).toBeUndefined();
});

test("scores within an hour, under any version of the mode, consult the cron once", () => {
  const time = Date.parse("2033-05-05T10:00Z");
  const settings = calendar("Asia/Tokyo", "*/10 * * * *", "PT1H");
  for (const { key } of windowsAt(settings, time)) windowByKey(settings, key);
  const spies = [vi.spyOn(Cron.prototype, "nextRun"), vi.spyOn(Cron.prototype, "previousRuns")];
  for (const minute of range(60)) expect(windowsAt(structuredClone(settings), time + minute * MINUTE)).toHaveLength(6);
  for (const { key } of windowsAt(settings, time)) windowByKey(settings, key);
  expect(spies.map((spy) => spy.mock.calls.length)).toEqual([0, 0]);
  vi.restoreAllMocks();
});

/** A cron's field as a list of values, or null for "*". */
const field = (min, max, step = 1) =>
  fc.option(
    fc.uniqueArray(fc.constantFrom(...range((max - min) / step + 1).map((i) => min + i * step)), {
      minLength: 1,
      maxLength: 4,
    }),
    { freq: 2 },
  );
const textOf = (fields) => fields.map((values) => values?.join(",") ?? "*").join(" ");

function names([minutes, hours, dates, months, weekdays], wall) {
  const date = new Date(wall);
  const has = (values, value) => values?.includes(value) ?? true;
  const [onDate, onWeekday] = [has(dates, date.getUTCDate()), has(weekdays, date.getUTCDay())];
  const onDay = dates && weekdays ? onDate || onWeekday : onDate && onWeekday;
  return (
    onDay && has(minutes, date.getUTCMinutes()) && has(hours, date.getUTCHours()) && has(months, date.getUTCMonth() + 1)
  );
}

const someDays = fc.tuple(fc.constant([0]), fc.constant([0]), field(1, 31), field(1, 12), field(0, 6));

test("a cron fires on the days that a walk through the calendar finds", async () => {
  await fc.assert(
    fc.property(someDays, fc.integer({ min: -20_000, max: 40_000 }), (fields, day) => {
      const walk = (from, step) =>
        range(3000)
          .map((i) => (from + i * step) * DAY)
          .find((wall) => names(fields, wall));
      expect(firingAfter(textOf(fields), day * DAY)).toBe(walk(day + 1, 1) ?? Infinity);
      expect(firingBy(textOf(fields), day * DAY)).toBe(walk(day, -1) ?? -Infinity);
    }),
    { numRuns: 400 },
  );
});

test("the overlap of a schedule is that of a walk through 28 years", async () => {
  await fc.assert(
    fc.property(someDays, fc.integer({ min: 1, max: 90 }), fc.constantFrom(1, 8), (fields, days, most) => {
      const starts = range(28 * 366)
        .map((day) => (20_000 + day) * DAY)
        .filter((wall) => names(fields, wall));
      const expected = starts.some((start, i) => starts[i + most] < start + days * DAY);
      expect(overlapsMoreThan(most, textOf(fields), Temporal.Duration.from({ days }))).toBe(expected);
    }),
  );
});

const STEP = 15 * MINUTE;

/** Every start in some days, found by watching a zone's clocks. Each wall time fires when the clocks first reach or pass it. */
function startsByWatching(fields, zone, from, to) {
  const clock = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "short" });
  const wallAt = (time) => Date.parse(`${clock.format(time).replace(" ", "T")}Z`);
  const starts = [];
  for (let time = from + STEP, reached = wallAt(from); time < to; time += STEP) {
    const wall = wallAt(time);
    let fires = false;
    for (; reached < wall; reached += STEP) fires ||= names(fields, reached + STEP);
    if (fires) starts.push({ start: time, key: `cup-${isoTime(wall).slice(0, 16).replace(":", "")}` });
  }
  return starts;
}

test("around a change of the clocks, the windows are those that watching the clocks gives", async () => {
  const change = fc.constantFrom(
    ["Europe/Berlin", "2031-03-30T01:00Z"],
    ["Europe/Berlin", "2031-10-26T01:00Z"],
    ["America/Santiago", "2023-04-02T03:00Z"],
    ["America/Santiago", "2023-09-03T04:00Z"],
    ["Australia/Lord_Howe", "2023-04-01T15:00Z"],
    ["Australia/Lord_Howe", "2023-09-30T15:30Z"],
    ["Antarctica/Troll", "2023-10-29T01:00Z"],
    ["Pacific/Apia", "2011-12-30T10:00Z"],
  );
  const minutes = field(0, 45, 15).map((values) => values ?? [0, 15, 30, 45]);
  const hours = field(0, 4).map((values) => values?.map((hour) => (hour + 23) % 24) ?? null);
  const length = fc.option(fc.integer({ min: 1, max: 300 }));
  await fc.assert(
    fc.property(change, minutes, hours, length, ([zone, moment], someMinutes, someHours, lasts) => {
      const fields = [someMinutes, someHours, null, null, null] as const;
      const league = { rounds: "cup", late_minutes: 1 };
      const settings = calendar(zone, textOf(fields), lasts ? `PT${lasts}M` : undefined);
      const middle = Date.parse(moment);
      const all = startsByWatching(fields, zone, middle - 2 * DAY, middle + 2 * DAY).map((one, i, starts) => ({
        ...one,
        end: lasts ? one.start + lasts * MINUTE : starts[i + 1]?.start,
      }));
      for (const time of range(17).map((i) => middle + (i - 8) * 20 * MINUTE - (i % 2))) {
        const expected = all.filter(({ start, end }) => start <= time && time < end);
        expect(windowsAt(settings, time)).toEqual(expected);
        for (const window of expected) expect(windowByKey(settings, window.key)).toEqual(window);
        const last = expected.at(-1);
        if (last && all[0] !== last) expect(previousWindow(settings, last.key)).toEqual(all[all.indexOf(last) - 1]);
        const between = all.filter(({ start }) => time < start && start < middle + 4 * HOUR).length;
        expect(roundsBetween({ ...settings, league }, time, middle + 4 * HOUR, 5)).toBe(Math.min(5, between));
      }
    }),
  );
});

test("a local day holds its date in every zone", async () => {
  const settings = { time_zone: "Asia/Tokyo", windows: ["local-daily"], seasons: [] };
  const zone = fc.constantFrom("Pacific/Kiritimati", "Etc/GMT+12", "America/Santiago", "Asia/Kathmandu", undefined);
  await fc.assert(
    fc.property(zone, fc.integer({ min: 16e11, max: 20e11 }), (timeZone, time) => {
      const [window] = windowsAt(settings, time, timeZone);
      const date = new Date(time).toLocaleDateString("sv", { timeZone: timeZone ?? "Asia/Tokyo" });
      const [start, end] = [Date.parse(`${date}T00:00+14:00`), Date.parse(`${date}T24:00-12:00`)];
      expect(window).toEqual({ key: `local-daily-${date}`, start, end });
      expect(windowByKey(settings, window.key)).toEqual(window);
      expect(currentWindows(settings, time)).toContainEqual(window);
      expect(currentWindows(settings, time).every((one) => one.start <= time && time < one.end)).toBe(true);
      expect(previousWindow(settings, window.key).start).toBe(start - DAY);
    }),
  );
  expect(() => windowByKey(settings, "local-daily-2027-02-29")).toThrow(
    '"local-daily-2027-02-29": it must be a real date',
  );
});

test("rounds are counted strictly between two times", () => {
  const seasons = range(4).map((i) => ({ key: `r${i}`, starts_at: isoTime(i * DAY), ends_at: isoTime((i + 1) * DAY) }));
  for (const rounds of ["seasons", "daily"]) {
    const settings = { time_zone: "UTC", windows: ["daily"], seasons, league: { rounds, late_minutes: 1 } };
    const between = (from, to, most = 9) => roundsBetween(settings, from, to, most);
    expect([between(0, DAY), between(0, DAY + 1), between(-1, 3 * DAY), between(-1, 3 * DAY, 2)]).toEqual([0, 1, 3, 2]);
    expect(["r1", "daily-1970-01-01", "all-time"].map((key) => isRound(settings, key))).toEqual([
      rounds === "seasons",
      rounds === "daily",
      false,
    ]);
  }
});
