// What a game asks of each kind of object, a second. What one score or one read costs is measured. What is shared
// between them (messages, a consumer's calls, cache refills) is computed from the design's limits, because it
// does not grow in step with the rate. Players are taken to be spread evenly over ledgers and shards.
import { range, sum } from "../../shared/collections.ts";
import { BOARD, CACHE, DAY, LEDGER, LIVE, MODE, SECOND, SHARED_COMMIT, SPLIT } from "../../shared/limits.ts";
import { atLeast, binsHit, coalesced, coalescedOver } from "./chance.ts";
import { type Counts, total } from "./counts.ts";
import { deliveryOf } from "./delivery.ts";
import type { Game } from "./games.ts";

/** Past either, a ledger splits. */
export const LEDGER_BUDGET = { requests: 2 * SPLIT.halfCalls, bytes: SPLIT.bytes };
/** A shard splits when full, into parts that are half to three quarters full. */
const SHARD_FILL = 0.7;
/** The default history_days, and on average half a week until a score's last window ends. */
const REMEMBERED_DAYS = 33.5;
/** How long a cached value serves before a read loads the next. */
const BOARD_CYCLE_MS = CACHE.boardMs - CACHE.renewMs;
const SETTINGS_CYCLE_MS = CACHE.settingsMs - CACHE.renewMs;

export interface Fleet {
  ledgers: number;
  shardsPerBoard: number;
  hubs: number;
}

/** Over all objects of a kind. */
export interface Traffic {
  scores: number;
  reads: number;
  requests: number;
  messages: number;
  segments: number;
  /** Ledgers' outbox rows, shards' journal rows, and coordinators' maps. */
  stored: { commits: number; saves: number; reports: number };
  ledger: { submit: number; own: number; confirm: number; alarm: number };
  shard: { apply: number; rank: number; top: number; sample: number };
  coordinator: { report: number; view: number; alarm: number };
  registry: { settings: number };
  hub: { alarm: number };
}

/**
 * Loads a second behind a value that each data centre caches for `ms`. A cycle is the fresh time plus the wait
 * for the next read. That read loads, and so does each other isolate that misses before it can see the note.
 */
export function refills(reads: number, ms: number, game: Game, places = game.dataCentres): number {
  if (reads === 0) return 0;
  const local = reads / places;
  const loaders = binsHit(1 + (local * game.raceMs) / SECOND, game.isolatesPerDataCentre);
  return Math.min(reads, (places * loaders) / (ms / SECOND + 1 / local));
}

/** One ledger's. When it is busy, a call that is short of scores shares a commit with those that come while it waits. */
export function commitsOf(calls: number, scores: number): number {
  if (calls === 0) return 0;
  const busy = atLeast(SHARED_COMMIT.busyCalls, (calls * SHARED_COMMIT.busyMs) / SECOND);
  const wanted = Math.ceil(SHARED_COMMIT.scores * (calls / scores)) - 1;
  const joined = sum(range(wanted), (others) => atLeast(others + 1, (calls * SHARED_COMMIT.ms) / SECOND));
  return calls * (1 - busy + busy / (1 + joined));
}

export function ledgerBytes(game: Game): number {
  return (
    ((game.peakScores * game.averageShare * REMEMBERED_DAYS * DAY) / SECOND + game.players * game.boards) *
    game.bytesPerScore
  );
}

/** At `share` of the peak. */
export function trafficOf(game: Game, fleet: Fleet, counts: Counts, share: number): Traffic {
  const { ledgers, shardsPerBoard } = fleet;
  const { boards } = game;
  const [scores, reads] = [game.peakScores * share, game.peakReads * share];
  const [tops, ranks] = [reads * game.topShare, reads * (1 - game.topShare)];
  const posts = scores / game.scoresPerRequest;
  const submit = posts * binsHit(game.scoresPerRequest, ledgers);
  const segments = coalescedOver(ledgers, submit, LEDGER.logFileMs);

  const bytes = (scores * total(counts.batched, "queue.bytes") * boards) / counts.boards;
  const flow = { scores, submits: submit, bytes, ledgers, shards: shardsPerBoard, consumerBatch: game.consumerBatch };
  const { messages, invocations, storedReports, applies, saves } = deliveryOf(flow);
  const shardsHit = invocations === 0 ? 0 : applies / invocations;
  const samplings = coalesced(invocations, BOARD.sampleDelayMs);
  // A quiet board samples every shard that changed, and a busy one only those that have drifted.
  const drifted = (2 * scores) / (game.players * BOARD.histogramDrift);
  const samples = Math.min(
    samplings * shardsHit,
    drifted + invocations * shardsHit * Math.exp((-invocations * BOARD.sampleDelayMs) / SECOND),
  );

  const hubs = Math.ceil(fleet.hubs * share);
  const polls = (hubs * SECOND) / LIVE.busyPollMs;
  const liveRefills = refills(polls, LIVE.cacheMs, game, Math.min(hubs, game.dataCentres));
  const topRefills = refills(tops, BOARD_CYCLE_MS, game);
  const isolates = game.dataCentres * game.isolatesPerDataCentre;
  return {
    scores,
    reads,
    requests: posts + reads,
    messages,
    segments,
    stored: {
      commits: ledgers * commitsOf(submit / ledgers, scores / ledgers),
      saves: boards * saves,
      reports: boards * storedReports,
    },
    ledger: {
      submit,
      own: ranks * total(counts.rank, "calls.ledger"),
      confirm: messages,
      alarm: coalescedOver(ledgers, submit, LEDGER.resendMs) + segments,
    },
    shard: {
      apply: boards * applies,
      rank: ranks * total(counts.rank, "calls.shard"),
      top: topRefills + liveRefills,
      sample: boards * samples,
    },
    coordinator: {
      report: boards * invocations,
      view: refills(ranks + topRefills, BOARD_CYCLE_MS, game) + liveRefills,
      alarm: boards * samplings,
    },
    // One mode and one key, and the deployment's record, which only isolates cache.
    registry: {
      settings:
        refills(posts + reads, SETTINGS_CYCLE_MS, game) +
        refills(posts, SETTINGS_CYCLE_MS, game) +
        coalescedOver(isolates, posts + reads, CACHE.deploymentMs),
    },
    hub: { alarm: polls },
  };
}

export function callsOf(calls: Record<string, number>): number {
  return Object.values(calls).reduce((sum, rate) => sum + rate, 0);
}

export function fleetFor(game: Game, counts: Counts): Fleet {
  const shards = Math.ceil(game.players / (MODE.defaultShardEntries * SHARD_FILL));
  const fleet = {
    ledgers: game.ledgers ?? 1,
    shardsPerBoard: Math.min(BOARD.shards, shards),
    hubs: Math.ceil(game.viewers / LIVE.hubViewers),
  };
  const tooFew = (): boolean =>
    callsOf(trafficOf(game, fleet, counts, 1).ledger) > fleet.ledgers * LEDGER_BUDGET.requests ||
    ledgerBytes(game) > fleet.ledgers * LEDGER_BUDGET.bytes;
  while (game.ledgers === undefined && fleet.ledgers < LEDGER.partitions && tooFew()) fleet.ledgers *= 2;
  return fleet;
}
