// Many boards under one coordinator.
import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished, test, vi } from "vitest";
import { range } from "../../shared/collections.ts";
import { Router } from "../../shared/delivery/router.ts";
import { DAY, RATE_LIMITS, REQUEST, SHARD } from "../../shared/limits.ts";
import { segmentPrefix } from "../../shared/ranking/prefix.ts";
import { pack } from "../../shared/ranking/records.ts";
import { encodeKey } from "../../shared/ranking/sort-key.ts";
import { countedBoards } from "../../shared/ranking/spans.ts";
import { labelOf } from "../../shared/rules/label.ts";
import {
  advance,
  api,
  calls,
  fail,
  get,
  listing,
  newIsolate,
  ok,
  platform,
  runJob,
  scoreOf,
  settle,
  stubOf,
  submit,
  submitAll,
  until,
} from "../../test/workerd/harness.ts";
import { placesHolding } from "../../test/workerd/operations/storage.ts";
import {
  BOARD,
  brief,
  callsDuring,
  expectBoard,
  ladder,
  logged,
  makeArena,
  shardSizes,
  useFewLedgers,
  withLimits,
} from "../../test/workerd/support/boards.ts";

useFewLedgers();

const GROUPS = { segments: ["g"] };
const SMALL = { ...GROUPS, max_shard_entries: 16 };

/** Players in order of merit, each in the group that `groupOf` their index gives. */
const grouped = (size, groupOf, more = {}) =>
  ladder(size).map(([player, score], i) => [player, score, { segments: { g: `${groupOf(i)}` }, ...more }]);

const kinds = (made) => made.map(({ kind }) => kind).filter((kind) => kind === "shard" || kind === "coordinator");

async function shardsOf(window = "all-time") {
  const { epoch, id } = await platform.registry.mode("arena");
  return (await platform.coordinator(`${epoch}/${id}/1/${window}/`).view()).shards;
}

async function expectGroup(rows, group) {
  const theirs = rows.filter(([, , { segments }]) => segments.g === group);
  const query = `segment=g:${group}`;
  const total = theirs.length;
  expect(brief(await listing("arena", "all-time", `limit=7&${query}`))).toEqual(
    theirs.map(([player, score], i) => [i + 1, player, score]),
  );
  expect(await get(`${BOARD}?${query}`)).toMatchObject({ total });
  expect(await get(`${BOARD}/histogram?${query}`)).toMatchObject({ total });
  const [player, score] = theirs.at(-1);
  expect(await get(`${BOARD}/players/${player}?${query}`)).toMatchObject({ rank: total, total, below: [] });
  expect((await get(`${BOARD}/top?offset=${total - 1}&${query}`)).entries).toMatchObject([{ player_id: player }]);
  for (const approximate of [true, false])
    expect(await get(`${BOARD}/rank?score=${score}&approximate=${approximate}&${query}`)).toMatchObject({
      rank: total,
      total,
    });
}

test("a new segment value costs no object and no registry row", async () => {
  await makeArena(
    grouped(300, (i) => i),
    GROUPS,
  );
  const objects = calls.filter(({ kind }) => kind === "shard" || kind === "coordinator").map(({ name }) => name);
  expect(new Set(objects).size).toBe(2);
  expect(await platform.registry.boards({}, undefined, 10)).toHaveLength(1);
});

test("boards read the same within a shard and across several, also where one name begins another", async () => {
  const rows = grouped(90, (i) => (i % 2 === 0 ? "1" : `1${i % 18}`));
  await makeArena(rows, SMALL);
  expect((await shardSizes(`${BOARD}?segment=g:1`)).length).toBeGreaterThan(2);
  for (const group of new Set(rows.map(([, , { segments }]) => segments.g))) await expectGroup(rows, group);
  await expectBoard(rows);
  expect(await get(`${BOARD}?segment=g:12`)).toMatchObject({ total: 0, shards: [] });
  const { shards } = await get(`${BOARD}?segment=g:1`);
  expect(shards[0].from).toBeNull();
  for (const { from } of shards.slice(1)) expect(Math.abs(from)).toBeLessThan(1100);
});

test("a cursor that points past its board reads nothing of the next", async () => {
  await makeArena(
    grouped(4, (i) => i % 2),
    GROUPS,
  );
  const [{ id }] = await shardsOf();
  const { name } = calls.find(({ kind }) => kind === "coordinator");
  const query = { at: "\xff\xff", before: 0, after: 10 };
  for (const [prefix, count] of [
    ["", 4],
    [segmentPrefix("g:0"), 2],
  ])
    expect(await platform.shard(`${name}#${id}`).slice(query, prefix)).toEqual({ count, position: count, entries: "" });
});

test("shards are cut between small boards, and a read of one is a single call", async () => {
  await makeArena(
    grouped(210, (i) => i % 70),
    { ...GROUPS, max_shard_entries: 60 },
  );
  const shards = await shardsOf();
  expect(shards.length).toBeGreaterThan(6);
  expect(countedBoards(shards)).toEqual([""]);
  await get(BOARD);
  for (const path of ["/top?", "/players/p008?", "/rank?score=5&", "/histogram?", "?"])
    expect(kinds(await callsDuring(() => get(`${BOARD}${path}segment=g:7`))), path).toEqual(["shard"]);
});

