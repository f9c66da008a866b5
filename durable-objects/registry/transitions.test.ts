import { expect, test } from "vitest";
import { range } from "../../shared/collections.ts";
import { DAY, MINUTE } from "../../shared/limits.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import { windowsAt } from "../../shared/rules/windows.ts";
import { finishClosing, newMode } from "./transitions.ts";

test("a window each minute leaves a bounded list of closed ones, and none opens or closes with it", () => {
  const now = Date.parse("2026-10-16T12:00Z");
  const settings = { windows: [], schedules: [{ name: "m", cron: "* * * * *" }], late_hours: 0 };
  const made = newMode({ epoch: "e", partitions: 1 }, "id", "arena", settings, now);
  const [open, last, ...closed] = range((5 * DAY) / MINUTE).map(
    (i) => windowsAt(made.settings, now - i * MINUTE)[0].key,
  );
  const before = { ...made, closing: [last], closed };
  const mode = { ...before, ...finishClosing(before, last, [open], now) };
  expect(mode.closed.length).toBeLessThanOrEqual(2001 + (2 * DAY) / MINUTE);
  expect([last, ...closed].filter((key) => windowState(mode, key) !== "closed")).toEqual([]);
  expect(windowState(mode, open)).toBe("open");
});
