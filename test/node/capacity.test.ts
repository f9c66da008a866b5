import { describe, expect, test } from "vitest";
import { atLeast, binsHit, coalesced } from "../../bench/capacity/chance.ts";
import { type Counts, loadCounts, total } from "../../bench/capacity/counts.ts";
import { estimate, MONTH_SECONDS } from "../../bench/capacity/estimate.ts";
import { ASSUMED, fromDailyPlayers, type Game, GAMES, gamesAt } from "../../bench/capacity/games.ts";
import { commitsOf, fleetFor, refills, trafficOf } from "../../bench/capacity/traffic.ts";
import { LEDGER, PLATFORM } from "../../shared/limits.ts";

/** Round figures, so that the expected values can be worked out by hand. */
const counts: Counts = {
  players: 1000,
  boards: 3,
  shards: 1,
  batched: { "rows_written.ledger": 1, "queue.bytes": 200 },
  single: {},
  first: {},
  expiry: {},
  veteran: { "rows_written.ledger": 2 },
  veteranExpiry: { "rows_written.ledger": 2 },
  top: {},
  rank: { "calls.ledger.own": 1, "calls.shard.slice": 1 },
};
const game: Game = { ...ASSUMED, players: 1000, peakScores: 0, peakReads: 0, averageShare: 1 };

const charge = (of: Game, item: string) => estimate(of, counts).bill.find((line) => line.item === item)!;
const load = (of: Game, kind: string) => estimate(of, counts).loads.find((line) => line.kind === kind)!;

/** As many as the benchmark's load had split into. Each batch of 500 calls them all. */
const countedLedgers = () => Math.round(500 * total(loadCounts().batched, "calls.ledger.submit"));

describe("the capacity model", () => {
  test("sums a counter with those beneath it, and no others", () => {
    expect(total({ "calls.shard.apply": 1, "calls.shard.slice": 2, "calls.shards": 4 }, "calls.shard")).toBe(3);
  });

  test("counts one call for each object that a batch reaches", () => {
    expect(binsHit(1, 16)).toBe(1);
    expect(binsHit(2, 2)).toBe(1.5);
    expect(binsHit(500, 16)).toBeCloseTo(16);
  });

  test("coalesces only what comes faster than its interval", () => {
    expect(coalesced(0.01, 100)).toBeCloseTo(0.01, 4);
    expect(coalesced(10_000, 100)).toBeCloseTo(10);
  });

  test("gives the chance of so many random events", () => {
    expect(atLeast(0, 5)).toBe(1);
    expect(atLeast(2, 1)).toBeCloseTo(1 - 2 / Math.E);
  });

  test("shares commits only between lone scores on a busy ledger", () => {
    expect(commitsOf(0.5, 0.5)).toBeCloseTo(0.5);
    expect(commitsOf(409.6, 409.6)).toBeCloseTo(409.6 / 3);
    expect(commitsOf(300, 9000)).toBe(300);
  });

  test("refills a busy cache once a period in each data centre, or in each isolate if refills overlap", () => {
    const world = { ...game, dataCentres: 10, isolatesPerDataCentre: 5 };
    expect(refills(1e7, 1000, { ...world, raceMs: 0 })).toBeCloseTo(10);
    expect(refills(1e7, 4000, { ...world, raceMs: 100 })).toBeCloseTo(12.5);
    expect(refills(0.01, 1000, world)).toBeCloseTo(0.01, 4);
  });

  test("turns daily players into peak rates", () => {
    expect(fromDailyPlayers(86_400, 0.5)).toEqual({ players: 86_400, peakScores: 20, peakReads: 40 });
  });

  test("keeps the small game's requests a day, however sharp its peak", () => {
    for (const share of [0.1, 1])
      expect(charge(gamesAt(share).small, "Worker requests").quantity).toBeCloseTo(10_000 * 30 * 30);
  });

  test("splits ledgers until each is within its budget, and flags a fixed number that is too few", () => {
    const ranks = { ...game, peakReads: 20_000, topShare: 0 };
    expect(load(ranks, "ledger")).toMatchObject({ objects: 128, requests: 156.25, overloaded: false });
    expect(load({ ...ranks, ledgers: 16 }, "ledger")).toMatchObject({ requests: 1250, overloaded: true });
  });

  test("keeps the most ledgers within half of the Queue's rate", () => {
    const busy = { ...GAMES.huge, ledgers: LEDGER.partitions };
    expect(estimate(busy, counts).peakMessages).toBeLessThanOrEqual(PLATFORM.queueMessagesPerSecond / 2);
  });

  test("bills a month of requests and rows at the average rate", () => {
    const playing = { ...game, peakScores: 200, peakReads: 100, averageShare: 0.5, ledgers: 16 };
    expect(charge(playing, "Worker requests").dollars).toBeCloseTo(116.64);
    const { stored, shard, coordinator } = trafficOf(playing, fleetFor(playing, counts), counts, 0.5);
    // At 6.25 calls a second a ledger is busy 29% of the time, and a lone score then meets 0.31 others.
    expect(stored.commits).toBeCloseTo(100 * (0.71 + 0.29 / 1.31), 0);
    // Each score: 2 rows, and 2 at expiry. Each commit: 1. Each save: 2, and its share of a checkpoint.
    const save = 2 + (256 + (2 * 256) / 24) / (512 * 0.9);
    const rows =
      100 * 4 + stored.commits + save * stored.saves + (save + 1) * shard.sample + stored.reports + coordinator.alarm;
    expect(charge(playing, "rows written").dollars).toBeCloseTo((rows * MONTH_SECONDS) / 1e6);
  });

  test("comes near the messages and shard calls that were counted for single scores", () => {
    const stored = loadCounts();
    const consumerBatch = total(stored.single, "queue.messages") / total(stored.single, "queue.invocations");
    const measured = { ...game, players: stored.players, peakScores: 500, ledgers: countedLedgers(), consumerBatch };
    const fleet = { ...fleetFor(measured, stored), shardsPerBoard: stored.shards };
    const { messages, shard } = trafficOf(measured, fleet, stored, 1);
    for (const [computed, counter] of [
      [messages, "queue.messages"],
      [shard.apply, "calls.shard.apply"],
    ]) {
      const ratio = computed / 500 / total(stored.single, counter);
      expect(ratio, counter).toBeGreaterThan(0.67);
      expect(ratio, counter).toBeLessThan(1.5);
    }
  });

  test("comes near the ledgers' rows that were counted for single scores", () => {
    const { single, batched } = loadCounts();
    const outboxRows = total(single, "rows_written.ledger") - total(batched, "rows_written.ledger");
    const rate = 500 / countedLedgers();
    expect(Math.abs(commitsOf(rate, rate) / rate / outboxRows - 1)).toBeLessThan(0.25);
  });

  test("has a busy board's shards save far less often than they are called", () => {
    const { stored, shard } = trafficOf(GAMES.huge, fleetFor(GAMES.huge, counts), counts, 1);
    expect(stored.saves).toBeLessThan(shard.apply / 10);
  });

  test("bills an idle game for storage alone", () => {
    const billed = estimate(game, counts).bill.filter(({ dollars }) => dollars !== 0);
    expect(billed.map(({ item }) => item)).toEqual(["object storage, GB"]);
  });

  test("finds every counter that it needs in the stored measurements", () => {
    const stored = loadCounts();
    for (const { dollars } of estimate(GAMES.large, stored).bill) expect(dollars).toBeGreaterThan(0);
    expect(total(stored.rank, "calls.ledger")).toBeGreaterThan(0);
    expect(total(stored.batched, "queue.bytes")).toBeGreaterThan(0);
  });
});