test("the ranks of scores that wait cost one look at the window's map, and it is the newest", async () => {
  const rows = grouped(40, (i) => i % 20);
  await makeArena(rows, { ...GROUPS, max_shard_entries: 30 });
  await get(BOARD);
  const scores = range(20).map((i) => scoreOf("arena", `late${i}`, -i, { segments: { g: `${i}` } }));
  let results;
  const made = await callsDuring(
    async () => ({ results } = await ok("POST", "/v1/scores/batch?wait=true", { scores })),
  );
  expect(results.map(({ standings }) => standings.map(({ rank }) => rank))).toEqual(range(20).map((i) => [41 + i, 3]));
  // Any other follows a shard that the scores have split.
  expect(made.filter(({ method, args }) => method === "view" && args[0] === undefined)).toHaveLength(1);
});

test("with its shards down, a large board gives an approximate rank, and a small one its last page or 503", async () => {
  await makeArena(
    grouped(60, (i) => (i < 58 ? "large" : "small")),
    SMALL,
  );
  const top = await get(`${BOARD}/top?segment=g:small`);
  fail(({ kind }) => kind === "shard");
  await advance(1000);
  expect(await get(`${BOARD}/players/p030?segment=g:large`)).toMatchObject({ rank: 30, total: 58, approximate: true });
  expect(await get(`${BOARD}/top?segment=g:small`)).toEqual({ ...top, stale: true });
  for (const path of ["players/p060", "histogram"])
    expect((await api("GET", `${BOARD}/${path}?segment=g:small`)).status).toBe(503);
});

test("a shard splits when its entries are too large, however few, and merges when they shrink", async () => {
  withLimits(SHARD, { bytes: 10_000 });
  const heavy = ladder(60).map(([player, score]) => [player, score, { metadata: { pad: "x".repeat(500) } }]);
  await makeArena(heavy);
  const shards = await shardsOf();
  expect(shards.length).toBeGreaterThan(3);
  expect(Math.max(...shards.map(({ bytes }) => bytes))).toBeLessThanOrEqual(10_000);
  await expectBoard(heavy);
  const light = heavy.map(([player, score]) => [player, score + 1]);
  await submitAll("arena", light);
  await settle();
  expect(await shardSizes()).toEqual([60]);
  await expectBoard(light);
});

test("a new day inherits the edges inside a segment's board, and needs no split for the same scores", async () => {
  const rows = grouped(80, () => "a-name-longer-than-a-score");
  await makeArena(rows, { ...SMALL, windows: ["daily"] });
  const yesterday = await shardsOf("daily-2026-10-16");
  const splits = logged("split").length;
  await advance(DAY);
  await submitAll("arena", rows);
  await settle();
  expect((await shardsOf("daily-2026-10-17")).map(({ count }) => count)).toEqual(yesterday.map(({ count }) => count));
  expect(logged("split")).toHaveLength(splits);
});

test("an erased id is not left behind as an edge inside a segment's board", async () => {
  const players = Array.from("abcdefghijklmnopqrstuvwx", (letter) => `account-${letter}`);
  const same = { ended_at: "2026-10-16T00:00:00Z", segments: { g: "eu" } };
  await makeArena(
    players.map((player) => [player, 1, same]),
    SMALL,
  );
  const { low } = (await shardsOf()).find(
    (shard) => shard.low.startsWith(segmentPrefix("g:eu")) && shard.low.includes("account-"),
  );
  const player = low.slice(low.indexOf("account-"));
  await runJob("DELETE", `/v1/players/${player}`);
  expect(await placesHolding(player)).toEqual([]);
  expect((await listing("arena", "all-time", "segment=g:eu")).map(({ player_id }) => player_id)).toEqual(
    players.filter((one) => one !== player),
  );
});

test("the list and the metrics name each board, up to their limits", async () => {
  await makeArena(
    grouped(60, (i) => (i < 30 ? "a" : `b${i}`)),
    SMALL,
  );
  const segments = [null, "g:a", ...range(30).map((i) => `g:b${30 + i}`)];
  const listed = async () => (await get("/v1/modes/arena/boards")).boards.map(({ segment }) => segment);
  const metered = async () =>
    Array.from(
      (await api("GET", "/v1/metrics")).text.matchAll(/^rostrum_board_entries\S*segment="(.*)"} (\d+)$/gm),
      ([, segment, count]) => [segment || null, Number(count)],
    );
  const counts = segments.map((segment, i) => [segment, [60, 30][i] ?? 1]);
  expect([await listed(), await metered()]).toEqual([segments, counts]);

  const resume = fail(({ kind }) => kind === "shard");
  await advance(5000);
  expect(await listed()).toEqual(segments);
  resume();

  withLimits(REQUEST, { listedBoards: 5, meteredBoards: 4 });
  await advance(5000);
  expect([await listed(), await metered()]).toEqual([segments.slice(0, 5), counts.slice(0, 4)]);
});

