import { expect, test } from "vitest";
import { range } from "../../../shared/collections.ts";
import { HOUR } from "../../../shared/limits.ts";
import { RESULTS } from "../../../shared/limits/rewards.ts";
import { FinalFiles } from "../../../shared/archive/final-files.ts";
import {
  api,
  calls,
  fail,
  get,
  jobEnd,
  makeMode,
  now,
  ok,
  outlastSettings,
  platform,
  settle,
  submit,
  submitAll,
  until,
} from "../harness.ts";
import { placesHolding } from "../operations/storage.ts";
import {
  ban,
  close,
  crowd,
  erase,
  gate,
  iso,
  loseAndRestore,
  passDays,
  refusal,
  start,
  TODAY,
  voidScore,
} from "../operations/support.ts";
import { withLimits } from "../support/boards.ts";
import { makeKey, signed, tokenFor } from "../support/callers.ts";
import { idsOf, inRound, makeLeague, pagesOf, play, ROUNDS } from "./support.ts";

const [GOLD, SILVER] = [{ gems: 100 }, { gems: 10 }];
const REWARDS = [
  { window: "daily", top: 1, reward: GOLD },
  { window: "daily", top_percent: 50, reward: SILVER },
];
const makePrize = (settings = {}) => makeMode("prize", { windows: ["daily"], rewards: REWARDS, ...settings });
const claimPath = (player: string, query = "") => `/v1/boards/prize/${TODAY}/players/${player}/claim${query}`;
const claim = (player: string, claim_id: string, options?) => api("POST", claimPath(player), { claim_id }, options);
const resultsOf = async (player: string, query = "", options?) =>
  (await pagesOf(`/v1/players/${player}/results?${query || "limit=100"}`, "results", options)).flat();

async function closedPrize(settings = {}) {
  await makePrize(settings);
  await submitAll("prize", crowd(4, { match_id: "m" }));
  await close("prize", TODAY);
}

test("a result has the rank, tier and reward that the window closed with", async () => {
  await closedPrize({ tiers: [{ name: "best", top: 1 }] });
  await makePrize({ rewards: [{ window: "daily", reward: { other: true } }], tiers: [] });
  await outlastSettings();
  const row = { mode: "prize", window: TODAY, revision: 1, total: 4 };
  expect(await resultsOf("p3")).toEqual([{ ...row, rank: 1, score: 40, tier: "best", reward: GOLD }]);
  expect(await resultsOf("p2")).toEqual([{ ...row, rank: 2, score: 30, reward: SILVER }]);
  expect(await resultsOf("p1")).toEqual([{ ...row, rank: 3, score: 20 }]);
  expect([await resultsOf("p1", "unclaimed=true"), await resultsOf("stranger")]).toEqual([[], []]);
});

test.for([
  ["earliest", [1, 2, 3, 4]],
  ["shared", [1, 1, 3, 3]],
  ["dense", [1, 1, 2, 2]],
] as const)("under %s ties, rewards go by position as tiers do", async ([ties, ranks]) => {
  await makePrize({ ties, tiers: [{ name: "best", top: 1 }] });
  await submitAll(
    "prize",
    [9, 9, 5, 5].map((score, i) => [`p${i}`, score, { ended_at: iso(now() - 1000 + i) }]),
  );
  await close("prize", TODAY);
  const rows = (await Promise.all(idsOf(4).map((player) => resultsOf(player)))).flat();
  expect(rows.map(({ rank }) => rank)).toEqual(ranks);
  expect(rows.map(({ reward }) => reward)).toEqual([GOLD, SILVER, undefined, undefined]);
  expect(rows.map(({ tier }) => tier)).toEqual(["best", undefined, undefined, undefined]);
});

test("a round's result has the place in the group, which a division's rewards go by", async () => {
  const rewards = [
    { window: "r1", division: "gold", reward: { never: true } },
    { window: "r1", division: "bronze", top: 1, reward: GOLD },
  ];
  await makeLeague({ size: 2, divisions: [{ name: "bronze", promote: 1 }, { name: "gold" }] }, { rewards });
  for (const pair of [idsOf(2), ["p2", "p3"]]) {
    await submitAll(
      "duo",
      pair.map((player) => [player, Number(player[1]), inRound(1)]),
    );
    await settle();
  }
  await close("duo", "r1");
  expect(await resultsOf("p1")).toMatchObject([
    { rank: 3, league: { division: "bronze", group: 1, rank: 1, zone: "promote" }, reward: GOLD },
  ]);
  const [second] = await resultsOf("p2");
  expect([second.rank, second.league, second.reward]).toEqual([
    2,
    { division: "bronze", group: 2, rank: 2, zone: "stay" },
    undefined,
  ]);
});

