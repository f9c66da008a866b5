// top_p99_ms and rank_p99_ms: 500 of each read a second beside 500 single scores a second, in an open loop.
// fresh_p99_ms: some of those scores carry ?wait=true, which answers once the boards show them. Each is timed from
// its scheduled start to its ranked reply, so the figure is an upper bound: it also holds the commit before the
// score is accepted and the look-up of its ranks afterwards.
import { SCORE_PATH, send, type Target } from "../load/http.ts";
import { paced } from "../load/paced.ts";
import type { Results } from "../report.ts";
import { note, quantile } from "../support.ts";
import { catchUp, type Context, profiled } from "./context.ts";

export const PACED_RATE = 500;
/** Left out of the figures, while connections open and objects wake. */
const WARM_UP_CALLS = PACED_RATE;
/** Waiting costs the server further calls, so few scores do. */
const WAIT_EVERY = 20;

type Timings = Record<"top" | "rank" | "fresh", number[]>;

async function mixedLoad(
  { workload }: Context,
  target: Target,
  [from, to]: [number, number],
  probe: boolean,
): Promise<Timings> {
  const waits = (i: number): boolean => probe && i % WAIT_EVERY === 0 && workload.improves(from + i);
  const read = async (path: string): Promise<boolean> => {
    const { status, body } = await send(target, path);
    return status === 200 && !body.includes('"approximate"');
  };
  const [top, rank, scores] = await Promise.all([
    paced(PACED_RATE, to - from, () => read(workload.topPath)),
    paced(PACED_RATE, to - from, () => read(workload.rankPath(workload.rankedPlayer(from)))),
    paced(PACED_RATE, to - from, async (i) => {
      const path = waits(i) ? `${SCORE_PATH}?wait=true` : SCORE_PATH;
      const { status, body } = await send(target, path, JSON.stringify(workload.score(from + i)));
      return status === 202 && (!waits(i) || body.includes('"rank"'));
    }),
  ]);
  const failed = [top, rank, scores].flat().filter((ms) => ms === Infinity).length;
  if (failed > 0) note(`${failed} paced requests failed, and count as endless`);
  return {
    top: top.slice(WARM_UP_CALLS),
    rank: rank.slice(WARM_UP_CALLS),
    fresh: scores.filter((_, i) => i >= WARM_UP_CALLS && waits(i)),
  };
}

export async function measureLatency(context: Context): Promise<Results> {
  const { progress, seconds, rostrum, redis, floor } = context;
  const range = progress.take(WARM_UP_CALLS + seconds * PACED_RATE);
  const ours = await profiled(context, "latency", () => mixedLoad(context, rostrum, range, true));
  await rostrum.idle();
  const theirs = redis && (await mixedLoad(context, redis, range, false));
  await catchUp(context);
  const bare = floor && (await mixedLoad(context, { ...floor, key: rostrum.key }, range, false));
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
