// Teams' totals are derived, so they must come out right whatever happens to the scores or to the objects.
import { describe, expect, test } from "vitest";
import { ARCHIVE } from "../../../shared/limits.ts";
import { segmentPrefix } from "../../../shared/ranking/prefix.ts";
import { pack, unpackEntries } from "../../../shared/ranking/records.ts";
import { directoryOf } from "../../../shared/reading/directory.ts";
import { teamPlayer } from "../../../shared/rules/ids.ts";
import { labelOf } from "../../../shared/rules/label.ts";
import { ledgerOf } from "../../../shared/rules/ledger-map.ts";
import {
  abortAll,
  calls,
  destroy,
  fail,
  get,
  intercept,
  jobEnd,
  logs,
  makeMode,
  ok,
  outlastSettings,
  pause,
  platform,
  settle,
  until,
} from "../harness.ts";
import { deliver, holdQueue, idsInLedger, noDirect, withLimits } from "../support/boards.ts";
import { listedTeams, play, plays, standingsOf, teams, WAR, without } from "../support/teams.ts";
import {
  ban,
  close,
  erase,
  exported,
  gate,
  loseAndRestore,
  objectsOf,
  rebuild,
  replay,
  start,
  unban,
  verify,
  voidScore,
} from "./support.ts";

const SCORES = plays(12, ["red", "blue", "green"]);

async function makeWar(scores = SCORES, settings = {}) {
  await makeMode("war", { teams: {}, ...settings });
  await play(scores);
  await settle();
}

const parked = () => until(async () => (await get("/v1/status")).parked > 0);