test("results run newest first over every mode and level, at any page size, and leave out open windows", async () => {
  await makeMode("duo", { windows: ["all-time"], seasons: ROUNDS });
  await makePrize({ levels: true, segments: ["region"] });
  for (const round of [1, 2, 3]) await play(round, ["p0"]);
  const levels = ["a/1", "b", "é"];
  for (const level of levels) await submit("prize", "p0", 1, { level, segments: { region: "eu" } });
  for (const [mode, window] of [
    ["duo", "r2"],
    ["prize", TODAY],
    ["duo", "r3"],
    ["duo", "r1"],
  ])
    await close(mode, window);
  const expected = [["r3"], ...levels.map((level) => [TODAY, level]), ["r2"], ["r1"]];
  const brief = (rows: any[]) => rows.map(({ window, level }) => (level ? [window, level] : [window]));
  for (const limit of [1, 2, 100]) expect(brief(await resultsOf("p0", `limit=${limit}`))).toEqual(expected);
  withLimits(RESULTS, { looksPerPage: 7 });
  expect(brief(await resultsOf("p0"))).toEqual(expected);

  const key = await makeKey({ modes: ["duo"] });
  expect(brief((await signed(key, "GET", "/v1/players/p0/results")).body.results)).toEqual([["r3"], ["r2"], ["r1"]]);
  expect((await signed(key, "GET", "/v1/players/p0/results?mode=prize")).status).toBe(403);

  expect(await refusal("POST", claimPath("p0"), { claim_id: "c" })).toEqual([400, "missing_field"]);
  await ok("POST", claimPath("p0", "?level=b"), { claim_id: "c" });
  expect(brief(await resultsOf("p0", "unclaimed=true"))).toEqual([expected[1], expected[3]]);
  const { next_cursor } = await get("/v1/players/p0/results?limit=1");
  expect(await refusal("GET", `/v1/players/p1/results?cursor=${next_cursor}`)).toEqual([400, "invalid_cursor"]);
  expect(await refusal("GET", `/v1/players/p0/results?cursor=${next_cursor}x`)).toEqual([400, "invalid_cursor"]);
});

test("windows that the player never played cost nothing, even once their scores are forgotten", async () => {
  await makeMode("hourly", { windows: [], schedules: [{ name: "hour", cron: "0 * * * *" }], history_days: 1 });
  const first = now();
  const keyAt = (time: number) => `hour-${iso(time).slice(0, 13)}00`;
  await submit("hourly", "ana", 1);
  await passDays(20);
  const second = now();
  await submit("hourly", "ana", 2);
  await passDays(12);
  await submit("hourly", "ana", 3);
  await close("hourly", keyAt(now()));
  const mode = await platform.registry.mode("hourly");
  expect((await get("/v1/modes/hourly/players/ana/scores")).scores).toHaveLength(1);
  // Each hour between is given the file that marks a window as closed.
  const closed = await new FinalFiles(platform.bucket, mode.id, keyAt(first)).window();
  for (const hours of range(RESULTS.looksPerPage + 50))
    await new FinalFiles(platform.bucket, mode.id, keyAt(first + (hours + 1) * HOUR)).writeWindow(closed);

  calls.length = 0;
  const page = await get("/v1/players/ana/results");
  expect(page.results.map(({ window }) => window)).toEqual([now(), second, first].map(keyAt));
  expect(page.next_cursor).toBeNull();
  expect(calls.filter(({ kind }) => kind === "bucket").length).toBeLessThan(25);
});

