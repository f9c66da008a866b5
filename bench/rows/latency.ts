// top_p99_ms and rank_p99_ms: 500 of each read a second beside 500 single scores a second, in an open loop.
// submit_p99_ms is of those scores. If it is seconds, they went in more slowly than they were meant to.
// fresh_p99_ms: see freshness.ts.
// wait_p99_ms checks that from outside. A few scores carry ?wait=true, and are timed from their scheduled start to
// their ranked reply, so it also holds the time before a score is accepted and the look-up of its ranks afterwards.
// The rows that end in _batched are the same, except that the scores which do not wait are posted 50 at a time.
import { range, runsOf } from "../../shared/collections.ts";
import { SECOND } from "../../shared/limits.ts";
import { BATCH_PATH, SCORE_PATH, type Target } from "../load/http.ts";
import { runOpenLoop, type Scheduled } from "../load/open-loop.ts";
import type { Results } from "../report.ts";
import { note, quantile } from "../support.ts";
import type { Workload } from "../workload.ts";
import { catchUp, type Context, profiled } from "./context.ts";
import { deliveredWithin, deliveriesIn } from "./freshness.ts";

export const PACED_RATE = 500;
/** A run before the measured one, in which shards wake and load their pages, and V8 compiles the paths. */
const WARM_UP_CALLS = 8 * PACED_RATE;
/** Waiting costs the server further calls, so few scores do. */
const WAIT_EVERY = 100;
/** Lengths are in timed runs. A p99 hangs on the runtime's major collections, some 9 s apart, so the judged rows span several. */
const VARIANTS = [
  { suffix: "", perPost: 1, length: 8 },
  { suffix: "_batched", perPost: 50, length: 3 },
];

type Timings = Record<"top" | "rank" | "wait" | "submit", number[]>;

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
  const timings = await runOpenLoop(target, streamsOf(workload, mix));
  const failed = timings.flat().filter((ms) => ms === Infinity).length;
  if (failed > 0) note(`${failed} paced requests failed, and count as endless`);
  return { top: timings[0]!, rank: timings[1]!, wait: timings[2]!, submit: timings[3]! };
}

export async function measureLatency(context: Context): Promise<Results> {
  const { workload, progress, seconds, rostrum, redis, floor } = context;
  const results: Results = {};
  for (const { suffix, perPost, length } of VARIANTS) {
    const [warmUp, scores] = [progress.take(WARM_UP_CALLS), progress.take(length * seconds * PACED_RATE)];
    const onPeer = async (peer: Target): Promise<Timings> => {
      await mixedLoad(workload, peer, { scores: warmUp, perPost, probe: false });
      return mixedLoad(workload, peer, { scores, perPost, probe: false });
    };
    await rostrum.cacheFiles();
    await mixedLoad(workload, rostrum, { scores: warmUp, perPost, probe: true });
    await rostrum.delivered();
    const before = deliveriesIn(await rostrum.metrics());
    const ours = await profiled(context, `latency${suffix}`, () =>
      mixedLoad(workload, rostrum, { scores, perPost, probe: true }),
    );
    await rostrum.idle();
    const after = deliveriesIn(await rostrum.metrics());
    // The floor commits one row for a batch, which is no measure of storing its scores.
    const bare = floor && perPost === 1 ? await onPeer({ ...floor, key: rostrum.key }) : undefined;
    const theirs = redis && (await onPeer(redis));
    await catchUp(context);
    for (const [name, share] of Object.entries({ p99: 0.99, p50: 0.5 })) {
      for (const kind of ["top", "rank", "submit"] as const)
        results[`${kind}_${name}_ms${suffix}`] = {
          rostrum: quantile(ours[kind], share),
          redis: theirs && quantile(theirs[kind], share),
          floor: bare && quantile(bare[kind], share),
        };
      results[`fresh_${name}_ms${suffix}`] = { rostrum: deliveredWithin(before, after, share) };
      results[`wait_${name}_ms${suffix}`] = { rostrum: quantile(ours.wait, share) };
    }
  }
  return results;
}
