// A schedule's boards through its life: changed, removed, brought back, replayed and restored.
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../shared/limits.ts";
import { get, makeMode, now, ok, submit } from "../harness.ts";
import { board, close, iso, loseAndRestore, passDays, passTime, refusal, replay } from "./support.ts";

// The clock starts at noon on Friday 16 October 2026.
const MORNING = "cup-2026-10-16T0900";
const withCup = (cron, more = {}, settings = {}) =>
  makeMode("arena", { operator: "sum", windows: [], schedules: [{ name: "cup", cron, ...more }], ...settings });
const change = (settings) => ok("PUT", "/v1/modes/arena", settings);
const current = async (time = now()) =>
  (await get(`/v1/modes/arena?at=${iso(time)}`)).current.map(({ key, ends_at }) => [key, ends_at.slice(8, 16)]);
const stateOf = async (window) => (await get(`/v1/boards/arena/${window}`)).state;

test("a score counts in each overlapping window, and each closes by itself", async () => {
  await withCup("0 0 * * *", { duration: "P3D" }, { late_hours: 1 });
  const key = (day) => `cup-2026-10-${day}T0000`;
  expect((await submit("arena", "ana", 1)).standings.map(({ window }) => window)).toEqual([14, 15, 16].map(key));
  await passDays(1);
  await submit("arena", "ana", 10);
  for (const [day, score, state] of [
    [14, 1, "closed"],
    [15, 11, "open"],
    [17, 10, "open"],
  ])
    expect([await board("arena", key(day)), await stateOf(key(day))]).toEqual([[["ana", score]], state]);
});

test("a schedule that has no scores is replaced outright", async () => {
  await withCup("0 9 * * *");
  await withCup("0 11 * * *");
  expect(await current()).toEqual([["cup-2026-10-16T1100", "17T11:00"]]);
  expect(await refusal("GET", "/v1/boards/arena/cup-2026-10-17T0900")).toEqual([404, "unknown_window"]);
  expect(await get("/v1/modes/arena")).not.toHaveProperty("past");
});

test("a window that has begun lasts until the new cron's first, and stays readable for good", async () => {
  await withCup("0 9 * * *");
  await submit("arena", "ana", 1);
  await board("arena", MORNING);
  await withCup("0 11,20 * * *");
  expect(await current()).toEqual([[MORNING, "16T20:00"]]);
  await submit("arena", "ana", 2);
  await passTime(9 * HOUR);
  await submit("arena", "ana", 4);
  await submit("arena", "ana", 8, { ended_at: "2026-10-16T11:30:00Z" });
  await passDays(12);
  // This close moves the horizon past the first two.
  await close("arena", "cup-2026-10-28T2000");
  await withCup("0 9 * * *", { duration: "P8D" });
  await loseAndRestore(2);
  expect([await board("arena", MORNING), await stateOf(MORNING)]).toEqual([[["ana", 11]], "closed"]);
  expect(await board("arena", "cup-2026-10-16T2000")).toEqual([["ana", 4]]);
});

test("a new duration is for the windows that have yet to begin", async () => {
  await withCup("0 9 * * *", { duration: "PT5H" });
  await submit("arena", "ana", 1);
  await board("arena", MORNING);
  await withCup("0 9 * * *", { duration: "PT6H" });
  expect([await current(), await current(now() + DAY)]).toEqual([
    [[MORNING, "16T14:00"]],
    [["cup-2026-10-17T0900", "17T15:00"]],
  ]);
});

test("a removed schedule takes no more scores, and its windows close on time", async () => {
  await withCup("0 9 * * *");
  await submit("arena", "ana", 1);
  await change({ schedules: [], windows: ["all-time"] });
  expect((await submit("arena", "ana", 2)).standings.map(({ window }) => window)).toEqual(["all-time"]);
  await passDays(2);
  expect([await board("arena", MORNING), await stateOf(MORNING)]).toEqual([[["ana", 1]], "closed"]);
});

test("a schedule that comes back gains the scores that it missed", async () => {
  await withCup("0 9 * * *");
  await submit("arena", "ana", 1);
  await change({ schedules: [] });
  await submit("arena", "ana", 2);
  await withCup("0 9 * * *");
  await passTime(HOUR);
  expect(await board("arena", MORNING)).toEqual([["ana", 3]]);
});

