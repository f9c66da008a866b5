// Keeps the histogram's buckets following the data. While changes flow, a shard is sampled again
// only when its error nears the promised bound; once they stop, every changed shard is. A shard is
// also sampled before it enters the live map, so a split or a swap leaves no hole.
import { type Bucket, scaleBuckets } from "../../shared/ranking/histogram.ts";
import { BOARD } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { isNewer } from "../../shared/protocol/summary.ts";
import type { Board } from "./board.ts";
import { type Generation, type ShardRecord, totalOf } from "./layout.ts";

const SAMPLES_PER_STEP = 64;

/** Best first, and adding up to the board's count. */
export function bucketsOf({ layout, store }: Board): Bucket[] {
  return (layout.live?.shards ?? []).flatMap(({ id, count }) => scaleBuckets(store.sample(id)?.buckets ?? [], count));
}

/** The shards to sample. With `quiet`, any that has changed. */
export function outdated({ store }: Board, generation: Generation | undefined, quiet: boolean): ShardRecord[] {
  const tolerance = totalOf(generation) * BOARD.histogramDrift;
  return (generation?.shards ?? []).filter(({ id, version, count }) => {
    const sample = store.sample(id);
    if (!sample?.buckets.length) return count > 0;
    const changes = version - sample.version;
    return (quiet && changes > 0) || changes + sample.step - 1 > tolerance;
  });
}

export function stepFor(generation: Generation | undefined): number {
  return Math.max(1, Math.floor(totalOf(generation) / BOARD.quantiles));
}

/** Samples some of these shards of a generation. */
export async function sampleShards(
  board: Board,
  generation: Generation | undefined,
  shards: ShardRecord[],
): Promise<void> {
  const step = stepFor(generation);
  await fanOut(shards.slice(0, SAMPLES_PER_STEP), async (shard) => {
    const asked = { ...shard };
    const answer = await board.shard(shard.id).sample(step);
    if (answer === "moved") return board.noteMoved(shard.id);
    const { buckets, ...summary } = answer;
    board.store.saveSample(shard.id, { version: summary.version, step, buckets });
    // With no report meanwhile the answer is the latest news, even if a reset has made it look older.
    const isNews = isNewer(summary, shard) || (isNewer(shard, summary) && !isNewer(shard, asked));
    if (!isNews) return;
    Object.assign(shard, summary);
    board.store.save();
  });
}
