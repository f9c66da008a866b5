import { expect, test } from "vitest";
import { ledgerName } from "../../../shared/rules/board-id.ts";
import { CACHE, HOUR, LEDGER, PLATFORM } from "../../../shared/limits.ts";
import type { Batch } from "../../../shared/protocol/messages.ts";
import { unpackChanges } from "../../../shared/ranking/records.ts";
import {
  abortAll,
  advance,
  api,
  calls,
  fail,
  get,
  intercept,
  listing,
  makeMode,
  ok,
  platform,
  resetAll,
  scoreOf,
  settle,
  submit,
  submitAll,
  until,
} from "../../../test/workerd/harness.ts";
import {
  BOARD,
  deliver,
  expectBoard,
  holdQueue,
  idsInLedger,
  ladder,
  logged,
  makeArena,
  noDirect,
  type Row,
  shardOf,
  withLimits,
  useFewLedgers,
} from "../../../test/workerd/support/boards.ts";
import { ban, board, passDays, TODAY, unban } from "../../../test/workerd/operations/support.ts";
import { countRows, inLedger } from "../../../test/workerd/support/ledgers.ts";
import { seeded } from "../../../test/workerd/support/properties.ts";

useFewLedgers();

const status = () => get("/v1/status");

test.for([1, 2])(
  "sums converge under lost, repeated and reordered batches, lost calls and resets (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const players = [0, 1, 2].flatMap((ledger) => idsInLedger(ledger, 15));
    // Each player's last two digits are their own, so no totals tie.
    const totals = new Map(players.map((player, i) => [player, i]));
    await makeArena([...totals], { operator: "sum", max_shard_entries: 16 });
    const { held, release } = holdQueue();
    const heal = intercept(async (call, proceed) => {
      const fault = ["apply", "report", "confirm"].includes(call.method) ? random(12) : -1;
      const answer = fault === 0 ? undefined : await proceed();
      if (fault === 0 || fault === 1) throw new Error("injected fault");
      return answer;
    });
    for (let round = 0; round < 12; round++) {
      const deltas = Array.from({ length: 20 }, () => [players[random(players.length)], 100 * (random(21) - 10)]);
      for (const [player, delta] of deltas) totals.set(player, totals.get(player) + delta);
      await submitAll("arena", deltas);
      await advance(random(2500));
      await until(() => held.length > 0);
      for (let n = 0; n < 3; n++)
        await deliver(held[random(held.length)], held.at(-1 - random(Math.min(4, held.length))));
      if (round % 5 === 4) await abortAll();
    }
    heal();
    release();
    await settle();
    await expectBoard([...totals]);
    for (const batch of held.toReversed().slice(-25)) await deliver(batch);
    await settle();
    await expectBoard([...totals]);
  },
);

test("a lost batch shows in the status, is sent again, and both that and the lag are logged", async () => {
  await makeMode("arena");
  const { held, release } = holdQueue();
  noDirect();
  await submit("arena", "ana", 5);
  await until(() => held.length > 0);
  expect(await status()).toMatchObject({ pending: 1 });
  await advance(3000);
  expect((await status()).lag_ms).toBeGreaterThanOrEqual(3000);
  release();
  await settle();
  expect(await status()).toMatchObject({ pending: 0, lag_ms: 0 });
  expect(logged("resend")[0]).toMatchObject({ ledger: held[0].ledger, last: held[0].last });
  expect(logged("lag")[0].lag_ms).toBeGreaterThan(LEDGER.tickMs + LEDGER.slowMs);
  await expectBoard([["ana", 5]]);
});

test("after a reset the alarm alone delivers what was accepted", async () => {
  await makeMode("arena");
  const resume = fail(({ kind }) => kind === "queue");
  noDirect();
  await submit("arena", "ana", 5);
  await abortAll();
  resume();
  // Not through the status, which would wake the ledger.
  const { entries } = await until(async () => {
    const page = await get(`${BOARD}/top`);
    return page.total > 0 && page;
  });
  expect(entries).toMatchObject([{ player_id: "ana", score: 5 }]);
});