test("a replay fills a new schedule's open windows, but not those that limit attempts", async () => {
  await makeMode("arena", { operator: "sum" });
  for (const score of [1, 2, 4]) await submit("arena", "ana", score);
  const cup = { name: "cup", cron: "0 9 * * *", duration: "P2D" };
  await replay("arena", { schedules: [cup, { ...cup, name: "daily-duel", max_attempts: 1 }] });
  await submit("arena", "ana", 8);
  for (const window of [MORNING, "cup-2026-10-15T0900"]) expect(await board("arena", window)).toEqual([["ana", 15]]);
  expect(await board("arena", "daily-duel-2026-10-16T0900")).toEqual([["ana", 8]]);
});

test("a replay into another zone moves a score between open windows, and keeps one that a gap began", async () => {
  await withCup("30 2 * * *", {}, { time_zone: "Europe/Berlin" });
  const skipped = "cup-2026-03-29T0300";
  await ok("POST", "/v1/modes/arena/import", {
    windows: [skipped],
    scores: [{ player_id: "bo", match_id: "1", score: 5 }],
  });
  await close("arena", skipped);
  await submit("arena", "ana", 1);
  await replay("arena", { time_zone: "Pacific/Honolulu" });
  expect(await board("arena", "cup-2026-10-15T0230")).toEqual([["ana", 1]]);
  expect(await board("arena", "cup-2026-10-16T0230")).toEqual([]);
  expect([await board("arena", skipped), await stateOf(skipped)]).toEqual([[["bo", 5]], "closed"]);
});

test("a round closes late_minutes after its end, and other windows after late_hours", async () => {
  const league = { rounds: "cup", late_minutes: 30, divisions: [{ name: "only" }] };
  await withCup("0 0 * * *", {}, { windows: ["daily"], league });
  await submit("arena", "ana", 1);
  await passTime(13 * HOUR);
  expect([await stateOf("cup-2026-10-16T0000"), await stateOf("daily-2026-10-16")]).toEqual(["closed", "open"]);
});

test("a replay keeps a score on its player's own day, and moves one that had the mode's zone", async () => {
  await makeMode("arena", { windows: ["local-daily"] });
  await submit("arena", "ana", 1, { time_zone: "Pacific/Honolulu" });
  await submit("arena", "bo", 2);
  await replay("arena", { time_zone: "Pacific/Kiritimati" });
  expect(await board("arena", "local-daily-2026-10-16")).toEqual([["ana", 1]]);
  expect(await board("arena", "local-daily-2026-10-17")).toEqual([["bo", 2]]);
});

test("no replay or refill gives a window more than a player's attempts", async () => {
  const schedules = [{ name: "cup", cron: "0 9 * * *", max_attempts: 2 }];
  await makeMode("arena", { operator: "sum", schedules });
  for (const score of [1, 2, 4]) await submit("arena", "ana", score);
  await replay("arena", { schedules: [] });
  await submit("arena", "ana", 8);
  await change({ schedules });
  await passTime(HOUR);
  await replay("arena", {});
  expect((await submit("arena", "ana", 16)).exhausted).toEqual([MORNING]);
  expect(await board("arena", MORNING)).toEqual([["ana", 3]]);
});

test.for([
  ["a replay", replay],
  ["a change of settings", makeMode],
])("%s brings a league and rewards, and seats those who have scored", async ([, bring]) => {
  await withCup("0 9 * * *");
  await submit("arena", "ana", 1);
  const rewards = [{ window: "cup", division: "only", top: 1, reward: { gems: 5 } }];
  await board("arena", MORNING);
  await bring("arena", { league: { rounds: "cup", divisions: [{ name: "only" }] }, rewards });
  await board("arena", MORNING);
  const group = await get(`/v1/boards/arena/${MORNING}/league?player_id=ana`);
  expect(group).toMatchObject({ division: "only", entries: [{ player_id: "ana", score: 1 }] });
  await close("arena", MORNING);
  expect((await get("/v1/players/ana/results?mode=arena")).results[0].reward).toEqual({ gems: 5 });
});
