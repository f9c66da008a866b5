import { expect, test } from "vitest";
import { Pace } from "./pace.ts";

function sentAt(now, ledgers = 16) {
  const pace = new Pace();
  pace.noteSent(1, ledgers, now);
  return pace;
}

test.each([
  ["before the next tick waits for it", 1050, 1100],
  ["just after an empty tick waits for the one after", 1130, 1200],
  ["after two empty ticks goes at once", 1230, 1230],
])("a score %s", (_when, now, expected) => {
  const pace = sentAt(1003);
  pace.noteWork(now);
  expect(Math.max(now, pace.sendAt)).toBe(expected);
});

test("a thousand ledgers skip ticks, to stay under half of the Queue's rate", () => {
  expect(sentAt(1000, 1000).sendAt).toBe(1400);
});

test("a caller who waits brings one batch forward", () => {
  const pace = sentAt(1000);
  pace.noteSave(1000);
  pace.noteAwaited();
  expect(pace.saveAt).toBe(0);
  pace.noteSave(1100);
  expect(pace).toMatchObject({ saveAt: 2000, isAwaited: false });
});