test("a batch of several commits that return to one key leaves that key on the board", async () => {
  const at = (second) => ({ ended_at: `2026-10-16T11:00:0${second}Z` });
  await makeArena([["ana", 5, at(5)]], { operator: "sum" });
  const resume = fail(({ kind }) => kind === "queue");
  for (const delta of [3, -3, 3, -3]) await submit("arena", "ana", delta, at(1));
  await abortAll();
  resume();
  await settle();
  const [batch] = calls.findLast(({ kind }) => kind === "queue").args;
  expect(batch.last - batch.first).toBeGreaterThanOrEqual(3);
  await expectBoard([["ana", 5]]);
});

test("the watermark stops at the first unconfirmed batch, and few batches are in flight", async () => {
  withLimits(LEDGER, { allInFlight: 0 });
  await makeMode("arena");
  const { held } = holdQueue();
  const players = idsInLedger(0, LEDGER.leastInFlight + 3);
  for (const player of players) {
    await submit("arena", player, 1);
    await advance(LEDGER.tickMs);
    await status();
  }
  const distinct = () => [...new Map(held.map((batch) => [batch.last, batch])).values()];
  await until(() => logged("resend").length > 0);
  const [first, second, third] = distinct();
  expect(distinct()).toHaveLength(LEDGER.leastInFlight);
  await deliver(first, third);
  await until(() => distinct().length > LEDGER.leastInFlight);
  expect(held.at(-1).watermark).toBe(second.first - 1);
});

test("a few full messages wait for the tick, and a bulk load does not", async () => {
  withLimits(LEDGER, { tickMs: HOUR, batchBytes: 500, allInFlight: 0 });
  await makeMode("arena");
  const { held } = holdQueue();
  const rows = idsInLedger(0, 100).map((player, i): Row => [player, i]);
  await submitAll("arena", rows.slice(0, 50));
  expect(held).toEqual([]);
  await submitAll("arena", rows.slice(50));
  await until(() => held.length > LEDGER.leastInFlight / 2, 0);
});

test("a watermark that a job has been told of outlasts a reset, so an erased id cannot be sent again", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 1);
  await until(async () => (await status()).pending === 0);
  const ledger = platform.ledger(calls.find(({ method }) => method === "submit").name);
  expect((await ledger.position()).watermark).toBe(1);
  holdQueue();
  await abortAll();
  expect((await ledger.position()).watermark).toBe(1);
});

test("a batch from an earlier epoch neither confirms nor changes anything in the next", async () => {
  await makeArena([["ana", 1]]);
  const [old] = calls.find(({ kind }) => kind === "queue").args;
  await resetAll();
  await makeMode("arena");
  const { held, release } = holdQueue();
  await submit("arena", "ana", 2);
  await until(() => held.length > 0);
  expect(held[0]).toMatchObject({ ledger: old.ledger, last: old.last });
  await deliver(old);
  expect(await status()).toMatchObject({ pending: 1 });
  expect(await platform.ledger(ledgerName(old.epoch, old.ledger)).status()).toBeNull();
  release();
  await settle();
  await expectBoard([["ana", 2]]);
});

test("a lost report is repaired although the shard has nothing new to apply", async () => {
  await makeArena([["ana", 1]]);
  const resume = fail(({ method }) => method === "report");
  await submit("arena", "bo", 2);
  await until(() => logged("apply_failed").length > 0);
  resume();
  await settle();
  expect(await get(BOARD)).toMatchObject({ total: 2 });
});

