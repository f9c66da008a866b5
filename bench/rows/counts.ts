// What a score and a read cost, counted by workers/metered.ts from an idle server until it is idle again.
// Writes and reads are counted on the loaded boards. Expiry is counted on a small server of its own, whose clock
// moves past history_days: there each player has one score to forget, so no two share a row, and the closing of
// their windows and the compaction of their log are counted too. A third server does the same for veterans.
// Rows that the ledgers write behind are counted too. Only the veterans come in sessions, which share them.
// rows_per_score is a returning player's write plus that expiry.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, LEDGER, SECOND } from "../../shared/limits.ts";
import { type Counts, type Tally, total } from "../capacity/counts.ts";
import { getJson, SCORE_PATH, send, storeScores } from "../load/http.ts";
import { paced } from "../load/paced.ts";
import type { Results } from "../report.ts";
import { failure, scratch, until } from "../support.ts";
import { RostrumSystem } from "../systems/rostrum.ts";
import { BATCH_SCORES, MODE, type Plan, playerId, Workload } from "../workload.ts";
import type { Context } from "./context.ts";
import { PACED_RATE } from "./latency.ts";

const BATCHED_SCORES = 40_000;
const PACED_SECONDS = 4;
const EXPIRING_SCORES = 4000;
/** The default history_days, after the end of a week, and a sweep. */
const EXPIRY_MS = (30 + 7) * DAY + LEDGER.sweepGraceMs + LEDGER.sweepMs;
const SESSION_SCORES = 4;
/** Enough for several blocks, since a full record moves all of its scores to one at once. */
const VETERAN_SCORES = 48;
/** The benchmark's own polling. The few rows that it reads stay in the counts. */
const POLLING = /^calls\.(ledger\.(status|scores)|jobs\.unfinished|registry\.(unsaved|deployment))$/;

async function tallyOf(rostrum: RostrumSystem, units: number, work: () => Promise<unknown>): Promise<Tally> {
  await rostrum.idle();
  const before = await getJson<Tally>(rostrum, "/meter/flush");
  await work();
  await rostrum.idle();
  const after = await getJson<Tally>(rostrum, "/meter/flush");
  const counted = Object.keys(after).filter((name) => !POLLING.test(name) && after[name] !== (before[name] ?? 0));
  const perUnit = (name: string): number => Number(((after[name]! - (before[name] ?? 0)) / units).toPrecision(4));
  return Object.fromEntries(counted.sort().map((name) => [name, perUnit(name)]));
}

async function allPaced(
  calls: number,
  status: number,
  call: (i: number) => Promise<{ status: number }>,
): Promise<void> {
  const timings = await paced(PACED_RATE, calls, async (i) => (await call(i)).status === status);
  if (timings.includes(Infinity)) throw failure("A request failed while its cost was being counted.");
}

async function countLoaded(context: Context): Promise<Pick<Counts, "batched" | "single" | "top" | "rank">> {
  const { workload, progress, rostrum } = context;
  const calls = PACED_RATE * Math.min(PACED_SECONDS, context.seconds);
  const scores = Math.min(BATCHED_SCORES, workload.plan.players);
  const batched = await tallyOf(rostrum, scores, () => storeScores(rostrum, workload, ...progress.take(scores)));
  const postSingly = (): Promise<void> => {
    const [from] = progress.take(calls);
    return allPaced(calls, 202, (i) => send(rostrum, SCORE_PATH, JSON.stringify(workload.score(from + i))));
  };
  // The batches leave some journals nearly full, and the first trickle has those shards checkpoint.
  await postSingly();
  await rostrum.idle();
  const single = await tallyOf(rostrum, calls, postSingly);
  const { sent } = progress.saved;
  progress.update({ rostrum: sent });
  const reads = (path: () => string): Promise<Tally> =>
    tallyOf(rostrum, calls, () => allPaced(calls, 200, () => send(rostrum, path())));
  const top = await reads(() => workload.topPath);
  return { batched, single, top, rank: await reads(() => workload.rankPath(workload.rankedPlayer(sent))) };
}

async function expire(rostrum: RostrumSystem, players: number): Promise<void> {
  await getJson(rostrum, `/meter/clock?ms=${EXPIRY_MS}`);
  for (let player = 0; player < players; player += Math.ceil(players / 50)) {
    const forgotten = async (): Promise<boolean> =>
      (await rostrum.client.admin.scores(MODE, playerId(player)).next()).done!;
    await until("scores to expire", forgotten, 120 * SECOND);
  }
  // The jobs that close windows start from an alarm, and only then show in the status.
  await sleep(SECOND);
}

/** Per score: the cost of `counted` rounds of scores after `earlier` rounds, and of forgetting them all. */
async function countLife(plan: Plan, earlier: number, counted: number): Promise<[write: Tally, expiry: Tally]> {
  const players = Math.min(plan.players, Math.max(2 * BATCH_SCORES, Math.floor(EXPIRING_SCORES / counted)));
  const workload = new Workload({ ...plan, players, scenario: "skewed" });
  const [from, to] = [earlier * players, (earlier + counted) * players];
  await using rostrum = await RostrumSystem.start(scratch(), workload, "metered");
  await storeScores(rostrum, workload, 0, from);
  await rostrum.idle();
  const write = await tallyOf(rostrum, to - from, async () => {
    for (let at = from; at < to; at += SESSION_SCORES * players) {
      await storeScores(rostrum, workload, at, Math.min(to, at + SESSION_SCORES * players));
      await rostrum.idle();
      await getJson(rostrum, "/meter/flush");
    }
  });
  return [write, await tallyOf(rostrum, to, () => expire(rostrum, players))];
}

export async function measureCounts(context: Context): Promise<{ counts: Counts; results: Results }> {
  const { plan } = context.workload;
  const loaded = await countLoaded(context);
  // Nothing here is timed, and both spend most of their time waiting.
  const [[first, expiry], [veteran, veteranExpiry]] = await Promise.all([
    countLife(plan, 0, 1),
    countLife(plan, SESSION_SCORES, VETERAN_SCORES),
  ]);
  const { players, boards } = plan;
  const { shards } = await context.rostrum.client.board(MODE, context.workload.window).summary();
  const rows = (...tallies: Tally[]): Results[string] => ({
    rostrum: tallies.reduce((sum, tally) => sum + total(tally, "rows_written"), 0),
  });
  return {
    counts: { players, boards, shards: shards!.length, ...loaded, first, expiry, veteran, veteranExpiry },
    results: {
      rows_per_score: rows(loaded.batched, expiry),
      rows_per_single_score: rows(loaded.single, expiry),
      rows_per_first_score: rows(first, expiry),
      rows_per_veteran_score: rows(veteran, veteranExpiry),
    },
  };
}
