// Closed boards that share files.
import { expect, test } from "vitest";
import { ARCHIVE, CACHE, REQUEST } from "../../../shared/limits.ts";
import { advance, calls, fail, get, jobEnd, logs, makeMode, settle, submitAll, until } from "../harness.ts";
import { withLimits } from "../support/boards.ts";
import { bucketPaths, placesHolding } from "./storage.ts";
import { ban, board, close, erase, exported, pairsOf, start, TODAY, unban, voidScore } from "./support.ts";

const PATH = `/v1/boards/arena/${TODAY}`;
const ID = "zed-the-forgotten";

type Row = [player: string, score: number, more: object];

const group = (n: number) => `group:g${String(n).padStart(3, "0")}`;
const on = (n: number, player: string, score: number, more = {}): Row => [
  player,
  score,
  { segments: { group: group(n).split(":")[1] }, ...more },
];
const groups = (count: number, size: number) =>
  Array.from({ length: count * size }, (_, i) => on(i % count, `p${i}`, i));
const expected = (rows: Row[], n: number) =>
  rows
    .filter(([, , { segments }]: any) => `group:${segments.group}` === group(n))
    .map(([player, score]) => [player, score] as const)
    .sort((a, b) => b[1] - a[1]);
const revisionOf = async (n: number) => (await get(`${PATH}?segment=${group(n)}`)).revision;
const puts = () => calls.filter(({ from, method }) => from === "jobs" && method === "put").map(({ args }) => args[0]);

async function play(rows: Row[], settings = {}) {
  await makeMode("arena", { windows: ["daily"], segments: ["group"], ...settings });
  await submitAll("arena", rows);
  await settle();
}

async function listed(query = "") {
  const found: string[] = [];
  for (let cursor = ""; ;) {
    const { boards, next_cursor } = await get(`/v1/modes/arena/boards?${query}${cursor}`);
    found.push(...boards.flatMap(({ window, segment }: any) => (segment ? `${window} ${segment}` : [])));
    if (next_cursor === null) return found;
    cursor = `&cursor=${next_cursor}`;
  }
}

test("small boards close in a few writes, and each keeps its own ranks and histogram", async () => {
  const rows = groups(120, 3);
  await play(rows);
  expect((await close("arena", TODAY)).result).toEqual({ closed: true, boards: 121, entries: 360 });
  expect(puts().length).toBeLessThan(20);
  for (const n of [0, 57, 119]) expect(await board("arena", TODAY, group(n))).toEqual(expected(rows, n));
  expect(await get(`${PATH}/players/p177?segment=${group(57)}`)).toMatchObject({ rank: 2, total: 3 });
  expect((await get(`${PATH}/histogram?segment=${group(57)}`)).buckets).toEqual(
    [57, 177, 297].map((score) => ({ from: score, to: score, count: 1 })),
  );
  for (const absent of ["group:a", "group:g05", "group:z"]) expect(await board("arena", TODAY, absent)).toEqual([]);
});

test("large and small boards are read and listed across many packs, pages and steps", async () => {
  withLimits(ARCHIVE, { chunkBytes: 200, indexBytes: 150 });
  const large = Array.from({ length: 60 }, (_, i) => on(i % 2 ? 7 : 19, `large-${i}`, 1000 + i));
  const rows = [...groups(20, 3), ...large, ...Array.from({ length: 150 }, (_, i) => on(20, `last-${i}`, i))];
  await play(rows, { windows: ["daily", "all-time"], max_shard_entries: 16 });
  for (const window of [TODAY, "all-time"]) await close("arena", window);
  expect(puts().filter((path) => path.includes("/drafts/"))).not.toEqual([]);
  const paths = await bucketPaths("final/");
  expect(paths.filter((path) => path.includes("/drafts/"))).toEqual([]);
  expect(paths.filter((path) => path.includes(`${TODAY}/packs/page-`)).length).toBeGreaterThan(2);
  for (let n = 0; n <= 20; n++) expect(await board("arena", TODAY, group(n))).toEqual(expected(rows, n));
  expect((await get(`${PATH}/histogram?segment=${group(20)}`)).total).toBe(150);

  await ban("arena", "p3");
  await settle();
  const all = ["all-time", TODAY].flatMap((window) => Array.from({ length: 21 }, (_, n) => `${window} ${group(n)}`));
  for (const listedBoards of [2, 5, 100]) {
    withLimits(REQUEST, { listedBoards });
    await advance(CACHE.outlastMs);
    expect(await listed()).toEqual(all);
    expect(await listed(`window=${TODAY}`)).toEqual(all.slice(21));
  }
});

