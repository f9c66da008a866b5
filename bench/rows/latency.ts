// top_p99_ms and rank_p99_ms: 500 of each read a second beside 500 single scores a second, in an open loop.
// fresh_p99_ms: some of those scores carry ?wait=true, which answers once the boards show them. Each is timed from
// its scheduled start to its ranked reply, so the figure is an upper bound: it also holds the commit before the
// score is accepted and the look-up of its ranks afterwards.
// The rows that end in _batched are the same, except that the scores which do not wait are posted 50 at a time.
import { range, runsOf } from "../../shared/collections.ts";
import { SECOND } from "../../shared/limits.ts";
import { BATCH_PATH, SCORE_PATH, type Target } from "../load/http.ts";
import { runOpenLoop, type Scheduled } from "../load/open-loop.ts";
import type { Results } from "../report.ts";
import { note, quantile } from "../support.ts";
import type { Workload } from "../workload.ts";
import { catchUp, type Context, profiled } from "./context.ts";

export const PACED_RATE = 500;
/** Left out of the figures, while shards wake and load their pages, and V8 compiles the paths. */
const WARM_UP_CALLS = 6 * PACED_RATE;
/** Waiting costs the server further calls, so few scores do. */
const WAIT_EVERY = 20;
const SCORES_PER_POST = { "": 1, _batched: 50 };

type Timings = Record<"top" | "rank" | "fresh", number[]>;

interface Mix {
  scores: [from: number, to: number];
  perPost: number;
  /** Whether some scores wait. Only Rostrum can. */
  probe: boolean;
}

/** The three kinds of request take turns, evenly spaced. */
function due(call: number, kind: number): number {
  return ((call + kind / 3) * SECOND) / PACED_RATE;
}

function streamsOf(workload: Workload, { scores: [from, to], perPost, probe }: Mix): Scheduled[][] {
  const calls = range(to - from);
  const waits = (i: number): boolean => probe && i % WAIT_EVERY === 0 && workload.improves(from + i);
  const post = (members: number[], query: string, wanted: string): Scheduled => {
    const scores = members.map((i) => workload.score(from + i));
    const [path, body] = scores.length === 1 ? [SCORE_PATH, scores[0]] : [BATCH_PATH, { scores }];
    return { due: due(members.at(-1)!, 2), path: path + query, body: JSON.stringify(body), wanted };
  };
  const posts = runsOf(
    calls.filter((i) => !waits(i)),
    perPost,
    () => 1,
  );
  return [
    calls.map((i) => ({ due: due(i, 0), path: workload.topPath, wanted: '"rank"' })),
    calls.map((i) => ({ due: due(i, 1), path: workload.rankPath(workload.rankedPlayer(from)), wanted: '"rank"' })),
    calls.filter(waits).map((i) => post([i], "?wait=true", '"rank"')),
    posts.map((members) => post(members, "", '"accepted":true')),
  ];
}

async function mixedLoad(workload: Workload, target: Target, mix: Mix): Promise<Timings> {
  const streams = streamsOf(workload, mix);
  const timings = await runOpenLoop(target, streams);
  const failed = timings.flat().filter((ms) => ms === Infinity).length;
  if (failed > 0) note(`${failed} paced requests failed, and count as endless`);
  const warm = (kind: number): number[] =>
    timings[kind]!.filter((_, i) => streams[kind]![i]!.due >= due(WARM_UP_CALLS, 0));
  return { top: warm(0), rank: warm(1), fresh: warm(2) };
}

export async function measureLatency(context: Context): Promise<Results> {
  const { workload, progress, seconds, rostrum, redis, floor } = context;
  const results: Results = {};
  for (const [suffix, perPost] of Object.entries(SCORES_PER_POST)) {
    const mix = { scores: progress.take(WARM_UP_CALLS + 2 * seconds * PACED_RATE), perPost, probe: false };
    await rostrum.cacheFiles();
    const ours = await profiled(context, `latency${suffix}`, () =>
      mixedLoad(workload, rostrum, { ...mix, probe: true }),
    );
    await rostrum.idle();
    const theirs = redis && (await mixedLoad(workload, redis, mix));
    await catchUp(context);
    // The floor commits one row for a batch, which is no measure of storing its scores.
    const bare = floor && perPost === 1 ? await mixedLoad(workload, { ...floor, key: rostrum.key }, mix) : undefined;
    for (const [name, share] of Object.entries({ p99: 0.99, p50: 0.5 })) {
      for (const read of ["top", "rank"] as const)
        results[`${read}_${name}_ms${suffix}`] = {
          rostrum: quantile(ours[read], share),
          redis: theirs && quantile(theirs[read], share),
          floor: bare && quantile(bare[read], share),
        };
      results[`fresh_${name}_ms${suffix}`] = { rostrum: quantile(ours.fresh, share) };
    }
  }
  return results;
}
