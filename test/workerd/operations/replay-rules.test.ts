// What a replay does to the past: its bounds, a new time zone, and windows that come back.
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../shared/limits.ts";
import { api, get, jobEnd, makeMode, now, ok, setClock, START, submit, submitAll, until } from "../harness.ts";
import {
  ban,
  board,
  close,
  gate,
  history,
  iso,
  loseAndRestore,
  passDays,
  replay,
  start,
  TODAY,
  unban,
  voidScore,
} from "./support.ts";

const YESTERDAY = "daily-2026-10-15";
const MIDNIGHT = START - 12 * HOUR;

test("bounds exclude remembered and forgotten scores, and hold through a restore and later replays", async () => {
  await makeMode("arena", { operator: "sum", history_days: 1 });
  await submitAll("arena", [
    ["ana", -3],
    ["ana", 20],
    ["bo", 900],
  ]);
  await passDays(3);
  await submitAll("arena", [
    ["ana", 101],
    ["ana", 100],
    ["bo", 10],
    ["cy", 9],
    ["cy", 5, { match_id: "void" }],
  ]);
  await voidScore("arena", "cy", "void");
  expect(await history("arena", "bo")).toHaveLength(1);
  expect((await replay("arena", { min_score: 10, max_score: 100 })).result).toMatchObject({ excluded: 4 });
  expect(await board("arena")).toEqual([
    ["ana", 120],
    ["bo", 10],
  ]);

  await makeMode("arena", { min_score: null });
  await submit("arena", "bo", 1);
  await loseAndRestore(3);
  expect((await replay("arena", { ties: "shared" })).result).toMatchObject({ excluded: 0 });
  expect(await board("arena")).toEqual([
    ["ana", 120],
    ["bo", 11],
  ]);
  await replay("arena", { max_score: null });
  expect(await board("arena")).toEqual([
    ["bo", 911],
    ["ana", 221],
  ]);
});

test("a dry run refuses no score and no void, and shows the scores from before it was asked for", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 5);
  const early = gate(({ method }) => method === "beginReplay");
  const late = gate(({ method }) => method === "excluded");
  const job = await start("POST", "/v1/modes/arena/replay", { decimals: 6, dry_run: true });
  for (const [stop, player] of [
    [early, "bo"],
    [late, "ana"],
  ] as const) {
    await until(() => stop.waiting > 0);
    await submit("arena", player, 2e9, { match_id: "large" });
    stop.release();
  }
  await voidScore("arena", "bo", "large");
  expect(await jobEnd(job)).toMatchObject({ state: "done", result: { top: [{ player_id: "ana", score: 5 }] } });
  expect(await board("arena")).toEqual([["ana", 2e9]]);
});

const days = async () => [await board("arena", YESTERDAY), await board("arena", TODAY)].map((rows) => rows.length);

test.each([
  ["moves between open days", "Asia/Tokyo", -HOUR, undefined, [0, 1]],
  ["stays on its closed day", "Asia/Tokyo", -HOUR, YESTERDAY, [1, 0]],
  ["stays if its new day has closed", "America/New_York", HOUR, YESTERDAY, [0, 1]],
  ["stays if its new day has closed early", "Asia/Tokyo", -HOUR, TODAY, [1, 0]],
])("in a new time zone a score %s", async (_what, time_zone, offset, closed, expected) => {
  await makeMode("arena", { windows: ["daily"], late_hours: 72 });
  await submit("arena", "ana", 7, { ended_at: iso(MIDNIGHT + offset) });
  if (closed) await close("arena", closed);
  await replay("arena", { time_zone });
  expect(await days()).toEqual(expected);
  await ban("arena", "ana");
  await unban("arena", "ana");
  await loseAndRestore(1);
  expect(await days()).toEqual(expected);
});

test("a score stays if its new day takes no more late scores", async () => {
  await makeMode("arena", { windows: ["daily"], late_hours: 1 });
  await submit("arena", "ana", 7, { ended_at: iso(MIDNIGHT + HOUR) });
  await replay("arena", { time_zone: "America/New_York" });
  expect(await days()).toEqual([0, 1]);
});

test("a score that has moved to a day that then closed does not move back", async () => {
  await makeMode("arena", { windows: ["daily"], late_hours: 72 });
  await submit("arena", "ana", 7, { match_id: "m", ended_at: iso(MIDNIGHT - HOUR) });
  await replay("arena", { time_zone: "Asia/Tokyo" });
  await close("arena", TODAY);
  await replay("arena", { time_zone: "UTC" });
  expect(await days()).toEqual([0, 1]);
  await voidScore("arena", "ana", "m");
  expect(await days()).toEqual([0, 0]);
});

test("a score on a closed day joins no other when days come back in another time zone", async () => {
  await makeMode("arena", { windows: ["daily"], late_hours: 72 });
  await submit("arena", "ana", 7, { ended_at: iso(MIDNIGHT - HOUR) });
  await close("arena", YESTERDAY);
  await replay("arena", { windows: [], time_zone: "Asia/Tokyo" });
  await makeMode("arena", { windows: ["daily"] });
  expect(await days()).toEqual([1, 0]);
});

test("one player's sum that is out of range does not stop a refill", async () => {
  await makeMode("arena", { operator: "sum" });
  await makeMode("arena", { windows: [] });
  await submitAll("arena", [
    ["ana", 9e15],
    ["ana", 9e15, { match_id: "m" }],
    ["bo", 1],
  ]);
  await makeMode("arena");
  expect(await board("arena")).toEqual([
    ["ana", Number.MAX_SAFE_INTEGER],
    ["bo", 1],
  ]);
  await voidScore("arena", "ana", "m");
  expect(await board("arena")).toEqual([
    ["ana", 9e15],
    ["bo", 1],
  ]);
});

test("a window kind that comes back has every score that it missed once nothing is pending, and no other changes", async () => {
  await setClock(START - 5 * DAY);
  await makeMode("arena", { operator: "sum", history_days: 1, segments: ["region"] });
  await submit("arena", "ana", 5);
  await makeMode("arena", { windows: [] });
  await submit("arena", "ana", 10, { segments: { region: "eu" } });
  await passDays(5);
  await submit("arena", "bo", 9);
  const seasons = [{ key: "cup", starts_at: iso(now() - HOUR), ends_at: iso(now() + DAY) }];
  const held = gate(({ method }) => method === "excluded");
  await makeMode("arena", { windows: ["all-time", "daily"], seasons });
  expect((await get("/v1/status")).pending).toBeGreaterThan(0);
  await until(() => held.waiting > 0);
  await submit("arena", "bo", 1);
  await ok("PUT", "/v1/modes/arena", { late_hours: 2, seasons: [{ ...seasons[0], key: "second" }] });
  held.release();
  for (let round = 0; round < 2; round++) {
    expect(await board("arena")).toEqual([
      ["ana", 15],
      ["bo", 10],
    ]);
    expect(await board("arena", "all-time", "region:eu")).toEqual([["ana", 10]]);
    for (const added of [TODAY, "cup"]) expect(await board("arena", added)).toEqual([["bo", 1]]);
    expect((await api("GET", "/v1/modes/arena")).body).toMatchObject({
      late_hours: 2,
      seasons: [{}, { key: "second" }],
    });
    if (round === 0) await loseAndRestore(3);
  }
});
