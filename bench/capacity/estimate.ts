import { sum } from "../../shared/collections.ts";
import { MODE, SHARD } from "../../shared/limits.ts";
import { coalesced } from "./chance.ts";
import { type Counts, total } from "./counts.ts";
import type { Game } from "./games.ts";
import { callsOf, type Fleet, fleetFor, ledgerBytes, type Traffic, trafficOf } from "./traffic.ts";

/** Cloudflare's soft limit for one object, a second, and its storage. */
export const OBJECT_LIMIT = { requests: 1000, bytes: 10e9 };
export const MONTH_SECONDS = 30 * 86_400;
const MILLION = 1e6;
const GIGABYTE = 1e9;
/** An object stays in memory this long after a call. Billing it for all of that time is an upper bound. */
const AWAKE_MS = 10_000;

/** A commit overwrites one row of the ring. */
const ROWS_PER_COMMIT = 1;
/** A checkpoint writes every page of the shard, and each of its steps saves. */
const ROWS_PER_CHECKPOINT = (MODE.defaultShardEntries / SHARD.pageEntries) * (1 + 2 / SHARD.checkpointPages);
/** A journal row is inserted and deleted too, and brings the next checkpoint nearer. */
const ROWS_PER_SAVE = 2 + ROWS_PER_CHECKPOINT / (SHARD.journalRows * SHARD.checkpointFrom);

/** Dollars on the Paid plan, as Cloudflare's documentation gave them in December 2026. */
const PRICE = {
  rowWritten: 1 / MILLION,
  rowRead: 0.001 / MILLION,
  objectRequest: 0.15 / MILLION,
  objectMonth: 4.15,
  workerRequest: 0.3 / MILLION,
  workerCpuMs: 0.02 / MILLION,
  message: 1.2 / MILLION,
  r2Put: 4.5 / MILLION,
  r2Get: 0.36 / MILLION,
  objectGigabyte: 0.2,
  r2Gigabyte: 0.015,
};

export interface Load {
  kind: string;
  objects: number;
  /** Requests a second at the peak, by cause, on the busiest of them. */
  busiest: Record<string, number>;
  requests: number;
  overloaded: boolean;
}

export interface Charge {
  item: string;
  quantity: number;
  dollars: number;
}

export interface Estimate {
  loads: Load[];
  ledgerGigabytes: number;
  peakMessages: number;
  bill: Charge[];
  dollars: number;
}

function shareOf<Calls extends Record<string, number>>(calls: Calls, objects: number): Record<string, number> {
  return Object.fromEntries(Object.entries(calls).map(([cause, rate]) => [cause, objects === 0 ? 0 : rate / objects]));
}

/** Every read is taken to be of one board, and every top read of one page. */
function loadsOf({ boards }: Game, { ledgers, shardsPerBoard, hubs }: Fleet, peak: Traffic): Load[] {
  const shards = boards * shardsPerBoard;
  const { top, rank, ...shardWrites } = peak.shard;
  const { view, ...coordinatorWrites } = peak.coordinator;
  const kinds: [string, number, Record<string, number>][] = [
    ["ledger", ledgers, shareOf(peak.ledger, ledgers)],
    ["shard", shards, { ...shareOf(shardWrites, shards), rank: rank / shardsPerBoard, top }],
    ["coordinator", boards, { ...shareOf(coordinatorWrites, boards), view }],
    ["registry", 1, peak.registry],
    ["hub", hubs, shareOf(peak.hub, hubs)],
  ];
  return kinds.map(([kind, objects, busiest]) => {
    const requests = callsOf(busiest);
    return { kind, objects, busiest, requests, overloaded: requests > OBJECT_LIMIT.requests };
  });
}

/** A score is priced as a regular player's, who has more of them than fit in one row. */
function rowsWritten({ scores, stored, shard, coordinator, hub }: Traffic, counts: Counts): number {
  const { batched, veteran, veteranExpiry } = counts;
  const checkpoints = total(batched, "rows_written.shard");
  const perScore = total(veteran, "rows_written.ledger") + total(veteranExpiry, "rows_written") + checkpoints;
  return (
    scores * perScore +
    stored.commits * ROWS_PER_COMMIT +
    (stored.saves + shard.sample) * ROWS_PER_SAVE +
    stored.reports +
    // A sample is stored, and an alarm is set.
    shard.sample +
    coordinator.alarm +
    hub.alarm
  );
}

function billOf(game: Game, fleet: Fleet, counts: Counts): Charge[] {
  const average = trafficOf(game, fleet, counts, game.averageShare);
  const { scores, reads, requests, messages, segments } = average;
  const groups: [objects: number, calls: number][] = [
    [fleet.ledgers, callsOf(average.ledger)],
    [game.boards * fleet.shardsPerBoard, callsOf(average.shard)],
    [game.boards, callsOf(average.coordinator)],
    [1, callsOf(average.registry)],
    [Math.ceil(fleet.hubs * game.averageShare), callsOf(average.hub)],
  ];
  const awake = sum(groups, ([objects, calls]) =>
    objects === 0 ? 0 : (objects * coalesced(calls / objects, AWAKE_MS) * AWAKE_MS) / 1000,
  );
  const rowsRead =
    scores * (total(counts.veteran, "rows_read") + total(counts.veteranExpiry, "rows_read")) +
    reads * (1 - game.topShare) * total(counts.rank, "rows_read");
  const monthly = (item: string, rate: number, price: number): [string, number, number] => [
    item,
    rate * MONTH_SECONDS,
    price,
  ];
  const items: [string, number, number][] = [
    monthly("rows written", rowsWritten(average, counts), PRICE.rowWritten),
    monthly("rows read", rowsRead, PRICE.rowRead),
    monthly(
      "object requests",
      sum(groups, ([, calls]) => calls),
      PRICE.objectRequest,
    ),
    ["objects awake, at most", awake, PRICE.objectMonth],
    monthly("Worker requests", requests, PRICE.workerRequest),
    monthly("Worker CPU, ms", requests * game.workerCpuMs, PRICE.workerCpuMs),
    monthly("Queue messages", messages, PRICE.message),
    // Compaction reads each segment once.
    monthly("R2 log segments", segments, PRICE.r2Put + PRICE.r2Get),
    ["object storage, GB", ledgerBytes(game) / GIGABYTE, PRICE.objectGigabyte],
    ["R2 storage added, GB", (scores * MONTH_SECONDS * game.bytesPerScore) / GIGABYTE, PRICE.r2Gigabyte],
  ];
  return items.map(([item, quantity, price]) => ({ item, quantity, dollars: quantity * price }));
}

export function estimate(game: Game, counts: Counts): Estimate {
  const fleet = fleetFor(game, counts);
  const peak = trafficOf(game, fleet, counts, 1);
  const bill = billOf(game, fleet, counts);
  return {
    loads: loadsOf(game, fleet, peak),
    ledgerGigabytes: ledgerBytes(game) / fleet.ledgers / GIGABYTE,
    peakMessages: peak.messages,
    bill,
    dollars: sum(bill, ({ dollars }) => dollars),
  };
}
