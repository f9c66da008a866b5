import { createScheduledController } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../shared/limits.ts";
import worker from "../../../workers/index.ts";
import {
  abortAll,
  advance,
  calls,
  destroy,
  fail,
  get,
  jobEnd,
  listing,
  logs,
  makeMode,
  now,
  ok,
  settle,
  submit,
  submitAll,
  until,
} from "../harness.ts";
import { boardObjects, bucketPaths } from "./storage.ts";
import {
  ban,
  bestFirst,
  board,
  close,
  crowd,
  exported,
  pairsOf,
  passDays,
  passTime,
  refusal,
  start,
  TODAY,
  unban,
  voidScore,
} from "./support.ts";

const PATH = `/v1/boards/arena/${TODAY}`;
const DURING = { ended_at: "2026-10-16T12:00:00Z" };
const passTo = (time: string) => passTime(Date.parse(time) - now());

test("a window takes late scores for late_hours after its local end, then closes by itself", async () => {
  await makeMode("arena", { windows: ["daily", "all-time"], time_zone: "America/New_York", late_hours: 2 });
  await submit("arena", "ana", 10);
  await passTo("2026-10-17T05:55:00Z");
  expect(await submit("arena", "late", 20, DURING)).toMatchObject({ closed: [] });
  expect((await get(PATH)).state).toBe("open");

  await passTo("2026-10-17T06:02:00Z");
  expect(await get(PATH)).toMatchObject({ state: "closed", revision: 1, total: 2, shards: [] });
  expect(await submit("arena", "too-late", 30, DURING)).toMatchObject({ closed: [TODAY] });
  expect((await board("arena", TODAY)).join(" ")).toBe("late,20 ana,10");
  expect(await board("arena")).toHaveLength(3);
  expect(await boardObjects(TODAY)).toEqual([]);
  expect(await boardObjects("all-time")).toHaveLength(2);
});