test("changes for a dead shard are parked, stop no other shard or board, and land in their newest state", async () => {
  const rows = ladder(40);
  await makeArena(rows, { max_shard_entries: 16 });
  await makeMode("other");
  const dead = await shardOf("p001");
  const revive = fail(({ name }) => name === dead);
  const [ana, bo] = idsInLedger(0, 2, "x");
  const rounds = LEDGER.leastInFlight + 2;
  for (let round = 1; round <= rounds; round++) {
    await submit("arena", ana, 1000 + round);
    await advance(LEDGER.tickMs);
  }
  for (const [mode, rank] of [
    ["other", 1],
    ["arena", 41],
  ]) {
    await submit(mode, bo, 1);
    await until(async () => (await get(`/v1/boards/${mode}/all-time`)).total === rank);
  }
  await until(async () => (await status()).parked > 0);
  await abortAll();
  expect((await status()).pending).toBeGreaterThan(0);
  revive();
  await settle();
  await expectBoard([...rows, [ana, 1000 + rounds], [bo, 1]]);
});

test("a key that resets have parked many times goes out once in a round of retries", async () => {
  withLimits(LEDGER, { batchBytes: 200 });
  const [ana] = idsInLedger(0, 1);
  await makeArena([[ana, 1]]);
  const revive = fail(({ kind }) => kind === "shard");
  await submit("arena", ana, 2);
  await until(() => countRows(0, "parked"));
  const { held } = holdQueue();
  await inLedger(0, ({ sql }) => {
    for (let copy = 0; copy < 5; copy++)
      sql.exec("INSERT INTO parked SELECT address, id + (SELECT max(id) FROM parked), since, count, keys FROM parked");
  });
  revive();
  await until(async () => (await countRows(0, "parked")) === 0 && held.length > 0);
  const sent = held.flatMap(({ changes }) => changes.flatMap(([, packed]) => unpackChanges(packed)));
  expect(sent.map(({ value }) => value !== null)).toEqual([false, true]);
});

test("a reset starts no retry of parked keys beside one that is under way", async () => {
  const [ana] = idsInLedger(0, 1);
  await makeArena([[ana, 1]]);
  const revive = fail(({ kind }) => kind === "shard");
  await submit("arena", ana, 2);
  await until(() => countRows(0, "parked"));
  const { held, release } = holdQueue();
  await inLedger(0, ({ sql }) => void sql.exec("CREATE TABLE copy AS SELECT * FROM parked"));
  await until(async () => (await countRows(0, "parked")) === 0 && held.length > 0);
  await inLedger(0, ({ sql }) => void sql.exec("INSERT INTO parked SELECT * FROM copy; DROP TABLE copy"));
  const retried = held.at(-1)!.last;
  await abortAll();
  held.length = 0;
  await status();
  await until(() => held.length > 1);
  expect(new Set(held.map(({ last }) => last))).toEqual(new Set([retried]));
  revive();
  release();
  await settle();
  await expectBoard([[ana, 2]]);
});

test("after a reset a ledger sends only a few batches of its backlog again, until receipts come", async () => {
  withLimits(LEDGER, { batchBytes: 200 });
  await makeArena([]);
  const { held, release } = holdQueue();
  const rows = idsInLedger(0, 200).map((id, i): Row => [id, i]);
  await submitAll("arena", rows);
  await until(() => held.length > 2 * LEDGER.leastInFlight);
  await abortAll();
  held.length = 0;
  await status();
  await until(() => held.length > 0);
  expect(new Set(held.map(({ first }) => first)).size).toBe(LEDGER.leastInFlight);
  release();
  await settle();
  await expectBoard(rows);
});

test("past its backlog a ledger answers 503 and stores nothing, until it has caught up", async () => {
  withLimits(LEDGER, { backlogBytes: 2000 });
  await makeMode("arena", { operator: "sum" });
  const { release } = holdQueue();
  const [late, ...players] = idsInLedger(0, 101);
  await submitAll(
    "arena",
    players.map((player, i) => [player, i]),
  );
  const score = scoreOf("arena", late, 500);
  for (const reply of [
    await api("POST", "/v1/scores", score),
    await api("POST", "/v1/scores/batch", { scores: [score] }),
  ])
    expect([reply.status, reply.body.code, reply.headers.get("retry-after")]).toEqual([503, "overloaded", "1"]);
  expect(await submit("arena", idsInLedger(1, 1)[0], -1)).toMatchObject({ accepted: true });
  release();
  await settle();
  expect(await ok("POST", "/v1/scores", score)).toMatchObject({ duplicate: false, standings: [{ score: 500 }] });
});

