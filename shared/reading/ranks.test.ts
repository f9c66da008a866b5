// Every way of asking for a rank, against a sorted list.
import { expect, test } from "vitest";
import {
  abortAll,
  calls,
  fail,
  get,
  listing,
  makeMode,
  newIsolate,
  ok,
  outlastSettings,
  platform,
  scoreOf,
  settle,
  submitAll,
} from "../../test/workerd/harness.ts";
import { ban, close, erase, exported, rebuild, TODAY } from "../../test/workerd/operations/support.ts";
import { calm, watch } from "../../test/workerd/product/viewers.ts";
import { callsDuring, useFewLedgers, withLimits } from "../../test/workerd/support/boards.ts";
import { seeded } from "../../test/workerd/support/properties.ts";
import { FinalFiles } from "../archive/final-files.ts";
import { range } from "../collections.ts";
import { ARCHIVE, BOARD } from "../limits.ts";
import { encodeKey } from "../ranking/sort-key.ts";
import { labelOf } from "../rules/label.ts";
import { LiveBoard } from "./live-board.ts";
import { placingsAcross } from "./many-boards.ts";
import { placingsOf } from "./ranks.ts";

useFewLedgers();

const PATH = `/v1/boards/arena/${TODAY}`;
const SMALL = { windows: ["daily"], max_shard_entries: 16, segments: ["g"], visibility: "public" };
const AT = Date.parse("2026-10-16T11:00:00Z");

/** One score is held by more players than a shard has room for. A player's number is also their time. */
function field(seed, size) {
  const random = seeded(seed);
  return range(size).map((i) => [
    `p${i}`,
    i % 3 === 0 ? 50 : 2 * random(50),
    { ended_at: new Date(AT + i).toISOString(), segments: { g: i % 10 === 0 ? "few" : "many" } },
  ]);
}

const inOrder = (rows) => rows.toSorted((a, b) => b[1] - a[1] || a[2].ended_at.localeCompare(b[2].ended_at));
const better = (rows, score) => rows.map((row) => row[1]).filter((other) => other > score);
const denseRank = (rows, score) => new Set(better(rows, score)).size + 1;
const percentileOf = (rows, score) => Math.max(0, (100 * (rows.length - better(rows, score).length - 1)) / rows.length);
const ranksIn = (entries) => entries.map(({ rank, score }) => [rank, score]);

async function expectDense(rows, query = "") {
  const sorted = inOrder(rows);
  const expected = sorted.map(([, score]) => [denseRank(rows, score), score]);
  expect(ranksIn(await listing("arena", TODAY, `limit=17${query}`))).toEqual(expected);
  expect(ranksIn(await exported("arena", TODAY, query))).toEqual(expected);
  for (let i = 0; i < rows.length; i += 11) {
    const [player, score] = sorted[i];
    const { entries } = await get(`${PATH}/top?limit=2&offset=${i}${query}`);
    expect(ranksIn(entries)).toEqual(expected.slice(i, i + 2));
    for (const asked of [score, score - 1])
      expect(await get(`${PATH}/rank?score=${asked}&approximate=${i % 2 === 0}${query}`)).toMatchObject({
        rank: denseRank(rows, asked),
        percentile: percentileOf(rows, asked),
      });
    if (player === null) continue;
    const page = await get(`${PATH}/players/${player}?around=3${query}`);
    expect(ranksIn([...page.above, page, ...page.below])).toEqual(expected.slice(Math.max(0, i - 3), i + 4));
    expect(page.percentile).toBe(percentileOf(rows, score));
  }
}

async function makeField(ties, seed = 1, size = 120) {
  const rows = field(seed, size);
  await makeMode("arena", { ...SMALL, ties });
  await submitAll("arena", rows);
  await settle();
  return rows;
}

const inGroup = (rows, group) => rows.filter(([, , { segments }]) => segments.g === group);

test("dense ranks are exact over many shards, and through moves, merges, resets and a rebuild", async () => {
  let rows = await makeField("dense");
  await expectDense(rows);
  for (const group of ["few", "many"]) await expectDense(inGroup(rows, group), `&segment=g:${group}`);

  rows = rows.map(([player, score, more], i) => [player, i % 4 === 0 ? score + 7 : score, more]);
  await submitAll("arena", rows);
  for (const [player] of inOrder(rows).slice(20, 45)) await ban("arena", player);
  rows = inOrder(rows).toSpliced(20, 25);
  await settle();
  await abortAll();
  newIsolate();
  await expectDense(rows);
  await rebuild("arena", TODAY);
  await settle();
  await expectDense(rows);
  expect(calls.filter(({ method }) => method === "viewWithTies")).toEqual([]);

  const last = rows.at(-1)[0] as string;
  const made = await callsDuring(() => get(`${PATH}/players/${last}?around=0`));
  expect(made.filter(({ kind }) => kind === "shard").length).toBeLessThanOrEqual(2);
});

