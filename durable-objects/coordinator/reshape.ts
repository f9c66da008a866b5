// Splits and merges. The intent is stored first and every later step can be repeated: sealed
// sources never change, so the copy is the same each time, and a target says how much it has.
// The new map and the new summaries are committed together, and only then are the sources retired.
import type { Bytes } from "../../shared/bytes.ts";
import { range, sum } from "../../shared/collections.ts";
import type { Delivery } from "../../shared/protocol/delivery.ts";
import { indexOfKey, RangeMap } from "../../shared/ranking/range-map.ts";
import { packAll, unpackChanges } from "../../shared/ranking/records.ts";
import type { Moved } from "../shard/shard.ts";
import type { Board } from "./board.ts";
import { findGeneration, type Generation, partsFor, type Reshape, type ShardRecord, shardLimit } from "./layout.ts";
import { stepFor } from "./samples.ts";

/** Bounds one step's calls. A shard of the default size, without metadata, is copied in one. */
const CHUNKS_PER_STEP = 32;

type Targets = NonNullable<Reshape["targets"]>;

class ShardLost extends Error {
  readonly shard: number;

  constructor(shard: number) {
    super(`shard ${shard} is lost`);
    this.shard = shard;
  }
}

function present<T>(answer: T | Moved, shard: number): T {
  if (answer === "moved") throw new ShardLost(shard);
  return answer;
}

async function chooseTargets(board: Board, generation: Generation, sources: ShardRecord[]): Promise<Targets> {
  const { id, low } = sources[0]!;
  const count = sum(sources, (source) => source.count);
  const parts = sources.length > 1 ? 1 : partsFor(count, shardLimit(board.layout, generation));
  const starts = range(parts + 1).map((i) => Math.floor((count * i) / parts));
  const edges: Bytes[] = [low, ...present(await board.shard(id).edges(starts.slice(1, -1)), id)];
  const firstId = await board.platform.registry.reserveNumbers(board.id, parts);
  return edges.map((edge, i) => ({ id: firstId + i, low: edge, count: starts[i + 1]! - starts[i]! }));
}

/** Returns whether every target is full. */
async function copy(board: Board, sources: RangeMap, targets: Targets): Promise<boolean> {
  let chunks = 0;
  let start = 0;
  for (const { id, count } of targets) {
    let filled = present(await board.shard(id).fill(-1, ""), id);
    while (filled < count) {
      if (chunks++ === CHUNKS_PER_STEP) return false;
      const index = sources.indexOfPosition(start + filled);
      const source = sources.ranges[index]!.id;
      const offset = start - sources.before(index);
      const chunk = present(await board.shard(source).chunk(offset + filled, offset + count), source);
      filled = present(await board.shard(id).fill(filled, chunk.packed), id);
    }
    start += count;
  }
  return true;
}

/** Every watermark, and the touched keys that fall in the target at `index`. */
function recordsFor(records: Delivery[], targets: Targets, index: number): Delivery[] {
  return records.map((record) => {
    const inside = unpackChanges(record.changes).filter(({ key }) => indexOfKey(targets, key) === index);
    return { ...record, changes: packAll(inside.map(({ key }) => ({ key, value: null }))) };
  });
}

async function advance(board: Board, reshape: Reshape, generation: Generation): Promise<void> {
  const first = generation.shards.findIndex(({ id }) => id === reshape.sources[0]);
  const sources: ShardRecord[] = [];
  const records: Delivery[] = [];
  for (const source of generation.shards.slice(first, first + reshape.sources.length)) {
    const sealed = present(await board.shard(source.id).seal(), source.id);
    sources.push({ ...source, count: sealed.count });
    records.push(...sealed.records);
  }
  if (!reshape.targets) {
    reshape.targets = await chooseTargets(board, generation, sources);
    board.store.save();
  }
  if (!(await copy(board, new RangeMap(sources), reshape.targets))) return;

  const shards: ShardRecord[] = [];
  for (const [index, { id, low, count }] of reshape.targets.entries()) {
    const step = stepFor(generation);
    const { saves, version, buckets } = present(
      await board.shard(id).activate(count, recordsFor(records, reshape.targets, index), step),
      id,
    );
    board.store.saveSample(id, { version, step, buckets });
    shards.push({ id, low, count, saves, version });
  }
  generation.shards.splice(first, sources.length, ...shards);
  board.layout.reshape = undefined;
  board.store.save(reshape.sources);
  board.platform.log(sources.length > 1 ? "merge" : "split", {
    board: board.id,
    entries: sum(shards, (shard) => shard.count),
    parts: shards.length,
    shards: generation.shards.length,
  });
}

/** Takes the recorded reshape one bounded step further. */
export async function stepReshape(board: Board, reshape: Reshape): Promise<void> {
  const generation = findGeneration(board.layout, reshape.generation);
  if (!generation) {
    board.layout.reshape = undefined;
    board.store.save(reshape.targets?.map(({ id }) => id));
    return;
  }
  try {
    await advance(board, reshape, generation);
  } catch (error) {
    if (!(error instanceof ShardLost)) throw error;
    board.abandon(generation, error.shard);
  }
}
