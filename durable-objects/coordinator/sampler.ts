import { type Bucket, scaleBuckets } from "../../shared/histogram.ts";
import { BOARD } from "../../shared/limits.ts";
import { fanOut } from "../runtime/fan-out.ts";
import type { Board } from "./board.ts";
import { type ShardRecord, totalOf } from "./layout.ts";
import type { Sample } from "./store.ts";

const SHARDS_PER_STEP = 64;

/**
 * Keeps the histogram's buckets following the data. While changes flow, a shard is sampled again
 * only when its error nears the promised bound; once they stop, every changed shard is.
 */
export class Sampler {
  readonly #board: Board;
  #samples: Map<number, Sample> | undefined;

  constructor(board: Board) {
    this.#board = board;
  }

  /** Best first, and adding up to the board's count. */
  buckets(): Bucket[] {
    const samples = this.#known();
    return this.#shards().flatMap(({ id, count }) => scaleBuckets(samples.get(id)?.buckets ?? [], count));
  }

  /** The shards to sample. With `quiet`, any that has changed. */
  outdated(quiet: boolean): ShardRecord[] {
    const samples = this.#known();
    const tolerance = totalOf(this.#board.layout.live) * BOARD.histogramDrift;
    return this.#shards().filter(({ id, version, count }) => {
      const sample = samples.get(id);
      if (!sample?.buckets.length) return count > 0;
      const changes = version - sample.version;
      return (quiet && changes > 0) || changes + sample.step - 1 > tolerance;
    });
  }

  async step(quiet: boolean): Promise<void> {
    const board = this.#board;
    const step = Math.max(1, Math.floor(totalOf(board.layout.live) / BOARD.quantiles));
    await fanOut(this.outdated(quiet).slice(0, SHARDS_PER_STEP), async (shard) => {
      const answer = await board.shard(shard.id).sample(step);
      if (answer === "moved") return board.noteMoved(shard.id);
      const sample = { version: answer.version, step, buckets: answer.buckets };
      this.#known().set(shard.id, sample);
      board.store.saveSample(shard.id, sample);
      // Ahead of the report for those changes, which will then find nothing new to store.
      if (answer.version <= shard.version) return;
      Object.assign(shard, { version: answer.version, count: answer.count });
      board.store.save();
    });
    const current = new Set(this.#shards().map(({ id }) => id));
    for (const id of this.#known().keys()) if (!current.has(id)) this.#known().delete(id);
  }

  #shards(): ShardRecord[] {
    const { live } = this.#board.layout;
    return live?.seeded ? live.shards : [];
  }

  #known(): Map<number, Sample> {
    return (this.#samples ??= this.#board.store.samples());
  }
}
