import { expect, test } from "vitest";
import { advance, get, jobEnd, listing, makeMode, ok, scoreOf, submit, submitAll, until } from "../harness.ts";
import { boardObjects } from "./storage.ts";
import {
  board,
  close,
  crowd,
  history,
  loseAndRestore,
  pairsOf,
  passDays,
  refusal,
  replay,
  start,
  TODAY,
  verify,
  voidScore,
} from "./support.ts";

const shown = async (window = "all-time", segment?: string) => (await board("arena", window, segment)).join(" ");
const at = (time: string) => ({ ended_at: `2026-10-16T${time}:00Z` });
const between = (from: string, to: string) => ({ from: at(from).ended_at, to: at(to).ended_at });

async function play(settings = {}) {
  await makeMode("arena", settings);
  await submitAll("arena", [
    ["ana", 50, at("09:00")],
    ["bo", 35, at("09:00")],
    ["bo", 25, { ...at("10:00"), match_id: "second" }],
  ]);
}

test("a rule that a PUT may not change is changed by a replay, and closed boards stay", async () => {
  await play({ windows: ["daily", "all-time"] });
  await close("arena", TODAY);
  expect(await refusal("PUT", "/v1/modes/arena", { operator: "sum" })).toEqual([409, "rule_change"]);
  await replay("arena", { operator: "sum" });
  expect((await get("/v1/modes/arena")).operator).toBe("sum");
  expect([await shown(), await shown(TODAY)]).toEqual(["bo,60 ana,50", "ana,50 bo,35"]);
  expect(await boardObjects("/1/all-time")).toEqual([]);
  await submit("arena", "ana", 20);
  await voidScore("arena", "bo", "second");
  expect(await shown()).toBe("ana,70 bo,35");
});

test("a rescore applies to original scores in its range, replaces the last, and survives a restore", async () => {
  await play({ operator: "sum" });
  await submit("arena", "cy", -5, at("09:30"));
  await replay("arena", { rescore: [{ ...between("09:00", "10:00"), multiply: 0.5 }] });
  expect(await shown()).toBe("bo,43 ana,25 cy,-3");
  await replay("arena", { rescore: [{ ...between("10:00", "11:00"), multiply: 2, add: 1 }] });
  expect(await shown()).toBe("bo,86 ana,50 cy,-5");

  await loseAndRestore(3);
  await submit("arena", "late", 10, at("10:30"));
  expect(await submit("arena", "bo", 25, { match_id: "second" })).toMatchObject({ duplicate: true });
  expect(await shown()).toBe("bo,86 ana,50 late,21 cy,-5");
  await replay("arena", { rescore: [] });
  expect(await shown()).toBe("bo,60 ana,50 late,10 cy,-5");
});

test("fewer decimals round each score, and more bring the originals back", async () => {
  await makeMode("arena", { operator: "sum", decimals: 2 });
  const first = scoreOf("arena", "ana", 1.25);
  await ok("POST", "/v1/scores", first);
  await submit("arena", "ana", 1.25);
  await replay("arena", { decimals: 1 });
  expect(await shown()).toBe("ana,2.6");
  expect(await ok("POST", "/v1/scores", first)).toMatchObject({ duplicate: true });
  await replay("arena", { decimals: 3 });
  await submit("arena", "ana", 0.001);
  expect(await shown()).toBe("ana,2.501");
});

test("another time zone moves scores between days, and a new window and tiebreaker take the past", async () => {
  await play({ windows: ["daily"] });
  await submit("arena", "cy", 1, at("11:30"));
  const tiebreakers = [{ name: "deaths", order: "asc" }];
  await replay("arena", { time_zone: "Pacific/Auckland", windows: ["daily", "monthly"], tiebreakers });
  expect([await shown(TODAY), await shown("daily-2026-10-17")]).toEqual(["ana,50 bo,35", "cy,1"]);
  expect(await shown("monthly-2026-10")).toBe("ana,50 bo,35 cy,1");
  expect((await listing("arena", TODAY))[0].tiebreakers).toEqual({ deaths: 0 });
});

test("a dry run reports the new top, and changes and leaves nothing", async () => {
  await play();
  const { result } = await replay("arena", { operator: "sum", dry_run: true });
  expect(result).toMatchObject({ swapped: false, window: "all-time", total: 2 });
  expect(pairsOf(result.top).join(" ")).toBe("bo,60 ana,50");
  expect((await get("/v1/modes/arena")).operator).toBe("best");
  await submit("arena", "bo", 40);
  expect(await shown()).toBe("ana,50 bo,40");
  expect((await boardObjects("all-time")).filter((name) => !name.includes("/1/"))).toEqual([]);
});

test("scores that the ledgers have forgotten are read from the archive, once, and a void is not", async () => {
  await play({ history_days: 1, segments: ["region"] });
  await submit("arena", "ana", 1000, { match_id: "bugged" });
  await submit("arena", "ana", 2, { segments: { region: "eu" } });
  await voidScore("arena", "ana", "bugged");
  await passDays(3);
  expect(await history("arena", "bo")).toEqual([]);
  await submit("arena", "bo", 4, { match_id: "recent" });

  await replay("arena", { operator: "sum", dry_run: true });
  await replay("arena", { operator: "sum" });
  expect([await shown(), await shown("all-time", "region:eu")]).toEqual(["bo,64 ana,52", "ana,2"]);
  await voidScore("arena", "bo", "recent");
  expect(await shown()).toBe("bo,60 ana,52");
  await loseAndRestore(3);
  expect(await shown()).toBe("bo,60 ana,52");
});

test("scores and voids made at every step of a replay count once under the new rules", async () => {
  await makeMode("arena", { history_days: 1, max_shard_entries: 16, max_scores_per_minute: 100_000 });
  await submitAll("arena", crowd(20));
  await passDays(2);
  const totals = new Map(crowd(20).map(([player, score]) => [player, score]));
  const job = await start("POST", "/v1/modes/arena/replay", { operator: "sum" });
  const steps = new Set<string>();
  let sent = 0;
  await until(async () => {
    const player = `p${(++sent * 7) % 30}`;
    await submit("arena", player, sent, { match_id: `live-${sent}` });
    if (sent % 4 === 0) await voidScore("arena", player, `live-${sent}`);
    else totals.set(player, (totals.get(player) ?? 0) + sent);
    const { state, step } = await get(`/v1/jobs/${job}`);
    steps.add(step);
    if (step === "outlast") await advance(1000);
    return state !== "running";
  });
  expect(steps.size).toBeGreaterThan(3);
  expect(new Map((await board("arena")) as any)).toEqual(totals);
  expect(await verify("arena")).toMatchObject({ differences: 0 });
});

test("a replay whose sums would not fit fails, leaves the mode as it was, and can be followed by another", async () => {
  await makeMode("arena");
  await submitAll("arena", [...crowd(8), ["huge", 2 ** 52], ["huge", 2 ** 52 + 1]]);
  const before = await shown();
  const job = await jobEnd(await start("POST", "/v1/modes/arena/replay", { operator: "sum" }));
  expect(job).toMatchObject({ state: "failed", error: expect.stringContaining("past the limit") });
  expect(await shown()).toBe(before);
  expect((await boardObjects("all-time")).filter((name) => !name.includes("/1/"))).toEqual([]);
  expect(await submit("arena", "huge", 2 ** 52)).toMatchObject({ accepted: true });
  await ok("PUT", "/v1/modes/arena", { late_hours: 1 });
  await replay("arena", { order: "asc" });
  expect((await board("arena"))[0]).toEqual(["p0", 10]);
});
