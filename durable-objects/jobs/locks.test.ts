import { expect, test } from "vitest";
import type { Kind } from "../../shared/protocol/jobs.ts";
import { lockNamesOf, ERASING_ARCHIVE, erasureLock, EVERYTHING, inTurn, laterRoundLock, UNHINDERED } from "./locks.ts";

const JOBS = {
  alone: ["erase", EVERYTHING],
  restore: ["restore", EVERYTHING],
  compact: ["compact", "archive"],
  archivePass: ["erase", ERASING_ARCHIVE],
  rebuild: ["rebuild", `${UNHINDERED}a/daily/`],
  replay: ["replay", "a"],
  closeDaily: ["close", "a/daily"],
  closeWeekly: ["close", "a/weekly"],
  closeOther: ["close", "b/daily"],
  deleteOther: ["delete_mode", "b"],
  finding: ["erase", "finding"],
  erase: ["erase", erasureLock("ana", ["a"])],
  eraseAgain: ["erase", erasureLock("ana", [])],
  eraseOther: ["erase", erasureLock("bo", ["b"])],
} satisfies Record<string, [Kind, string]>;

type Name = keyof typeof JOBS;

const NAMES = Object.keys(JOBS) as Name[];
const waitsFor = (later: Name, earlier: Name) =>
  inTurn([lockNamesOf(...JOBS[earlier]), lockNamesOf(...JOBS[later])]).length < 2;
const FREE: Name[] = ["compact", "archivePass", "rebuild"];
const ALWAYS: Name[] = ["alone", "restore", "finding"];

test.each<[Name, Name[]]>([
  ["alone", NAMES.filter((name) => !FREE.includes(name))],
  ["compact", ["restore", "compact"]],
  ["archivePass", ["archivePass"]],
  ["rebuild", ["rebuild"]],
  ["finding", ["alone", "restore"]],
  ["replay", [...ALWAYS, "replay", "closeDaily", "closeWeekly", "erase"]],
  ["closeDaily", [...ALWAYS, "replay", "closeDaily", "erase"]],
  ["erase", [...ALWAYS, "replay", "closeDaily", "closeWeekly", "deleteOther", "erase", "eraseAgain"]],
])("%s waits for exactly these earlier jobs: %j", (later, expected) => {
  expect(NAMES.filter((earlier) => waitsFor(later, earlier)).sort()).toEqual(expected.toSorted());
});

test("a round that waits for an earlier one holds up neither that one nor any other window", () => {
  const waiting = lockNamesOf("close", laterRoundLock("a", "weekly", "daily"));
  const others = (["closeDaily", "closeWeekly", "closeOther"] as const).map((name) => lockNamesOf(...JOBS[name]));
  expect(others.map((other) => inTurn([other, waiting]).length)).toEqual([1, 1, 2]);
  expect(others.map((other) => inTurn([waiting, other]).length)).toEqual([2, 1, 2]);
});

test("a job that is itself waiting keeps its place ahead of later ones", () => {
  const line = (["closeDaily", "replay", "closeWeekly", "closeOther"] as const).map((name) => ({
    name,
    ...lockNamesOf(...JOBS[name]),
  }));
  expect(inTurn(line).map(({ name }) => name)).toEqual(["closeDaily", "closeOther"]);
});
