import { describe, expect, test } from "vitest";
import { get, listing, makeMode, ok, scoreOf, submit, submitAll } from "../harness.ts";
import { ban, board, history, loseAndRestore, rebuild, refusal, replay, unban, verify, voidScore } from "./support.ts";

test("a ban takes a player off every board of one mode, and lifting it counts every score", async () => {
  await makeMode("arena", { operator: "sum", windows: ["weekly", "all-time"], segments: ["region"] });
  await makeMode("other");
  const segments = { region: "eu" };
  await submitAll("arena", [
    ["cheat", 90, { segments }],
    ["ana", 10, { segments }],
  ]);
  await submit("other", "cheat", 5);
  const everyBoard = async () => [
    await board("arena"),
    await board("arena", "weekly-2026-W42"),
    await board("arena", "all-time", "region:eu"),
  ];

  await ban("arena", "cheat", "?reason=aimbot");
  expect(await submit("arena", "cheat", 7, { segments })).toMatchObject({ accepted: true, duplicate: false });
  expect(await everyBoard()).toEqual(Array(3).fill([["ana", 10]]));
  expect(await refusal("GET", "/v1/boards/arena/all-time/players/cheat")).toEqual([404, "not_ranked"]);
  expect((await get("/v1/boards/arena/all-time/friends?player_id=ana&id=cheat")).entries).toHaveLength(1);
  expect((await get("/v1/modes/arena/bans")).bans).toMatchObject([{ player_id: "cheat", reason: "aimbot" }]);
  expect(await board("other")).toEqual([["cheat", 5]]);

  await unban("arena", "cheat");
  const both = [
    ["cheat", 97],
    ["ana", 10],
  ];
  expect(await everyBoard()).toEqual([both, both, both]);
  expect((await get("/v1/modes/arena/bans")).bans).toEqual([]);
});

test("a player can be banned before their first score, and the list of bans pages across ledgers", async () => {
  await makeMode("arena");
  const players = ["a", "b", "c", "d", "e", "f", "g"];
  for (const player of players) await ban("arena", player);
  await submit("arena", "c", 1);
  expect(await board("arena")).toEqual([]);

  const listed: string[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page: any = await get(`/v1/modes/arena/bans?limit=3${cursor && `&cursor=${cursor}`}`);
    listed.push(...page.bans.map((one: any) => one.player_id));
    cursor = page.next_cursor;
  }
  expect(listed).toEqual(players);
});

test("history pages through every score, newest first, with its sender", async () => {
  await makeMode("arena");
  // More than a career's row holds, out of order, and in pairs that ended together.
  const minutes = Array.from({ length: 25 }, (_, i) => (i * 7) % 25);
  const ended = (n: number) => `2026-10-16T11:${10 + (n >> 1)}:00.000Z`;
  await submitAll(
    "arena",
    minutes.map((n) => ["ana", n, { match_id: `m${10 + n}`, ended_at: ended(n) }]),
  );
  const seen: any[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page: any = await get(`/v1/modes/arena/players/ana/scores?limit=4${cursor && `&cursor=${cursor}`}`);
    seen.push(...page.scores);
    cursor = page.next_cursor;
  }
  const newestFirst = minutes.toSorted((a, b) => b - a);
  expect(seen).toMatchObject(newestFirst.map((n) => ({ score: n, ended_at: ended(n), key_id: "operator" })));
});

test.each([
  ["best", "high", 30],
  ["latest", "last", 50],
  ["sum", "first", 80],
])("with %s, voiding the %s score leaves what the others give", async (operator, match, left) => {
  await makeMode("arena", { operator });
  const scores = [
    scoreOf("arena", "ana", 10, { match_id: "first", ended_at: "2026-10-16T09:00:00Z" }),
    scoreOf("arena", "ana", 50, { match_id: "high", ended_at: "2026-10-16T10:00:00Z" }),
    scoreOf("arena", "ana", 30, { match_id: "last", ended_at: "2026-10-16T11:00:00Z" }),
  ];
  await ok("POST", "/v1/scores/batch", { scores });
  await voidScore("arena", "ana", match);
  await voidScore("arena", "ana", match);
  const { results } = await ok("POST", "/v1/scores/batch", { scores });
  expect(results).toMatchObject(Array(3).fill({ duplicate: true }));
  expect(await board("arena")).toEqual([["ana", left]]);
  expect((await history("arena", "ana")).filter(({ voided }) => voided)).toMatchObject([{ match_id: match }]);
});

test("voiding a player's only score unranks them, and an unknown score is 404", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 5, { match_id: "m" });
  expect(await refusal("DELETE", "/v1/modes/arena/players/ana/scores/other")).toEqual([404, "unknown_score"]);
  expect(await board("arena")).toEqual([["ana", 5]]);
  await voidScore("arena", "ana", "m");
  expect(await board("arena")).toEqual([]);
});

test("a void brings back the metadata and time of the score before", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 5, { ended_at: "2026-10-16T09:00:00Z", metadata: { car: "slow" } });
  await submit("arena", "ana", 9, { match_id: "m", metadata: { car: "hacked" } });
  await voidScore("arena", "ana", "m");
  await board("arena");
  expect(await listing("arena")).toMatchObject([
    { score: 5, achieved_at: "2026-10-16T09:00:00.000Z", metadata: { car: "slow" } },
  ]);
});

describe("bans, lifted bans and voids survive", () => {
  test.each([
    ["a rebuild", () => rebuild("arena")],
    ["a replay", () => replay("arena", { decimals: 1 })],
    ["a restore", () => loseAndRestore(3)],
  ])("%s", async (_name, upheaval) => {
    await makeMode("arena", { operator: "sum" });
    const bugged = scoreOf("arena", "ana", 1000);
    await ok("POST", "/v1/scores", bugged);
    await submitAll("arena", [...Array(10).fill(["ana", 1]), ["cheat", 500], ["cleared", 20]]);
    await voidScore("arena", "ana", bugged.match_id);
    await ban("arena", "cheat", "?reason=aimbot");
    await ban("arena", "cleared");
    await unban("arena", "cleared");
    await submit("arena", "cheat", 1);

    await upheaval();
    expect(await ok("POST", "/v1/scores", bugged)).toMatchObject({ duplicate: true });
    const honest = [
      ["cleared", 20],
      ["ana", 10],
    ];
    expect(await board("arena")).toEqual(honest);
    expect((await get("/v1/modes/arena/bans")).bans).toMatchObject([{ player_id: "cheat", reason: "aimbot" }]);
    await unban("arena", "cheat");
    expect(await board("arena")).toEqual([["cheat", 501], ...honest]);
    expect(await verify("arena")).toMatchObject({ differences: 0, checked: 3 });
  });
});