test("every window that came due while the service was down closes when it is back", async () => {
  const seasons = [{ key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-10-20T00:00:00Z" }];
  await makeMode("arena", { windows: ["daily", "weekly", "monthly"], seasons });
  await submit("arena", "ana", 10);
  await settle();
  await abortAll();
  await passDays(12);
  expect((await get("/v1/modes/arena/boards")).boards.map(({ window, state }: any) => `${window} ${state}`)).toEqual([
    "monthly-2026-10 open",
    "cup closed",
    `${TODAY} closed`,
    "weekly-2026-W42 closed",
  ]);
  for (const window of ["cup", TODAY, "weekly-2026-W42"]) expect(await board("arena", window)).toEqual([["ana", 10]]);
});

test("a score that reaches no board until long after its window was due is in the final standings", async () => {
  await makeMode("arena", { windows: ["daily"], late_hours: 0 });
  await submit("arena", "ana", 10);
  await settle();
  const mend = fail(({ kind }) => kind === "queue");
  await submit("arena", "in-flight", 20);
  await advance(20 * HOUR);
  const closing = async () => (await get("/v1/jobs")).jobs.find(({ kind }: any) => kind === "close");
  await until(async () => (await closing())?.step === "deliver");
  await until(() => calls.filter(({ method }) => method === "delivered").length > 4);
  expect(await bucketPaths("closed/")).toEqual([]);
  mend();
  await jobEnd((await closing()).job_id);
  expect((await board("arena", TODAY)).join(" ")).toBe("in-flight,20 ana,10");
});

test("under writes, the final standings hold exactly the scores that were not told closed", async () => {
  await makeMode("arena", { operator: "sum", windows: ["daily"] });
  const counted = new Map<string, number>();
  let [sent, skipped] = [0, 0];
  const send = async () => {
    const player = `p${sent++ % 5}`;
    const { closed } = await submit("arena", player, 1);
    if (closed.length > 0) skipped++;
    else counted.set(player, (counted.get(player) ?? 0) + 1);
  };
  await send();
  const job = await start("POST", `${PATH}/close`);
  await until(async () => (await Promise.all([send(), send(), send()]), skipped >= 10));
  await jobEnd(job);
  expect(new Map((await board("arena", TODAY)) as any)).toEqual(counted);
});

test("the scheduled handler finishes a closing whose runner lost its storage", async () => {
  await makeMode("arena", { windows: ["daily"] });
  await submit("arena", "ana", 10);
  const mend = fail(({ method }) => method === "scanWindow");
  await start("POST", `${PATH}/close`);
  await until(() => logs.some(({ event }) => event === "job_retry"));
  await destroy("jobs", "jobs");
  mend();
  await worker.scheduled(createScheduledController(), env as any);
  await passTime(2 * MINUTE);
  expect(await get(PATH)).toMatchObject({ state: "closed", revision: 1, total: 1 });
});

test("a season that is extended stays open past its first end", async () => {
  const cup = { key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-10-17T00:00:00Z" };
  await makeMode("arena", { seasons: [cup], late_hours: 0 });
  await submit("arena", "ana", 10);
  await ok("PUT", "/v1/modes/arena", { seasons: [{ ...cup, ends_at: "2026-10-30T00:00:00Z" }] });
  await passDays(3);
  await submit("arena", "bo", 20);
  expect((await board("arena", "cup")).join(" ")).toBe("bo,20 ana,10");
});

test("a window in which only a banned player scored shows them once the ban is lifted", async () => {
  await makeMode("arena", { windows: ["daily"] });
  await ban("arena", "cleared");
  await submit("arena", "cleared", 10);
  await passDays(10);
  await submit("arena", "ana", 5);
  await passDays(3);
  await unban("arena", "cleared");
  expect(await board("arena", TODAY)).toEqual([["cleared", 10]]);
});

test("every read answers from R2 as it did from the shards, whatever changes afterwards", async () => {
  await makeMode("arena", {
    windows: ["daily", "all-time"],
    ties: "shared",
    decimals: 1,
    segments: ["region"],
    tiebreakers: [{ name: "deaths", order: "asc" }],
    tiers: [
      { name: "gold", top: 3 },
      { name: "silver", top_percent: 50 },
    ],
    max_shard_entries: 16,
  });
  await submitAll(
    "arena",
    crowd(40).map(([player], i) => [
      player,
      (i % 13) / 2,
      { name: `Né ${i}`, tiebreakers: { deaths: i % 2 }, segments: { region: i % 3 ? "eu" : "us" }, metadata: { i } },
    ]),
  );
  await ok("PUT", "/v1/players/p5/friends", { ids: ["p6", "p30", "stranger"] });
  await settle();
  const everyRead = async () => {
    const replies: Record<string, unknown> = {};
    for (const segment of ["", "&segment=region:eu"]) {
      const reads = ["top?limit=7&offset=11", "players/p5?around=3", "players/p25?around=100", "rank?score=3.5"];
      for (const read of [...reads, "friends?player_id=p5", "friends?id=p1&id=p2"]) {
        const { as_of: _asOf, next_cursor: _cursor, ...reply } = await get(`${PATH}/${read}${segment}`);
        replies[read + segment] = reply;
      }
      const { total, tiers, starts_at, ends_at } = await get(`${PATH}?${segment}`);
      const histogram = await get(`${PATH}/histogram?${segment}`);
      const entries = [await listing("arena", TODAY, `limit=9${segment}`), await exported("arena", TODAY, segment)];
      replies[segment] = { total, tiers, starts_at, ends_at, histogram, entries };
    }
    return replies;
  };
  const open = await everyRead();
  expect((await get(PATH)).shards.length).toBeGreaterThan(2);

  await close("arena", TODAY);
  await close("arena", TODAY);
  await ok("PUT", "/v1/players/p5", { name: "Renamed" });
  await ok("PUT", "/v1/modes/arena", { ties: "earliest", tiers: [], segments: [], windows: ["all-time"] });
  await passDays(400);
  fail(({ kind }) => kind === "shard" || kind === "coordinator");
  expect(await everyRead()).toEqual(open);
  expect(await get(PATH)).toMatchObject({ state: "closed", revision: 1 });
  expect(await refusal("GET", `${PATH}/players/stranger`)).toEqual([404, "not_ranked"]);
  expect(await boardObjects(TODAY)).toEqual([]);
});

test("a closed board of several files is read and revised across them", async () => {
  await makeMode("arena", { windows: ["daily"] });
  const rows = crowd(1200, { metadata: { padding: "x".repeat(950) } });
  await submitAll("arena", [...rows, ["p0", 99_999, { match_id: "bugged" }]]);
  await close("arena", TODAY);
  const files = async (part: string) => (await bucketPaths("final/")).filter((path) => path.includes(part)).length;
  expect(await files("/chunks/")).toBeGreaterThan(1);
  expect(await files("/players/0/")).toBeGreaterThan(2);

  await voidScore("arena", "p0", "bugged");
  expect(await board("arena", TODAY)).toEqual(bestFirst(rows));
  expect(pairsOf(await exported("arena", TODAY, "&revision=1"))[0]).toEqual(["p0", 99_999]);
  for (let i = 0; i < 1200; i += 150) {
    const { rank, above } = await get(`${PATH}/players/p${i}?around=100`);
    expect([rank, pairsOf(above)]).toEqual([1200 - i, bestFirst(rows.slice(i + 1, i + 101))]);
  }
});
