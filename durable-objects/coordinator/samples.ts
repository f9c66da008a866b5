// Keeps the histograms of the boards that the map counts. While changes flow, a shard is sampled again
// only when a board's error nears the promised bound; once they stop, every changed shard is. A shard is
// also sampled before it enters the live map, so a split or a swap leaves no hole.
import type { Bytes } from "../../shared/bytes.ts";
import { ensure, sum } from "../../shared/collections.ts";
import { BOARD } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import type { SampleQuery } from "../../shared/protocol/shard.ts";
import { isNewer } from "../../shared/protocol/summary.ts";
import { countedBoards, spanOf } from "../../shared/ranking/spans.ts";
import type { Context } from "./context.ts";
import { countsOf, type Generation } from "./layout.ts";

const SAMPLES_PER_STEP = 64;

/** By shard id. */
export type Wanted = Map<number, SampleQuery[]>;

/** Zero for a board that the map does not count. */
export function sizeOf({ shards }: Generation, prefix: Bytes): number {
  return sum(spanOf(shards, prefix).parts, ({ count }) => count);
}

/** The samples to take: those that are missing, too far behind, or with "changed", behind at all. */
export function outdated({ store }: Context, { shards }: Generation, which: "missing" | "drifted" | "changed"): Wanted {
  const wanted: Wanted = new Map();
  for (const prefix of countedBoards(shards)) {
    const { parts } = spanOf(shards, prefix);
    const total = sum(parts, ({ count }) => count);
    for (const { id, version, count } of parts) {
      const age = store.sampleAge(id, prefix);
      // The version also counts changes to the shard's other boards, which errs on the safe side.
      const changes = age ? version - age.version : 0;
      const hasDrifted = age && changes + age.step - 1 > total * BOARD.histogramDrift;
      const isBehind = which !== "missing" && (hasDrifted || (which === "changed" && changes > 0));
      if (age ? isBehind : count > 0) ensure(wanted, id, () => []).push([prefix, total]);
    }
  }
  return wanted;
}

/** Takes some of the wanted samples. */
export async function sampleShards(context: Context, { shards }: Generation, wanted: Wanted): Promise<void> {
  const due = [...shards.entries()].filter(([, { id }]) => wanted.has(id));
  await fanOut(due.slice(0, SAMPLES_PER_STEP), async ([index, shard]) => {
    const asked = { ...shard };
    const answer = await context.shard(shard.id).sample(wanted.get(shard.id) ?? []);
    if (answer === "moved") return context.noteMoved(shard.id);
    const { summary, samples } = answer;
    for (const sample of samples) context.store.saveSample(shard.id, summary.version, sample);
    // With no report meanwhile the answer is the latest news, even if a reset has made it look older.
    const isNews = isNewer(summary, shard) || (isNewer(shard, summary) && !isNewer(shard, asked));
    if (!isNews) return;
    Object.assign(shard, countsOf(summary, shard.low, shards[index + 1]?.low));
    context.store.save();
  });
}