test("a mode that changes to dense ties has its shards counted once, a bounded number for each call", async () => {
  const rows = await makeField("earliest", 2);
  await makeMode("arena", { ...SMALL, ties: "dense" });
  await outlastSettings();
  withLimits(BOARD, { sampledShards: 6 });
  const made = await callsDuring(async () => {
    const { entries } = await get(`${PATH}/top?offset=119`);
    expect(entries[0].rank).toBe(denseRank(rows, entries[0].score));
  });
  expect(made.filter(({ method }) => method === "viewWithTies").length).toBeGreaterThan(1);
  withLimits(BOARD, { sampledShards: 64 });
  await expectDense(rows);
  await expectDense(inGroup(rows, "many"), "&segment=g:many");

  await abortAll();
  newIsolate();
  calls.length = 0;
  const more = field(3, 160).slice(120);
  await submitAll("arena", more);
  await settle();
  await expectDense([...rows, ...more]);
  expect(calls.filter(({ method }) => method === "reportTies")).toEqual([]);
});

test("a closed board has dense ranks over its chunks, through a revision and an erasure", async () => {
  withLimits(ARCHIVE, { chunkBytes: 300 });
  let rows = await makeField("dense", 4);
  await close("arena", TODAY);
  await outlastSettings();
  await expectDense(rows);
  await expectDense(inGroup(rows, "few"), "&segment=g:few");

  const [[, best]] = inOrder(rows);
  for (const [player] of rows.filter(([, score]) => score === best)) await ban("arena", player);
  await erase("p3");
  rows = rows.filter(([, score]) => score !== best).map(([id, ...rest]) => [id === "p3" ? null : id, ...rest]);
  await settle();
  await outlastSettings();
  await expectDense(rows);

  // As a closing that began before chunks listed their ties leaves them.
  const files = new FinalFiles(platform.bucket, (await platform.registry.mode("arena")).id, TODAY);
  const board = await files.board("");
  expect(board.chunks.length).toBeGreaterThan(5);
  await files.writeBoard("", { ...board, chunks: board.chunks.with(1, { ...board.chunks[1], ties: undefined }) });
  newIsolate();
  await expectDense(rows);
});

test("a score that waits, friends and a live view have dense ranks, and an outage an estimate", async () => {
  const rows = await makeField("dense", 5);
  const viewer = await watch("player_id=p0&around=0", `arena/${TODAY}`);
  const { standings } = await ok("POST", "/v1/scores?wait=true", scoreOf("arena", "ana", 51));
  expect(standings[0].rank).toBe(denseRank(rows, 51));
  rows.push(["ana", 51]);
  await calm();
  expect(viewer.view.player.rank).toBe(denseRank(rows, 50));
  const { entries } = await get(`${PATH}/friends?player_id=p0&id=p3&id=ana&ranks=true`);
  expect(ranksIn(entries)).toEqual([51, 50, 50].map((score) => [denseRank(rows, score), score]));

  await get(`${PATH}/histogram`);
  fail(({ kind }) => kind === "shard");
  expect(await get(`${PATH}/players/p0`)).toMatchObject({
    approximate: true,
    rank: denseRank(rows, 50),
    percentile: percentileOf(rows, 50),
  });
});

test.each(["earliest", "shared", "dense"])(
  "under %s ties, a key is placed among the others",
  async (ties) => {
    const rows = await makeField(ties, 6, 60);
    const mode = await platform.registry.mode("arena");
    const board = new LiveBoard(platform, { mode, window: TODAY, segment: "" });
    const keyOf = ([player, score, { ended_at }]) =>
      encodeKey(board.ranking.rules, [score], Date.parse(ended_at), player);
    const random = seeded(7);
    // Each player as they stand, and with a standing that has not reached the board.
    const moves = rows.flatMap((row) => [row, row.with(1, random(100))].map((to) => ({ row, to })));
    const asked = moves.map(({ row, to }) => ({ key: keyOf(to), without: keyOf(row) }));
    const expected = moves.map(({ row, to }) => {
      const others = rows.filter((other) => other !== row);
      const place = 1 + (ties === "earliest" ? inOrder([...others, to]).indexOf(to) : better(others, to[1]).length);
      return { rank: ties === "dense" ? denseRank(others, to[1]) : place, place, total: rows.length };
    });
    expect(await board.read((source) => placingsOf(source, board.ranking, asked))).toEqual(expected);
    expect(await placingsAcross(asked.map((one) => [board, one]))).toEqual(expected);
  },
  60_000,
);

test("ranks on 200 levels take one call to each shard", async () => {
  await makeMode("arena", { windows: ["daily"], levels: true, ties: "dense", max_shard_entries: 200 });
  const levels = range(200).map((i) => `level/${i}`);
  const rivals = (level, i) => range(i % 5).map((n) => [`rival${n}`, 10 + (n >> 1), { level }]);
  await submitAll("arena", levels.flatMap(rivals));
  await settle();
  const mode = await platform.registry.mode("arena");
  const boards = levels.map((level) => new LiveBoard(platform, { mode, window: TODAY, segment: labelOf({ level }) }));
  const key = encodeKey(boards[0].ranking.rules, [5], AT, "ana");
  const { shards } = await platform.coordinator(boards[0].id).view();
  expect(shards.length).toBeGreaterThan(1);
  calls.length = 0;
  const placings = await placingsAcross(boards.map((board) => [board, { key }]));
  const made = calls.filter(({ from }) => from === "test");
  expect(placings).toEqual(
    range(200).map((i) => ({ rank: 1 + Math.ceil((i % 5) / 2), place: 1 + (i % 5), total: 1 + (i % 5) })),
  );
  expect(made.map(({ kind }) => kind)).toEqual(["coordinator", ...shards.map(() => "shard")]);
});
