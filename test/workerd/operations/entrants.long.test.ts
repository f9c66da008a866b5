// Closing a small window and emptying a level look only at the players on their boards, and miss nobody whom those lack.
import { beforeEach, describe, expect, test } from "vitest";
import { range } from "../../../shared/collections.ts";
import { DAY, JOB, LEDGER, MINUTE } from "../../../shared/limits.ts";
import { abortAll, get, jobEnd, makeMode, now, runJob, settle, ok, scoreOf, submitAll, until } from "../harness.ts";
import { withLimits } from "../support/boards.ts";
import { countRows, meterRows } from "../support/ledgers.ts";
import {
  archived,
  ban,
  board,
  close,
  configure,
  crowd,
  gate,
  iso,
  pairsOf,
  passTime,
  start,
  TODAY,
  unban,
  verify,
} from "./support.ts";

const YESTERDAY = "daily-2026-10-15";
const CROWD = 1000;
const level = async (name: string, window = "all-time") =>
  pairsOf((await get(`/v1/boards/race/${window}/top?level=${name}`)).entries);
const yesterday = () => ({ ended_at: iso(now() - DAY) });
const scoreOn = async (window: string, player: string) =>
  (await get(`/v1/boards/race/${window}/players/${player}`)).score;

async function rowsFor(work: () => Promise<unknown>) {
  await passTime(LEDGER.quietMs + MINUTE);
  await settle();
  await archived();
  const rows = await meterRows(0);
  await work();
  await settle();
  return (await rows()).read;
}

describe("in a large mode", () => {
  beforeEach(() => configure({ partitions: 1 }));

  test("closing a small window reads few rows", async () => {
    await makeMode("race", { windows: ["daily"], late_hours: 48 });
    await submitAll("race", [...crowd(CROWD), ["ana", 7, yesterday()]]);
    expect(await rowsFor(() => close("race", YESTERDAY))).toBeLessThan(CROWD / 5);
    expect(await scoreOn(YESTERDAY, "ana")).toBe(7);
  });

  test("emptying a small level reads few rows, even of a long history", async () => {
    withLimits(LEDGER, { indexedScores: 200, blockScores: 2, blockBytes: 100 });
    await makeMode("race", { levels: true, windows: ["all-time"], max_scores_per_minute: 100_000 });
    await submitAll("race", [["ana", 1, { level: "old" }], ...crowd(CROWD, { level: "older" })]);
    await submitAll(
      "race",
      range(CROWD).map(() => ["ana", 1, { level: "older" }]),
    );
    expect(await countRows(0, "blocks")).toBeGreaterThan(CROWD / 5);
    expect(await rowsFor(() => runJob("DELETE", "/v1/modes/race/levels/old"))).toBeLessThan(CROWD / 5);
    expect([await level("old"), (await level("older")).length > 0]).toEqual([[], true]);
  });
});

test("a ban reads a long history about once, however many closed windows it has", async () => {
  const [days, each] = [30, 40];
  await configure({ partitions: 1 });
  withLimits(LEDGER, { indexedScores: 200, blockScores: 2, blockBytes: 100 });
  const settings = { operator: "sum", windows: ["daily"], late_hours: 24 * 40, history_days: 60 };
  await makeMode("race", { ...settings, max_scores_per_minute: 100_000 });
  const endedAt = (day: number) => iso(now() - (day + 1) * DAY);
  await submitAll(
    "race",
    range(days * each).map((i) => ["ana", 1, { ended_at: endedAt(i % days) }]),
  );
  const windows = range(days).map((day) => `daily-${endedAt(day).slice(0, 10)}`);
  for (const window of windows) await close("race", window);
  const blocks = await countRows(0, "blocks");
  // Each window reads the two days on either side too.
  expect(await rowsFor(() => ban("race", "ana"))).toBeLessThan(10 * blocks);
  await unban("race", "ana");
  await settle();
  for (const window of windows) expect(await board("race", window)).toEqual([["ana", each]]);
});

describe.each([
  ["listed", {}],
  ["too many to list", { entrants: 2 }],
  ["listed, with no memory for the list", { entrantBytes: 1 }],
])("with players who are %s", (_, limits) => {
  beforeEach(() => {
    withLimits(JOB, limits);
    withLimits(LEDGER, { scanRows: 2 });
  });

  test("a closed window has everyone, and those who were banned once that is lifted", async () => {
    await makeMode("race", { windows: ["daily"], late_hours: 48 });
    await submitAll("race", [...crowd(9, yesterday()), ["other", 1]]);
    for (const player of ["p3", "p4", "other"]) await ban("race", player);
    await settle();
    const held = gate(({ method }) => method === "scan");
    const id = await start("POST", `/v1/boards/race/${YESTERDAY}/close`);
    await until(() => held.waiting > 0);
    await unban("race", "p3");
    held.release();
    expect((await jobEnd(id)).state).toBe("done");
    await unban("race", "p4");
    await settle();
    const players = crowd(9).map(([player, score]) => [player, score]);
    expect(await board("race", YESTERDAY)).toEqual(players.toReversed());
    for (const [player, score] of players) expect(await scoreOn(YESTERDAY, player)).toBe(score);
  });

  test("an emptied level keeps no earlier score of a player who is banned, or who moves while it is read", async () => {
    await configure({ partitions: 1 });
    await makeMode("race", { levels: true, operator: "sum", windows: ["all-time"] });
    await submitAll("race", [...crowd(100, { level: "old" }), ["p1", 5, { level: "old2" }]]);
    for (const player of ["p98", "p99"]) await ban("race", player);
    await settle();
    let scans = 0;
    const held = gate(({ method }) => method === "clearLevel" || (method === "scan" && ++scans > 1));
    const id = await start("DELETE", "/v1/modes/race/levels/old");
    await until(() => held.waiting > 0);
    // Both arrive in the part of the board that the job has read.
    await unban("race", "p99");
    await ok("POST", "/v1/scores?wait=true", scoreOf("race", "p0", 5000, { level: "old" }));
    held.release();
    expect((await jobEnd(id)).state).toBe("done");
    await unban("race", "p98");
    await settle();
    expect([await level("old"), await level("old2")]).toEqual([[["p0", 5000]], [["p1", 5]]]);
    expect((await verify("race")).differences).toBe(0);
    expect(await countRows(0, "moved")).toBe(0);
  });
});

test("emptying a level takes it off each open window, whoever is on the others", async () => {
  await makeMode("race", { levels: true, windows: ["daily"], late_hours: 48 });
  await submitAll("race", [
    ["ana", 1, { level: "old" }],
    ["bo", 1, { level: "old", ...yesterday() }],
  ]);
  await runJob("DELETE", "/v1/modes/race/levels/old");
  expect([await level("old", TODAY), await level("old", YESTERDAY)]).toEqual([[], []]);
});

test("a closing whose runner is reset half way through its list finds the rest", async () => {
  await configure({ partitions: 1 });
  withLimits(LEDGER, { scanRows: 1 });
  await makeMode("race", { windows: ["daily"], late_hours: 48 });
  await submitAll("race", crowd(40, yesterday()));
  let scans = 0;
  const held = gate(({ method }) => method === "scanWindow" && ++scans > 20);
  const id = await start("POST", `/v1/boards/race/${YESTERDAY}/close`);
  await until(() => held.waiting > 0);
  await abortAll();
  held.release();
  expect((await jobEnd(id)).state).toBe("done");
  for (const [player, score] of crowd(40)) expect(await scoreOn(YESTERDAY, player)).toBe(score);
});
