// The rows that wrk drives flat out.
import { BATCH_PATH, SCORE_PATH } from "../load/http.ts";
import { pathsFile, type Run, runReads, runWrites, type SignedFile, signedFile } from "../load/wrk.ts";
import type { Figures, Results } from "../report.ts";
import { note, secondsSince } from "../support.ts";
import { BATCH_SCORES } from "../workload.ts";
import { catchUp, type Context, profiled } from "./context.ts";

/** For every system alike: long enough for V8 to compile the path, and for shards to load their pages. */
const WARM_UP_SECONDS = 3;
/** More than a run reads, so that no system gains from seeing a player twice. */
const RANK_PATHS_PER_SECOND = 12_000;
/** Scores signed for each second of a run. A faster system ends early, and its rate is still right. */
const SIGNED_PER_SECOND = { submit: 5000, ingest: 50_000 };
const PEER_LIMIT_SECONDS = 120;

function rateOf(label: string, { succeeded, failed, seconds }: Run): number {
  if (failed > 0) note(`${label}: ${failed} requests failed, and do not count`);
  return succeeded / seconds;
}

export async function measureReads(context: Context, row: "top" | "rank"): Promise<Results> {
  const { workload, progress, seconds, rostrum, redis, floor } = context;
  const paths = (duration: number): string =>
    pathsFile(
      row === "top"
        ? [workload.topPath]
        : Array.from({ length: duration * RANK_PATHS_PER_SECOND }, () =>
            workload.rankPath(workload.rankedPlayer(progress.saved.sent)),
          ),
    );
  const [warmUp, measured] = [paths(WARM_UP_SECONDS), paths(seconds)];
  const figures: Figures = {};
  for (const [name, system] of Object.entries({ rostrum, redis, floor })) {
    if (!system) continue;
    await runReads(system.url, warmUp, WARM_UP_SECONDS);
    const run = (): Promise<Run> => runReads(system.url, measured, seconds);
    figures[name as keyof Figures] = rateOf(
      `${row}, ${name}`,
      await (system === rostrum ? profiled(context, row, run) : run()),
    );
  }
  return { [row]: figures };
}

/**
 * Rostrum takes new scores for `seconds`, and its clock runs on until nothing is pending. The Redis design is then
 * timed on exactly the same scores, which keeps the two boards equal.
 */
export async function measureWrites(context: Context, row: "submit" | "ingest"): Promise<Results> {
  // The load has warmed the batch path, and nothing has yet used the single one.
  if (row === "submit") await timeWrites({ ...context, seconds: WARM_UP_SECONDS, profileFolder: undefined }, row);
  return timeWrites(context, row);
}

async function timeWrites(context: Context, row: "submit" | "ingest"): Promise<Results> {
  const { workload, progress, seconds, rostrum, redis, floor } = context;
  const size = row === "ingest" ? BATCH_SCORES : 1;
  const [from, limit] = progress.take(seconds * SIGNED_PER_SECOND[row]);
  const signed = (requests: number): SignedFile =>
    row === "ingest"
      ? signedFile(rostrum.key, BATCH_PATH, requests, (i) => ({
          scores: workload.scores(from + i * size, from + (i + 1) * size),
        }))
      : signedFile(rostrum.key, SCORE_PATH, requests, (i) => workload.score(from + i));

  const requests = signed((limit - from) / size);
  const run = await profiled(context, row, async () => {
    const posted = await runWrites(rostrum.url, requests, seconds);
    const lastReply = performance.now();
    await rostrum.delivered();
    return { ...posted, seconds: posted.seconds + secondsSince(lastReply) };
  });
  const sent = from + run.issued * size;
  const storedAfter = ({ succeeded }: Run): number => (from + succeeded === sent ? sent : from);
  progress.update({ sent, rostrum: storedAfter(run) });
  const figures: Figures = { rostrum: rateOf(`${row}, rostrum`, run) };
  await rostrum.idle();

  if (redis) {
    const same = await runWrites(redis.url, signed(run.issued), PEER_LIMIT_SECONDS);
    progress.update({ redis: storedAfter(same) });
    figures.redis = rateOf(`${row}, redis`, same);
  }
  await catchUp(context);
  if (floor && row === "submit") {
    figures.floor = rateOf(`${row}, floor`, await runWrites(floor.url, signed(limit - from), seconds));
  }
  return { [row]: figures };
}