describe("on an open board", () => {
  test("a ban, its lifting, a void and an erasure each correct the total", async () => {
    const scores = [...SCORES, { player_id: "p0", match_id: "2", score: 50_000, team: "solo" }];
    await makeWar(scores, { teams: { count: 3 } });
    expect(await teams()).toEqual(standingsOf(scores, 3));
    await ban("war", "p0");
    expect(await teams()).toEqual(standingsOf(without(scores, "p0"), 3));
    await unban("war", "p0");
    expect(await teams()).toEqual(standingsOf(scores, 3));
    await voidScore("war", "p0", "2");
    expect(await teams()).toEqual(standingsOf(SCORES, 3));
    await erase("p11");
    expect(await listedTeams()).toEqual(standingsOf(without(SCORES, "p11"), 3));
  });

  test.each([null, 150])("a team that spans shards counts its best %s", async (count) => {
    const scores = plays(600, ["big", "big", "big", "small"]);
    await makeWar(scores, { teams: { count }, max_shard_entries: 100 });
    expect((await objectsOf("war")).shards.length).toBeGreaterThan(8);
    const more = scores.slice(0, 40).map((one) => ({ ...one, match_id: "2", score: one.score + 700_000 }));
    await play(more);
    expect(await teams()).toEqual(standingsOf([...scores, ...more], count ?? Infinity));
    const { contributions } = await get(`${WAR}/teams/big?limit=1000`);
    expect([contributions.length, contributions.filter(({ counted }) => counted).length]).toEqual([450, count ?? 450]);
    expect((await verify("war")).differences).toBe(0);
    await close("war", "all-time");
    await ban("war", "p0");
    expect(await teams()).toEqual(standingsOf(without([...scores, ...more], "p0"), count ?? Infinity));
  });

  test("an owner that fails parks only contributions, and gets their totals later", async () => {
    await makeMode("war", { teams: {} });
    const heal = fail(({ method }) => method === "setTeams");
    await play(SCORES);
    await parked();
    expect((await get(`${WAR}/top`)).total).toBe(SCORES.length);
    expect((await get("/v1/status")).parked).toBeLessThanOrEqual(SCORES.length);
    await abortAll();
    heal();
    expect(await teams()).toEqual(standingsOf(SCORES));
  });

  test("batches and totals that come late or twice change nothing", async () => {
    await makeMode("war", { teams: {} });
    noDirect();
    const { held, release } = holdQueue();
    const later = SCORES.map((one) => ({ ...one, match_id: "2", score: one.score * 2 }));
    for (const scores of [SCORES, later]) {
      const before = held.length;
      await play(scores);
      await until(() => held.length >= before + platform.partitions);
    }
    const batches = [...held];
    for (const batch of [...batches.toReversed(), ...batches]) await deliver(batch);
    release();
    await settle();
    for (const { name, args } of calls.filter(({ method }) => method === "setTeams").toReversed())
      await platform.ledger(name).setTeams(args[0], args[1]);
    expect(await teams()).toEqual(standingsOf(later));
  });

  test("pending does not pass through 0 while a total moves to a ledger that was asked earlier", async () => {
    await makeWar();
    const owner = ledgerOf(teamPlayer("red"), platform);
    const [player_id] = idsInLedger(1 - owner, 1, "new");
    const { held } = holdQueue();
    await play([{ player_id, match_id: "1", score: 7, team: "red" }]);
    await until(() => held.length > 0);
    const member = gate(({ method, name }) => method === "status" && name.endsWith(`-${1 - owner}`));
    let isOwnerAsked = false;
    intercept(async (call, proceed) => {
      const answer = await proceed();
      isOwnerAsked ||= call.method === "status" && call.name.endsWith(`-${owner}`);
      return answer;
    });
    const status = get("/v1/status");
    while (!isOwnerAsked) await pause(5);
    await deliver(held[0]);
    member.release();
    expect((await status).pending).toBeGreaterThan(0);
  });

  test.each(["shard", "coordinator"])("a lost %s is rebuilt with the scores that came meanwhile", async (kind) => {
    await makeWar();
    const { coordinator, shards } = await objectsOf("war");
    await destroy(kind, kind === "shard" ? shards[0] : coordinator);
    const late = { player_id: "late", match_id: "1", score: 99_999, team: "red" };
    await play([late]);
    await ban("war", "p1");
    await until(() => logs.some(({ event }) => event === "rebuild_done"));
    expect(await teams()).toEqual(standingsOf(without([...SCORES, late], "p1")));
  });

  test("a rebuild gets past a shard that never answers", async () => {
    await makeWar();
    const { shards } = await objectsOf("war");
    fail(({ name }) => name === shards[0]);
    await ban("war", "p1");
    await parked();
    await rebuild("war");
    expect(await teams()).toEqual(standingsOf(without(SCORES, "p1")));
  });

  test("teams that are turned on get totals while the consumer has the old settings", async () => {
    await makeMode("war");
    await ok("POST", "/v1/scores", { mode: "war", player_id: "early", match_id: "1", score: 1 });
    await settle();
    await directoryOf(platform).modeById((await platform.registry.mode("war")).id);
    await ok("PUT", "/v1/modes/war", { teams: {} });
    await play(SCORES);
    expect(await teams()).toEqual(standingsOf(SCORES));
  });

  test("verify finds totals that their contributions do not give, and a rebuild repairs them", async () => {
    await makeMode("war", { teams: {} });
    const mend = intercept((call, proceed) => {
      if (call.method !== "setTeams") return proceed();
      const totals: any[] = call.args[1];
      for (const total of totals.filter(({ team }) => team === "red")) total.standing.columns = [1];
      const [owner] = totals;
      const owns = (team: string) => ledgerOf(teamPlayer(team), mode) === ledgerOf(teamPlayer(owner.team), mode);
      totals.push({ ...owner, team: ["a", "b", "c", "d", "e", "f"].find(owns) });
      return proceed();
    });
    const mode = await platform.registry.mode("war");
    const scores = plays(3, ["red"]);
    await play(scores);
    await settle();
    mend();
    expect(await verify("war")).toMatchObject({ differences: 2, missing: 1, extra: 1 });
    await rebuild("war");
    expect(await listedTeams()).toEqual(standingsOf(scores));
    expect((await verify("war")).differences).toBe(0);
  });

  test("verify does not count a total that is on its way", async () => {
    await makeWar();
    const held = gate(({ from, method }) => from === "jobs" && method === "ticket");
    const job = await start("POST", `${WAR}/verify`);
    await until(() => held.waiting > 0);
    const mend = fail(({ method }) => method === "setTeams");
    await play([{ player_id: "late", match_id: "1", score: 7, team: "red" }]);
    await parked();
    held.release();
    await until(async () => (await get(`/v1/jobs/${job}`)).step === "deliverTotals");
    mend();
    expect((await jobEnd(job)).result.differences).toBe(0);
  });

  test("verify finds a lost contribution, and a rebuild repairs the total that was read without it", async () => {
    await makeWar();
    expect(await verify("war")).toEqual({ differences: 0, missing: 0, extra: 0, checked: 2 * SCORES.length + 3 });
    const shard = platform.shard((await objectsOf("war")).shards[0]);
    const prefix = segmentPrefix(labelOf({ team: "red" }));
    const [{ key, value }] = unpackEntries(((await shard.scan(prefix, 1)) as any).packed);
    const changes = pack(key, null) + pack(segmentPrefix(labelOf({ team: "ghost" })) + key.slice(prefix.length), value);
    await shard.apply([{ ledger: 99, version: 1, watermark: 0, changes }]);
    const late = { player_id: "late", match_id: "1", score: 7, team: "red" };
    await play([late]);
    // The team that only the stray entry names has no total either.
    expect(await verify("war")).toMatchObject({ missing: 2, extra: 1 });
    expect(await teams()).not.toEqual(standingsOf([...SCORES, late]));
    await rebuild("war");
    expect(await listedTeams()).toEqual(standingsOf([...SCORES, late]));
    expect((await verify("war")).differences).toBe(0);
  });

  test("a replay swaps in whole totals under the new count", async () => {
    await makeWar();
    await ok("PUT", "/v1/teams/red", { name: "Reds" });
    await replay("war", { teams: { count: 1 } });
    expect(await listedTeams()).toEqual(standingsOf(SCORES, 1));
    expect((await get(`${WAR}/teams/red`)).name).toBe("Reds");
    await ban("war", "p11");
    expect(await teams()).toEqual(standingsOf(without(SCORES, "p11"), 1));
  });

  test("a restore onto other ledgers brings back totals and names", async () => {
    await makeWar();
    await ok("PUT", "/v1/teams/red", { name: "Reds" });
    await ban("war", "p2");
    await loseAndRestore(3);
    expect(await listedTeams()).toEqual(standingsOf(without(SCORES, "p2")));
    expect((await get(`${WAR}/teams/red`)).name).toBe("Reds");
  });

  test("teams follow their owners through a ledger's split", async () => {
    const names = Array.from({ length: 16 }, (_, i) => `t${i}`);
    const scores = plays(48, names);
    await makeWar(scores);
    const later = scores.map((one) => ({ ...one, match_id: "2", score: one.score * 3 }));
    await play(later);
    const { epoch } = (await platform.registry.deployment())!;
    await platform.jobs.split({ epoch, parent: 0, child: 2, cause: "size" });
    await until(async () => (await get("/v1/status")).partitions === 3);
    await ban("war", "p47");
    expect(await teams()).toEqual(standingsOf(without(later, "p47")));
    expect((await verify("war")).differences).toBe(0);
  });
});