test("a small board gets files of its own when it is revised, and its neighbours in the pack do not change", async () => {
  const rows = groups(3, 3);
  await play([...rows, on(1, "p1", 99, { match_id: "bugged" })]);
  await close("arena", TODAY);
  await ban("arena", "p4");
  await settle();
  await voidScore("arena", "p1", "bugged");
  await settle();
  await unban("arena", "p4");
  expect(await board("arena", TODAY, group(1))).toEqual(expected(rows, 1));
  expect([await revisionOf(0), await revisionOf(1), await revisionOf(2)]).toEqual([1, 4, 1]);
  const at = async (n: number) =>
    pairsOf(await exported("arena", TODAY, `&segment=${group(1)}&revision=${n}`)).join(" ");
  expect([await at(1), await at(2), await at(3)]).toEqual(["p1,99 p7,7 p4,4", "p1,99 p7,7", "p7,7 p1,1"]);
  expect((await get(`${PATH}/histogram?segment=${group(1)}`)).buckets.filter(({ count }: any) => count > 0)).toEqual(
    [1, 4, 7].map((score) => ({ from: score, to: score, count: 1 })),
  );
  expect(await listed()).toEqual([0, 1, 2].map((n) => `${TODAY} ${group(n)}`));
  const revised = logs.filter(({ event, segment }) => event === "board_revised" && segment !== "");
  expect(revised.map(({ segment, revision }) => [segment, revision])).toEqual([2, 3, 4].map((n) => [group(1), n]));
});

test("a ban and an erasure go through a player's many boards a few at a time, packed and revised alike", async () => {
  withLimits(ARCHIVE, { chunkBytes: 400, editsPerStep: 10 });
  const rows = groups(24, 2);
  await play([...rows, ...Array.from({ length: 24 }, (_, n) => [on(n, ID, 500), on(n, "cheat", 900)]).flat()]);
  await close("arena", TODAY);
  await ban("arena", "cheat");
  await settle();
  expect(logs.filter(({ event }) => event === "board_revised")).toHaveLength(25);
  await erase(ID);
  expect(await placesHolding(ID)).toEqual([]);
  for (const n of [0, 11, 23]) {
    expect(await board("arena", TODAY, group(n))).toEqual([[null, 500], ...expected(rows, n)]);
    const first = pairsOf(await exported("arena", TODAY, `&segment=${group(n)}&revision=1`));
    expect(first).toEqual([["cheat", 900], [null, 500], ...expected(rows, n)]);
  }
});

test("corrections of more standings than one step holds go in groups, and all show", async () => {
  withLimits(ARCHIVE, { indexBytes: 1, correctedStandings: 1 });
  const rows = groups(2, 10);
  await play(rows);
  const mend = fail(({ method }) => method === "finishClosing");
  const closing = await start("POST", `${PATH}/close`);
  await until(() => logs.some(({ event }) => event === "job_retry"));
  for (let i = 0; i < 16; i++) await ban("arena", `p${i}`);
  await until(async () => (await get("/v1/status")).jobs_running === 17);
  mend();
  await jobEnd(closing);
  expect((await board("arena", TODAY)).join(" ")).toBe("p19,19 p18,18 p17,17 p16,16");
  expect(await board("arena", TODAY, group(0))).toEqual(expected(rows.slice(16), 0));
  // Six index files to a group.
  expect((await get(PATH)).revision).toBe(4);
});
