// Exports of open boards. test/workerd/operations/transfer.test.ts has the formats.
import { expect, test } from "vitest";
import { listPaths, readBytes } from "../../shared/archive/bucket.ts";
import { sweepScratch } from "../../shared/export/scratch.ts";
import { EXPORT, LEDGER, SECOND } from "../../shared/limits.ts";
import { advance, api, fail, intercept, listing, platform, submit, submitAll } from "../../test/workerd/harness.ts";
import { close, exported, gate, refusal } from "../../test/workerd/operations/support.ts";
import {
  BOARD,
  brief,
  callsDuring,
  holdQueue,
  ladder,
  makeArena,
  type Row,
  useFewLedgers,
  withLimits,
} from "../../test/workerd/support/boards.ts";

useFewLedgers();

const MANY_SHARDS = { max_shard_entries: 16 };
const files = () => listPaths(platform.bucket, "exports/", 1000);
const isScan = ({ method }) => method === "scanEntries";

function sortThroughR2() {
  withLimits(LEDGER, { scanRows: 7, scanSteps: 1 });
  withLimits(EXPORT, { runBytes: 600, blockBytes: 150 });
}

test("a player who moves from the bottom to the top during an export is listed once", async () => {
  await makeArena(ladder(60), MANY_SHARDS);
  withLimits(LEDGER, { scanRows: 5, scanSteps: 1 });
  const rest = gate((call) => isScan(call) && call.args[2] !== "");
  const running = exported("arena", "all-time");
  await expect.poll(() => rest.waiting).toBe(3);
  const reversed = ladder(60).map(([player, score]): Row => [player, 2000 - score]);
  await submitAll("arena", reversed);
  rest.release();

  const entries = await running;
  expect([entries.length, new Set(entries.map(({ player_id }) => player_id)).size]).toEqual([60, 60]);
  expect(entries.map(({ rank }) => rank)).toEqual(entries.map((_, i) => i + 1));
  const moved = entries.filter(({ player_id, score }) =>
    reversed.some((row) => row[0] === player_id && row[1] === score),
  );
  expect(moved).toHaveLength(60 - 3 * 5);
});

test("sorted through R2, it has the ties and tiers of the listing, and leaves no file", async () => {
  const rows = ladder(90).map(([player], i): Row => [player, i % 4, { name: `Näme ${i}`, metadata: { i } }]);
  await makeArena(rows, { ...MANY_SHARDS, ties: "shared", tiers: [{ name: "gold", top_percent: 30 }] });
  sortThroughR2();
  let entries;
  const made = await callsDuring(async () => (entries = await exported("arena", "all-time")));
  expect(entries).toEqual((await listing("arena")).map((entry) => ({ ...entry, window: "all-time", segment: null })));
  expect(made.filter(({ kind, method }) => kind === "bucket" && method === "put").length).toBeGreaterThan(10);
  expect(await files()).toEqual([]);
});

test("files that an export could not delete name nobody, and are swept a day later", async () => {
  await makeArena(
    ladder(60).map(([player, score]): Row => [`player-${player}`, score]),
    MANY_SHARDS,
  );
  sortThroughR2();
  const mend = fail(({ kind, method }) => kind === "bucket" && method === "delete");
  expect(await exported("arena", "all-time")).toHaveLength(60);
  mend();
  const left = await files();
  expect(left.length).toBeGreaterThan(0);
  for (const path of left) expect((await readBytes(platform.bucket, path))!.includes("player-")).toBe(false);

  await sweepScratch(platform);
  expect(await files()).toEqual(left);
  await advance(EXPORT.keepMs + 2 * SECOND);
  await sweepScratch(platform);
  expect(await files()).toEqual([]);
});

test("a small board of a mode with many shards is read from its one shard, with the scores accepted before, and no ledger is scanned", async () => {
  const rows = ladder(60).map(([player, score], i): Row => [player, score, { segments: { club: i < 2 ? "a" : "b" } }]);
  await makeArena(rows, { ...MANY_SHARDS, segments: ["club"] });
  await submit("arena", "new", 595, { segments: { club: "a" } });
  let entries;
  const made = await callsDuring(async () => (entries = await exported("arena", "all-time", "&segment=club:a")));
  expect(brief(entries).join(" ")).toBe("1,p001,600 2,new,595 3,p002,590");
  expect(made.filter(isScan)).toEqual([]);
});

test("it comes from the ledgers if changes do not reach that shard, or if one call cannot carry it", async () => {
  await makeArena(ladder(30));
  withLimits(EXPORT, { shardBytes: 100, deliveryMs: 100 });
  expect(await exported("arena", "all-time")).toHaveLength(30);
  Object.assign(EXPORT, { shardBytes: 1e6 });
  holdQueue();
  await submit("arena", "held", 1000);
  expect(brief(await exported("arena", "all-time"))[0]).toEqual([1, "held", 1000]);
});

test("a scan that met a ledger's split is made again, and refused if ledgers go on splitting", async () => {
  await makeArena(ladder(40), MANY_SHARDS);
  withLimits(EXPORT, { scanTries: 2 });
  let splitting = [false, true];
  intercept(async (call, proceed) =>
    call.method === "ledgers" ? { ...(await proceed()), splitting: splitting.shift() ?? false } : proceed(),
  );
  let entries;
  const made = await callsDuring(async () => (entries = await exported("arena", "all-time")));
  expect([entries.length, made.filter(isScan).length]).toEqual([40, 2 * 3]);
  splitting = [true, true];
  expect(await refusal("GET", `${BOARD}/export`)).toEqual([503, "board_unavailable"]);
});

test("an export that a closing overtakes is refused, and the next is of the final standings", async () => {
  await makeArena(ladder(40), MANY_SHARDS);
  const scans = gate((call) => isScan(call) && call.from === "worker");
  const running = api("GET", `${BOARD}/export`);
  await expect.poll(() => scans.waiting).toBe(3);
  await close("arena", "all-time");
  scans.release();
  expect((await running).status).toBe(503);
  expect(await exported("arena", "all-time")).toHaveLength(40);
});

test.for([{ bytes: 1000 }, { calls: 20 }])("past the limit %j it is refused before it begins", async (limit) => {
  await makeArena(ladder(90), MANY_SHARDS);
  sortThroughR2();
  Object.assign(EXPORT, limit);
  expect(await refusal("GET", `${BOARD}/export`)).toEqual([409, "export_too_large"]);
  expect(await files()).toEqual([]);
});