test("the largest scores, on the most boards, all in one ledger, stay within the deployed limits", async () => {
  const names = ["a", "b", "c", "d"].map((letter) => letter.repeat(64));
  const fields = (value) => Object.fromEntries(names.map((name) => [name, value]));
  await makeMode("arena", {
    windows: ["daily", "weekly", "monthly", "all-time"],
    segments: names,
    tiebreakers: names.map((name) => ({ name })),
  });
  const more = {
    name: "é".repeat(128),
    metadata: { m: "é".repeat(508) },
    segments: fields("v".repeat(64)),
    tiebreakers: fields(0),
  };
  const players = idsInLedger(0, 150, "😀".repeat(30));
  await submitAll(
    "arena",
    players.map((player, i) => [player, -i, more]),
  );
  await settle();
  const sent = calls.filter(({ kind }) => kind === "queue").flatMap(({ args }) => args[0].changes);
  expect(sent.reduce((bytes, [, packed]) => bytes + packed.length, 0)).toBeGreaterThan(2 * PLATFORM.rowBytes);
  expect((await listing("arena")).map(({ player_id }) => player_id)).toEqual(players);
});

test("an outage of the bucket delays no board, and the log catches up afterwards", async () => {
  await makeMode("arena");
  await until(async () => (await status()).unarchived === 0);
  const resume = fail(({ kind }) => kind === "bucket");
  await submit("arena", "ana", 5);
  await until(async () => logged("archive_failed").length > 0 && (await status()).pending === 0);
  await advance(CACHE.boardMs);
  await expectBoard([["ana", 5]]);
  expect(await status()).toMatchObject({ pending: 0, unarchived: 1 });
  resume();
  const before = (await platform.bucket.list()).objects.length;
  await until(async () => (await status()).unarchived === 0);
  expect((await platform.bucket.list()).objects).toHaveLength(before + 1);
});

test.for([0, 1, 2])(
  "a banned player in ledger %i makes their window's coordinator after an outage too",
  async (index) => {
    const [player] = idsInLedger(index, 1);
    await makeMode("arena", { windows: ["daily"] });
    await ban("arena", player);
    const mend = fail(({ kind }) => kind === "coordinator");
    await submit("arena", player, 10);
    await until(async () => (await status()).parked > 0);
    mend();
    await passDays(10);
    await submit("arena", "ana", 5);
    await passDays(3);
    await unban("arena", player);
    expect(await board("arena", TODAY)).toEqual([[player, 10]]);
  },
);

test("a parked key that has moved meanwhile goes out with its new key, so its player never leaves the board", async () => {
  await makeArena([["ana", 1]]);
  const { held } = holdQueue();
  noDirect();
  await submit("arena", "ana", 2);
  await until(async () => (await status()).pending > 0 && held.length > 0);
  const [first] = held;
  await advance(1);
  await submit("arena", "ana", 3);
  await until(async () => (await status()).pending > 0 && held.some(({ last }) => last > first.last));
  const mend = fail(({ method }) => method === "apply");
  await deliver(first);
  mend();
  // The second move is lost, and only the retry of the first arrives.
  const isRetry = ({ since, last }: Batch) => since === first.since && last > first.last;
  await until(() => held.some(isRetry));
  await deliver(held.find(isRetry));
  await advance(CACHE.boardMs);
  expect(await listing("arena")).toMatchObject([{ player_id: "ana", score: 3 }]);
});
