import { itemAt } from "../collections.ts";
import type { Slice, SliceQuery } from "../protocol/shard.ts";
import type { Source } from "./source.ts";

/** The same source, but slices asked of one range in the same turn share a call. */
export function batched(source: Source): Source {
  const waiting = new Map<number, { queries: SliceQuery[]; answers: Promise<Slice[]> }>();
  const slice = async (index: number, query: SliceQuery): Promise<Slice> => {
    let batch = waiting.get(index);
    if (!batch) {
      const queries: SliceQuery[] = [];
      const answers = Promise.resolve().then(() => {
        waiting.delete(index);
        return source.slices(index, queries);
      });
      waiting.set(index, (batch = { queries, answers }));
    }
    const place = batch.queries.push(query) - 1;
    return itemAt(await batch.answers, place);
  };
  const positions: Source["positions"] = (index, keys) =>
    Promise.all(keys.map(async (at) => (await slice(index, { at, before: 0, after: 0 })).position));
  const slices: Source["slices"] = (index, queries) => Promise.all(queries.map((query) => slice(index, query)));
  return { ...source, slice, slices, positions };
}
