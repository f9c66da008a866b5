import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { previousWindow, windowByKey, windowsAt } from "./windows.ts";

const calendar = (time_zone, seasons = []) => ({ time_zone, windows: ["daily", "weekly", "monthly"], seasons });
const keysAt = (zone, time) => windowsAt(calendar(zone), Date.parse(time)).map(({ key }) => key);

test.for([
  ["America/New_York", "daily-2026-03-08", "2026-03-08T05:00Z", "2026-03-09T04:00Z"],
  ["America/New_York", "daily-2026-11-01", "2026-11-01T04:00Z", "2026-11-02T05:00Z"],
  ["Europe/Paris", "weekly-2026-W43", "2026-10-18T22:00Z", "2026-10-25T23:00Z"],
  ["Australia/Lord_Howe", "daily-2023-10-01", "2023-09-30T13:30Z", "2023-10-01T13:00Z"],
  ["America/Sao_Paulo", "daily-2018-11-04", "2018-11-04T03:00Z", "2018-11-05T02:00Z"],
  ["Asia/Kathmandu", "monthly-2024-02", "2024-01-31T18:15Z", "2024-02-29T18:15Z"],
  ["UTC", "weekly-2026-W53", "2026-12-28T00:00Z", "2027-01-04T00:00Z"],
])("in %s, %s runs from %s to %s", ([zone, key, start, end]) => {
  expect(windowByKey(calendar(zone), key)).toEqual({ key, start: Date.parse(start), end: Date.parse(end) });
  expect(keysAt(zone, start)).toContain(key);
  expect(keysAt(zone, new Date(Date.parse(end) - 1).toISOString())).toContain(key);
  expect(keysAt(zone, end)).not.toContain(key);
});

test("a week belongs to its ISO year", () => {
  expect(keysAt("UTC", "2027-01-03T23:59:59Z")).toEqual(["daily-2027-01-03", "weekly-2026-W53", "monthly-2027-01"]);
  expect(keysAt("UTC", "2024-12-30T00:00:00Z")).toEqual(["daily-2024-12-30", "weekly-2025-W01", "monthly-2024-12"]);
});

test("windows tile time: each contains its moment, is found by its key, and starts where the last ended", async () => {
  const zone = fc.constantFrom("UTC", "America/Santiago", "America/Havana", "Asia/Kolkata", "Pacific/Chatham");
  const moment = fc.integer({ min: Date.parse("2015-01-01"), max: Date.parse("2030-01-01") });
  await fc.assert(
    fc.property(zone, moment, (name, time) => {
      const windows = windowsAt(calendar(name), time);
      expect(windows[0].key).toBe(`daily-${new Date(time).toLocaleDateString("sv", { timeZone: name })}`);
      for (const window of windows) {
        expect([window.start <= time, time < window.end]).toEqual([true, true]);
        expect(windowByKey(calendar(name), window.key)).toEqual(window);
        expect(previousWindow(calendar(name), window.key).end).toBe(window.start);
      }
    }),
  );
});

test.for([
  "daily-2026-02-29",
  "daily-20261016",
  "daily-",
  "weekly-2025-W53",
  "weekly-2026-W00",
  "weekly-2026-W5",
  "weekly-x",
  "monthly-2026-13",
])("%s is no real date", (key) => expect(() => windowByKey(calendar("UTC"), key)).toThrow("real date"));

test("a season includes its start and excludes its end", () => {
  const seasons = [{ key: "s1", starts_at: "2026-01-01T00:00:00.000Z", ends_at: "2026-02-01T00:00:00.000Z" }];
  const [start, end] = [Date.parse(seasons[0].starts_at), Date.parse(seasons[0].ends_at)];
  const inSeason = (time) => windowsAt(calendar("UTC", seasons), time).some(({ key }) => key === "s1");
  expect([start - 1, start, end - 1, end].map(inSeason)).toEqual([false, true, true, false]);
});
