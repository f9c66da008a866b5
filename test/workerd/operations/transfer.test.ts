// Import and export.
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { api, get, listing, makeMode, ok, settle, submit, submitAll } from "../harness.ts";
import { board, close, crowd, exported, loseAndRestore, passDays, refusal, replay, TODAY } from "./support.ts";

const IMPORT = "/v1/modes/arena/import";
const row = (player_id: string, score: number, more = {}) => ({ player_id, match_id: "old", score, ...more });
const importRows = async (scores: object[], windows?: string[]) =>
  (await ok("POST", IMPORT, { scores, windows })).results;

test("an import takes any date with no rate limit, and one bad row stops no other", async () => {
  await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"], max_scores_per_minute: 1 });
  const results = await importRows([
    row("ana", 1, { ended_at: "2015-03-01T00:00:00Z" }),
    row("ana", 2, { match_id: "today", ended_at: "2026-10-16T01:00:00Z" }),
    row("undated", 4),
    row("elsewhere", 8, { mode: "other", ended_at: "2015-03-01T00:00:00Z" }),
    row("ana", 16, { ended_at: "2015-03-01T00:00:00Z" }),
  ]);
  expect(results).toMatchObject([
    { accepted: true, closed: ["daily-2015-03-01"] },
    { accepted: true },
    { accepted: false, code: "missing_field" },
    { accepted: false },
    { accepted: false, code: "match_conflict" },
  ]);
  await submit("arena", "ana", 32);
  expect([await board("arena"), await board("arena", TODAY)]).toEqual([[["ana", 35]], [["ana", 34]]]);
});

test("an import is not counted twice years later, after a replay, or after a restore", async () => {
  await makeMode("arena", { operator: "sum", history_days: 1 });
  const runAgain = async () => [
    ...(await importRows([row("ana", 5, { ended_at: "2015-03-01T00:00:00Z" })])),
    ...(await importRows([row("bo", 7)], ["all-time"])),
  ];
  expect(await runAgain()).toMatchObject([{ duplicate: false }, { duplicate: false }]);
  for (const upheaval of [() => passDays(1000), () => replay("arena", { decimals: 1 }), () => loseAndRestore(3)]) {
    await upheaval();
    expect(await runAgain()).toMatchObject([{ duplicate: true }, { duplicate: true }]);
  }
  expect((await board("arena")).join(" ")).toBe("bo,7 ana,5");
});

test("an import fills a past window that has no final standings, which then closes and is 409", async () => {
  await makeMode("arena", { windows: ["daily", "monthly", "all-time"] });
  // Once any window has closed, the ones long before it count as closed too.
  await close("arena", TODAY);
  await importRows([row("ana", 5)], ["monthly-2020-01"]);
  await passDays(0.01);
  await importRows([row("bo", 7)], ["monthly-2020-01", "all-time"]);
  expect(await submit("arena", "live", 9)).toMatchObject({ closed: [TODAY] });
  expect((await board("arena")).join(" ")).toBe("live,9 bo,7");

  await passDays(1);
  expect(await get("/v1/boards/arena/monthly-2020-01")).toMatchObject({ state: "closed", revision: 1 });
  expect((await board("arena", "monthly-2020-01")).join(" ")).toBe("bo,7 ana,5");
  const scores = [row("cy", 9)];
  for (const windows of [["monthly-2020-01"], ["all-time", TODAY]]) {
    expect(await refusal("POST", IMPORT, { scores, windows })).toEqual([409, "window_closed"]);
  }
  expect(await refusal("POST", IMPORT, { scores, windows: ["weekly-2020-W01"] })).toEqual([404, "unknown_window"]);
  expect(await board("arena")).toHaveLength(2);
});

test("an undated import does not replace the name that a player has now", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 1, { name: "Now" });
  await importRows([row("ana", 5, { name: "Then" }), row("bo", 3, { name: "Only" })], ["all-time"]);
  await settle();
  expect(await listing("arena")).toMatchObject([{ name: "Now" }, { name: "Only" }]);
});

test("in CSV a formula stays text, a negative score stays a number, and any name stays one cell", async () => {
  await makeMode("arena", { decimals: 1, tiebreakers: [{ name: "deaths" }], tiers: [{ name: "gold", top: 1 }] });
  const formulas = ["=1+1", "+1", "-1", "@SUM(A1)"];
  const plain = ['Zoë, "the" 🎮', "a;=1+1"];
  const more = { tiebreakers: { deaths: -2 }, ended_at: "2026-10-16T11:00:00Z", metadata: { a: "b,c" } };
  await submitAll(
    "arena",
    [...formulas, ...plain].map((name, i) => [name, -0.5 - i, { name, ...more }]),
  );
  await settle();
  const { text, headers } = await api("GET", "/v1/boards/arena/all-time/export?format=csv");
  expect(headers.get("content-type")).toMatch(/^text\/csv/);
  const rows: any[] = parse(text, { columns: true, bom: true });
  const cells = [...formulas.map((formula) => `'${formula}`), ...plain];
  expect(rows.map(({ player_id, name }) => [player_id, name])).toEqual(cells.map((cell) => [cell, cell]));
  expect(rows[0]).toMatchObject({
    rank: "1",
    score: "-0.5",
    achieved_at: "2026-10-16T11:00:00.000Z",
    "tiebreakers.deaths": "-2",
    metadata: '{"a":"b,c"}',
    tier: "gold",
    window: "all-time",
    segment: "",
  });
  expect(text).toContain('"a;=1+1"');
});

test("an export is the whole board across shards, with shared ranks, and an empty board is a header", async () => {
  await makeMode("arena", { ties: "shared", max_shard_entries: 16 });
  expect((await api("GET", "/v1/boards/arena/all-time/export")).text).toMatch(/^rank,player_id,[^\n]*\n$/);
  await submitAll(
    "arena",
    crowd(60).map(([player], i) => [player, Math.floor(i / 20)]),
  );
  await settle();
  const entries = await exported("arena", "all-time");
  expect(entries.map(({ rank }) => rank)).toEqual([1, 21, 41].flatMap((rank) => Array(20).fill(rank)));
  const origin = { window: "all-time", segment: null };
  expect(entries).toEqual((await listing("arena")).map((entry: object) => ({ ...entry, ...origin })));
});
