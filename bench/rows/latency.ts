// top_p99_ms and rank_p99_ms: 500 of each read a second beside 500 single scores a second, in an open loop.
// fresh_p99_ms: some of those scores carry ?wait=true, which answers once the boards show them. Each is timed from
// its scheduled start to its ranked reply, so the figure is an upper bound: it also holds the commit before the
// score is accepted and the look-up of its ranks afterwards.
import { range } from "../../shared/collections.ts";
import { SECOND } from "../../shared/limits.ts";
import { SCORE_PATH, type Target } from "../load/http.ts";
import { runOpenLoop, type Scheduled } from "../load/open-loop.ts";
import type { Results } from "../report.ts";
import { note, quantile } from "../support.ts";
import { catchUp, type Context, profiled } from "./context.ts";

export const PACED_RATE = 500;
/** Left out of the figures, while objects wake and V8 compiles the paths. */
const WARM_UP_CALLS = 3 * PACED_RATE;
/** Waiting costs the server further calls, so few scores do. */
const WAIT_EVERY = 20;

type Timings = Record<"top" | "rank" | "fresh", number[]>;

export async function mixedLoad(
  { workload }: Pick<Context, "workload">,
  target: Target,
  [from, to]: [number, number],
  probe: boolean,
): Promise<Timings> {
  const waits = (i: number): boolean => probe && i % WAIT_EVERY === 0 && workload.improves(from + i);
  const calls = range(to - from);
  // The three kinds take turns, evenly spaced.
  const due = (i: number, kind: number): number => ((i + kind / 3) * SECOND) / PACED_RATE;
  const score = (i: number, path: string, wanted: string): Scheduled => ({
    due: due(i, 2),
    path,
    wanted,
    body: JSON.stringify(workload.score(from + i)),
  });
  const streams = [
    calls.map((i) => ({ due: due(i, 0), path: workload.topPath, wanted: '"rank"' })),
    calls.map((i) => ({ due: due(i, 1), path: workload.rankPath(workload.rankedPlayer(from)), wanted: '"rank"' })),
    calls.filter(waits).map((i) => score(i, `${SCORE_PATH}?wait=true`, '"rank"')),
    calls.filter((i) => !waits(i)).map((i) => score(i, SCORE_PATH, '"accepted":true')),
  ];
  const timings = await runOpenLoop(target, streams);
  const failed = timings.flat().filter((ms) => ms === Infinity).length;
  if (failed > 0) note(`${failed} paced requests failed, and count as endless`);
  const warm = (kind: number): number[] =>
    timings[kind]!.filter((_, i) => streams[kind]![i]!.due >= due(WARM_UP_CALLS, 0));
  return { top: warm(0), rank: warm(1), fresh: warm(2) };
}

export async function measureLatency(context: Context): Promise<Results> {
  const { progress, seconds, rostrum, redis, floor } = context;
  const scores = progress.take(WARM_UP_CALLS + 2 * seconds * PACED_RATE);
  await rostrum.cacheFiles();
  const ours = await profiled(context, "latency", () => mixedLoad(context, rostrum, scores, true));
  await rostrum.idle();
  const theirs = redis && (await mixedLoad(context, redis, scores, false));
  await catchUp(context);
  const bare = floor && (await mixedLoad(context, { ...floor, key: rostrum.key }, scores, false));
  const results: Results = {};
  for (const [name, share] of Object.entries({ p99: 0.99, p50: 0.5 })) {
    for (const read of ["top", "rank"] as const)
      results[`${read}_${name}_ms`] = {
        rostrum: quantile(ours[read], share),
        redis: theirs && quantile(theirs[read], share),
        floor: bare && quantile(bare[read], share),
      };
    results[`fresh_${name}_ms`] = { rostrum: quantile(ours.fresh, share) };
  }
  return results;
}