test("of racing claims one wins, and it gets the same reply after a ban, a void and a restore", async () => {
  await closedPrize();
  const race = await Promise.all(range(8).map((i) => claim("p2", `c${i}`)));
  expect(race.filter(({ body }) => body.code === "already_claimed")).toHaveLength(7);
  const paid = race.find(({ status }) => status === 200).body;
  expect(paid).toEqual({ claim_id: expect.any(String), reward: SILVER, revision: 1 });

  await ban("prize", "p3");
  await settle();
  expect(await resultsOf("p2")).toMatchObject([{ revision: 2, rank: 1, reward: SILVER, claim_id: paid.claim_id }]);
  expect([await resultsOf("p2", "unclaimed=true"), await resultsOf("p3")]).toEqual([[], []]);
  expect((await claim("p3", "c")).body.code).toBe("no_reward");

  await voidScore("prize", "p2", "m");
  await ban("prize", "p2");
  await loseAndRestore(3);
  expect((await claim("p2", paid.claim_id)).body).toEqual(paid);
  expect((await claim("p2", "another")).body.code).toBe("already_claimed");
});

test("a player who has just been banned cannot claim while the board still shows them", async () => {
  await closedPrize();
  fail(({ kind, method }) => kind === "jobs" && method === "correct");
  await ban("prize", "p3");
  expect((await claim("p3", "c")).body.code).toBe("no_reward");
});

test("a claim is answered only once R2 has it", async () => {
  await closedPrize();
  const mend = fail(({ from, kind, method }) => from === "ledger" && kind === "bucket" && method === "put");
  for (const _ of range(2)) expect((await claim("p3", "c")).status).toBe(503);
  mend();
  await until(async () => (await claim("p3", "c")).status === 200);
});

test("a window that is open or closing cannot be claimed from, and one that never had a score has no reward", async () => {
  await makePrize();
  await submitAll("prize", crowd(4));
  expect((await claim("p3", "c")).body.code).toBe("window_open");
  const held = gate(({ method }) => method === "finishClosing");
  const job = await start("POST", `/v1/boards/prize/${TODAY}/close`);
  await until(() => held.waiting > 0);
  expect((await claim("p3", "c")).body.code).toBe("window_open");
  expect(await resultsOf("p3")).toEqual([]);
  held.release();
  await jobEnd(job);
  expect((await claim("p0", "c")).body.code).toBe("no_reward");
  const path = (window: string) => `/v1/boards/prize/${window}/players/p3/claim`;
  expect(await refusal("POST", path("daily-2026-10-12"), { claim_id: "c" })).toEqual([404, "no_reward"]);
  expect(await refusal("POST", path("nothing"), { claim_id: "c" })).toEqual([404, "unknown_window"]);
  expect(await refusal("POST", path(TODAY), {})).toEqual([400, "missing_field"]);
});

test("who may claim, and who may see a claim's id", async () => {
  await closedPrize();
  const [own, other] = [await tokenFor(undefined, "p3"), await tokenFor(undefined, "p2")];
  expect((await claim("p3", "c", own)).status).toBe(403);
  await makePrize({ client_scores: true });
  await outlastSettings();
  expect((await claim("p3", "c", other)).status).toBe(403);
  expect((await claim("p3", "c", { token: null })).status).toBe(401);
  for (const fields of [{ scopes: ["read"] }, { modes: ["other"] }])
    expect((await signed(await makeKey(fields), "POST", claimPath("p3"), { claim_id: "c" })).status).toBe(403);
  expect((await claim("p3", "c", own)).status).toBe(200);

  expect(await resultsOf("p3", "", own)).toMatchObject([{ claim_id: "c" }]);
  const changes = `/v1/boards/prize/${TODAY}/changes?from=1&to=1`;
  for (const path of ["/v1/players/p3/results", changes]) {
    expect((await api("GET", path, undefined, other)).status).toBe(403);
    expect((await api("GET", path, undefined, { token: null })).status).toBe(401);
  }
  expect((await signed(await makeKey({ modes: ["other"] }), "GET", changes)).status).toBe(403);
});

test("an erasure leaves no result and no claim", async () => {
  await closedPrize();
  await claim("p3", "secret-claim");
  await erase("p3");
  expect(await resultsOf("p3")).toEqual([]);
  expect((await claim("p3", "secret-claim")).body.code).toBe("no_reward");
  expect(await placesHolding("secret-claim")).toEqual([]);
  expect(await resultsOf("p2")).toMatchObject([{ rank: 2, reward: SILVER }]);
});
