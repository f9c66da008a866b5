import { expect, test } from "vitest";
import { sum } from "../../../shared/collections.ts";
import { makeMode, now, ok, scoreOf, submit, submitAll } from "../harness.ts";
import { objectTables } from "./storage.ts";
import { board, crowd, history, iso, loseAndRestore, passDays, rebuild, refusal, TODAY, voidScore } from "./support.ts";

test("a score is forgotten after history_days, still counts, and cannot be counted again", async () => {
  await makeMode("arena", { operator: "sum", history_days: 3 });
  const old = scoreOf("arena", "ana", 100, { ended_at: iso(now()) });
  await ok("POST", "/v1/scores", old);
  await submitAll("arena", Array(19).fill(["ana", 1]));
  await passDays(2.9);
  expect(await history("arena", "ana")).toHaveLength(20);
  await passDays(1.1);
  expect(await history("arena", "ana")).toEqual([]);

  expect(await refusal("POST", "/v1/scores", old)).toEqual([400, "too_old"]);
  expect((await ok("POST", "/v1/modes/arena/import", { scores: [old] })).results).toMatchObject([{ accepted: false }]);
  await ok("PUT", "/v1/modes/arena", { history_days: 30 });
  expect(await refusal("POST", "/v1/scores", old)).toEqual([409, "maybe_counted"]);
  expect(await refusal("DELETE", `/v1/modes/arena/players/ana/scores/${old.match_id}`)).toEqual([404, "unknown_score"]);
  await rebuild("arena");
  expect(await board("arena")).toEqual([["ana", 119]]);
});

test("a void falls back on forgotten scores, before and after a restore", async () => {
  for (const operator of ["best", "latest", "sum"]) await makeMode(operator, { operator, history_days: 1 });
  const play = async (score: number, match_id: string) => {
    const ended_at = iso(now() + score);
    for (const mode of ["best", "latest", "sum"]) await submit(mode, "ana", score, { match_id, ended_at });
  };
  const afterVoiding = async (match: string) => {
    for (const mode of ["best", "latest", "sum"]) await voidScore(mode, "ana", match);
    return [await board("best"), await board("latest"), await board("sum")].join(" ");
  };
  await play(40, "first");
  await passDays(0.01);
  await play(20, "second");
  await passDays(2);
  await play(900, "bugged");
  expect(await history("sum", "ana")).toHaveLength(1);
  expect(await afterVoiding("bugged")).toBe("ana,40 ana,20 ana,60");
  await play(800, "bugged-too");
  await loseAndRestore(3);
  expect(await afterVoiding("bugged-too")).toBe("ana,40 ana,20 ana,60");
});

test("a score can be voided all season and history_days beyond, and a void outlasts both", async () => {
  const seasons = [{ key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-11-15T00:00:00Z" }];
  await makeMode("arena", { operator: "sum", seasons, history_days: 3, late_hours: 0 });
  const bugged = scoreOf("arena", "ana", 500);
  await ok("POST", "/v1/scores", bugged);
  await submit("arena", "ana", 7);
  await passDays(31);
  await voidScore("arena", "ana", bugged.match_id);
  expect(await board("arena", "cup")).toEqual([["ana", 7]]);

  await passDays(30);
  expect(await history("arena", "ana")).toMatchObject([{ score: 500, voided: true }]);
  expect(await ok("POST", "/v1/scores", bugged)).toMatchObject({ duplicate: true });
  expect(await board("arena")).toEqual([["ana", 7]]);
});

test("voiding a late score leaves a closed board with the forgotten score before it", async () => {
  await makeMode("arena", { operator: "sum", windows: ["daily"], history_days: 3, late_hours: 72 });
  const ended_at = iso(now());
  await submit("arena", "ana", 7);
  await passDays(2.9);
  await submit("arena", "ana", 500, { match_id: "late", ended_at });
  await passDays(1.6);
  expect(await history("arena", "ana")).toMatchObject([{ match_id: "late" }]);
  expect(await board("arena", TODAY)).toEqual([["ana", 507]]);
  await voidScore("arena", "ana", "late");
  expect(await board("arena", TODAY)).toEqual([["ana", 7]]);
});

test("a match id that came again after it was forgotten counts both times in a restore", async () => {
  await makeMode("arena", { operator: "sum", history_days: 1 });
  await submit("arena", "ana", 5, { match_id: "level-1" });
  await passDays(3);
  await submit("arena", "ana", 7, { match_id: "level-1" });
  await ok("PUT", "/v1/modes/arena", { history_days: 30 });
  expect(await board("arena")).toEqual([["ana", 12]]);
  await loseAndRestore(2);
  expect(await board("arena")).toEqual([["ana", 12]]);
});

test("raising history_days keeps the scores of a mode that has gone quiet", async () => {
  await makeMode("arena", { history_days: 1 });
  await submit("arena", "ana", 7);
  await ok("PUT", "/v1/modes/arena", { history_days: 10 });
  await passDays(5);
  expect(await history("arena", "ana")).toHaveLength(1);
  await passDays(6);
  expect(await history("arena", "ana")).toEqual([]);
});

test("under steady traffic the objects' storage stops growing", async () => {
  await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"], history_days: 2, late_hours: 0 });
  const play = async (days: number) => {
    for (let day = 0; day < days; day++) {
      await submitAll("arena", Array(5).fill(crowd(6)).flat());
      await passDays(1);
    }
    // A journal is emptied by its length, which takes more calls than these days make.
    const tables = (await objectTables()).filter(({ table }) => table !== "journal");
    const sizes = Map.groupBy(tables, ({ kind }) => kind);
    return new Map([...sizes].map(([kind, theirs]) => [kind, sum(theirs, ({ rows }) => rows.join().length)]));
  };
  // Past the week for which finished jobs and the list of closed windows are kept.
  const early = await play(10);
  const late = await play(10);
  expect([...late.keys()]).toEqual(expect.arrayContaining(["coordinator", "jobs", "ledger", "registry", "shard"]));
  // Growth in step with traffic would double it. Counters gain digits, and a sweep may fall either side of a reading.
  for (const [kind, bytes] of late) expect(bytes, kind).toBeLessThan(1.15 * early.get(kind)!);
  expect((await board("arena"))[0]).toEqual(["p5", 20 * 5 * 60]);
});