describe("on a closed board", () => {
  const revision = async (number: number) =>
    (await exported("war", "all-time", `&teams=true&revision=${number}`)).map(({ team_id, score }) => [team_id, score]);

  test("closing takes in the scores that are still on their way", async () => {
    await makeMode("war", { teams: {} });
    await play(SCORES);
    await close("war", "all-time");
    expect(await listedTeams()).toEqual(standingsOf(SCORES));
  });

  test("a correction writes one revision, in which a team can leave or enter", async () => {
    const solo = { player_id: "s", match_id: "1", score: 5, team: "solo" };
    const hidden = { player_id: "h", match_id: "1", score: 6, team: "hidden" };
    await makeWar([...SCORES, solo, hidden]);
    await ok("PUT", "/v1/teams/hidden", { name: "Hidden" });
    await ban("war", "h");
    await close("war", "all-time");
    await Promise.all([ban("war", "s"), unban("war", "h"), voidScore("war", "p11", "1")]);
    const expected = standingsOf([...without(SCORES, "p11"), hidden]);
    expect(await teams()).toEqual(expected);
    expect(await get(`${WAR}/teams/hidden`)).toMatchObject({ rank: 4, name: "Hidden", contributions: [{ score: 6 }] });
    expect(await revision(1)).toEqual(standingsOf([...SCORES, solo]).map((row) => row.slice(0, 2)));
    expect(await revision(2)).toEqual(expected.map((row) => row.slice(0, 2)));
    await unban("war", "s");
    expect(await teams()).toEqual([...expected, ["solo", 5, 1]]);
  });

  test("a correction that takes many steps, and fails at each write in turn, ends right", async () => {
    const levels = ["a", "b", "c"];
    await makeWar(
      levels.flatMap((level) => plays(4, ["red", "blue"], { level })),
      { levels: true },
    );
    await close("war", "all-time");
    withLimits(ARCHIVE, { editsPerStep: 9 });
    const tried = new Set<string>();
    fail(({ kind, method, args: [path] }) => {
      const isFirst = kind === "bucket" && method === "put" && path.startsWith("final/") && !tried.has(path);
      return isFirst && tried.add(path).size > 0;
    });
    await ban("war", "p3");
    for (const level of levels) expect(await teams(`&level=${level}`)).toEqual(standingsOf(plays(3, ["red", "blue"])));
    expect(tried.size).toBeGreaterThan(20);
  });

  test("a correction whose runner is lost between the members and the teams is finished", async () => {
    await makeWar();
    await close("war", "all-time");
    const teamsBoard = encodeURIComponent(labelOf({ teams: true }));
    const isTeams = (path: string) => encodeURIComponent(decodeURIComponent(path)).includes(`%2F${teamsBoard}%2F`);
    const heal = fail(({ kind, method, args }) => kind === "bucket" && method === "put" && isTeams(args[0]));
    await ban("war", "p11");
    await until(() => logs.some(({ event }) => event === "job_retry"));
    await destroy("jobs", "jobs");
    heal();
    expect(await teams()).toEqual(standingsOf(without(SCORES, "p11")));
  });

  test("an erasure leaves an anonymous contribution, which later totals still count", async () => {
    await makeWar();
    await close("war", "all-time");
    expect((await jobEnd(await start("DELETE", "/v1/players/p9"))).state).toBe("done");
    await ban("war", "p0");
    await outlastSettings();
    expect(await teams()).toEqual(standingsOf(without(SCORES, "p0")));
    const { contributions } = await get(`${WAR}/teams/red`);
    expect(contributions.map(({ player_id }) => player_id)).toEqual([null, "p6", "p3"]);
  });
});