test("a rebuild and a verification of a segment report that board's entries", async () => {
  const rows = grouped(40, (i) => i % 4);
  await makeArena(rows, SMALL);
  expect((await runJob("POST", `${BOARD}/rebuild?segment=g:1`)).result).toEqual({ entries: 10 });
  expect((await runJob("POST", `${BOARD}/verify?segment=g:1`)).result).toMatchObject({ differences: 0, checked: 10 });
  await settle();
  for (const group of ["0", "1", "2", "3"]) await expectGroup(rows, group);
});

test("a stranger who names empty boards in a window that has scores is refused in the end", async () => {
  await makeArena(
    grouped(2, (i) => i),
    { ...GROUPS, visibility: "public" },
  );
  await submit("arena", "ana", 1);
  const options = { token: null, services: newIsolate() };
  const status = async (group) => (await api("GET", `${BOARD}/top?segment=g:${group}`, undefined, options)).status;
  expect(await status(0)).toBe(200);
  let named = 0;
  while (named < 4 * RATE_LIMITS.unknownNames.limit && (await status(`x${named}`)) === 200) named++;
  expect(named).toBeGreaterThanOrEqual(RATE_LIMITS.unknownNames.limit);
  expect([await status("another"), await status(0)]).toEqual([429, 200]);
});

test("a board within one shard shows its first score, its size and its histogram before any report", async () => {
  await makeArena([], GROUPS);
  fail(({ method }) => method === "report");
  const rows = grouped(5, () => "a");
  for (const total of [1, 5]) {
    await submitAll("arena", rows.slice(0, total));
    await until(async () => (await get(`${BOARD}/top`)).total === total);
    await advance(1000);
    for (const path of ["", "/histogram", "/rank?score=1&approximate=true", "/players/p001"]) {
      const reply = await get(BOARD + path);
      expect([reply.total, reply.stale], path).toEqual([total, undefined]);
    }
  }
  expect(await shardsOf()).toMatchObject([{ count: 0 }]);
});

test("with its one shard down, the whole board still has a size, a histogram and approximate ranks", async () => {
  await makeArena(ladder(40));
  fail(({ kind }) => kind === "shard");
  expect(await get(`${BOARD}/players/p030`)).toMatchObject({ rank: 30, total: 40, approximate: true });
  for (const path of ["", "/histogram", "/rank?score=1&approximate=true"]) {
    await advance(1000);
    expect(await get(BOARD + path), path).toMatchObject({ total: 40, stale: true });
  }
});

test("a new leader is announced for players and for the teams, and not for a league's group or within a team", async () => {
  const league = { rounds: "daily", size: 2, divisions: [{ name: "bronze" }] };
  const announced = [];
  // Notices stop here, so none is delivered.
  vi.spyOn(env.WEBHOOKS, "send").mockImplementation(async (notice) => void announced.push(notice));
  vi.spyOn(globalThis, "fetch").mockImplementation(async () => new Response(null, { status: 204 }));
  onTestFinished(() => void vi.restoreAllMocks());
  await ok("POST", "/v1/webhooks", { url: "https://game.invalid/hook", events: ["leader.changed"] });
  const rows = ladder(6).map(([player, score], i) => [player, score, { team: `team-${i % 3}` }]);
  await makeArena(rows, { windows: ["daily"], teams: { count: null }, league });
  expect((await get("/v1/boards/arena/daily-2026-10-16/league?player_id=p001")).entries).toHaveLength(2);
  expect(new Set(announced.map(({ segment }) => segment))).toEqual(new Set(["", "&"]));
});

test("20,000 small boards cost the coordinator no more than their shards do", async () => {
  await makeArena([["ana", 1, { level: "first" }]], { levels: true, max_shard_entries: 8000 });
  const { epoch, id } = await platform.registry.mode("arena");
  const name = `${epoch}/${id}/1/all-time/`;
  const key = encodeKey({ order: "desc", tiebreakers: [] }, [1], 0, "bo");
  const changes = range(20_000).map((i) => pack(segmentPrefix(labelOf({ level: `level-${i}` })) + key, ""));
  const source = { ledger: 99, watermark: 0 };
  const router = new Router(platform);
  const parts = [{ source, version: 1, changes: changes.join("") }];
  expect(await router.apply(`${name}#0`, parts, router.budget(), { isNeeded: () => true })).toEqual([]);
  await settle();
  const shards = await shardsOf();
  expect([shards.length, countedBoards(shards)]).toEqual([4, [""]]);
  const rows = await runInDurableObject(
    stubOf("coordinator", name),
    (_object, { storage: { sql } }) =>
      sql.exec("SELECT (SELECT count(*) FROM bins) + (SELECT count(*) FROM leaders) AS rows").one().rows,
  );
  expect(rows).toBe(0);
  expect(await get(`${BOARD}/top?level=level-12345`)).toMatchObject({ total: 1, entries: [{ player_id: "bo" }] });
});
