// Splits and merges. The intent is stored first and every later step can be repeated: sealed
// sources never change, so the copy is the same each time, and a target says how much it has.
// The new map and the new summaries are committed together, and only then are the sources retired.
import { itemAt, sum } from "../../shared/collections.ts";
import { assert } from "../../shared/problem.ts";
import type { Delivery } from "../../shared/protocol/delivery.ts";
import type { Moved, SampleQuery } from "../../shared/protocol/shard.ts";
import { indexOfKey, RangeMap } from "../../shared/ranking/range-map.ts";
import { packAll, unpackChanges } from "../../shared/ranking/records.ts";
import { boardAt } from "../../shared/ranking/spans.ts";
import type { Context } from "./context.ts";
import {
  countsOf,
  findGeneration,
  fullnessIn,
  type Generation,
  type KnownShard,
  partsFor,
  type Reshape,
} from "./layout.ts";
import { sizeOf } from "./samples.ts";

/** Bounds one step's calls. A shard that is not far over its limit is copied in one. */
const CHUNKS_PER_STEP = 32;

type Targets = NonNullable<Reshape["targets"]>;
type Sources = [KnownShard, ...KnownShard[]];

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

async function chooseTargets(context: Context, generation: Generation, sources: Sources): Promise<Targets> {
  const [{ id, low }] = sources;
  const count = sum(sources, (source) => source.count);
  const parts = sources.length > 1 ? 1 : partsFor(fullnessIn(context.layout, generation)(sources[0]), count);
  const cuts = [{ position: 0, low }, ...present(await context.shard(id).cuts(parts), id)];
  const firstId = await context.platform.registry.reserveNumbers(context.id, parts);
  return cuts.map((cut, i) => ({
    id: firstId + i,
    low: cut.low,
    count: (cuts[i + 1]?.position ?? count) - cut.position,
  }));
}

/** Returns whether every target is full. */
async function copy(context: Context, sources: RangeMap, targets: Targets): Promise<boolean> {
  let chunks = 0;
  let start = 0;
  for (const { id, count } of targets) {
    let filled = present(await context.shard(id).fill(-1, ""), id);
    while (filled < count) {
      if (chunks++ === CHUNKS_PER_STEP) return false;
      const index = sources.indexOfPosition(start + filled);
      const source = itemAt(sources.ranges, index).id;
      const offset = start - sources.before(index);
      const chunk = present(await context.shard(source).chunk(offset + filled, offset + count), source);
      filled = present(await context.shard(id).fill(filled, chunk.packed), id);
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

async function seal(context: Context, shards: KnownShard[]): Promise<{ sources: Sources; records: Delivery[] }> {
  const sealed: KnownShard[] = [];
  const records: Delivery[] = [];
  for (const shard of shards) {
    const answer = present(await context.shard(shard.id).seal(), shard.id);
    sealed.push({ ...shard, count: answer.summary.count, bytes: answer.summary.bytes });
    records.push(...answer.records);
  }
  const [first, ...others] = sealed;
  assert(first, "a reshape's sources are in the map");
  return { sources: [first, ...others], records };
}

async function advance(context: Context, reshape: Reshape, generation: Generation): Promise<void> {
  const first = generation.shards.findIndex(({ id }) => id === reshape.sources[0]);
  const end = first + reshape.sources.length;
  const { sources, records } = await seal(context, generation.shards.slice(first, end));
  if (!reshape.targets) {
    reshape.targets = await chooseTargets(context, generation, sources);
    context.store.save();
  }
  if (!(await copy(context, new RangeMap(sources), reshape.targets))) return;

  const shards: KnownShard[] = [];
  for (const [index, { id, low, count }] of reshape.targets.entries()) {
    const high = (reshape.targets[index + 1] ?? generation.shards[end])?.low;
    const counted = new Set([low, high].flatMap((edge) => boardAt(edge) ?? []));
    const boards = [...counted].map((prefix): SampleQuery => [prefix, sizeOf(generation, prefix)]);
    const theirs = recordsFor(records, reshape.targets, index);
    const answer = await context.shard(id).activate(count, theirs, boards, context.layout.tieColumns);
    const { summary, samples } = present(answer, id);
    for (const sample of samples) context.store.saveSample(id, summary.version, sample);
    shards.push({ id, low, ...countsOf(summary, low, high) });
  }
  generation.shards.splice(first, sources.length, ...shards);
  context.layout.reshape = undefined;
  context.store.save(reshape.sources);
  context.platform.log(sources.length > 1 ? "merge" : "split", {
    board: context.id,
    entries: sum(shards, (shard) => shard.count),
    parts: shards.length,
    shards: generation.shards.length,
  });
}

/** Takes the recorded reshape one bounded step further. */
export async function stepReshape(context: Context, reshape: Reshape): Promise<void> {
  const generation = findGeneration(context.layout, reshape.generation);
  if (!generation) {
    context.layout.reshape = undefined;
    context.store.save(reshape.targets?.map(({ id }) => id));
    return;
  }
  try {
    await advance(context, reshape, generation);
  } catch (error) {
    if (!(error instanceof ShardLost)) throw error;
    context.abandon(generation, error.shard);
  }
}
