import { itemAt } from "../collections.ts";
import type { Source } from "./source.ts";

/** Questions that are put to one target in the same turn share a call of `ask`. */
export function sameTurn<Query, Answer>(
  ask: (target: number, queries: Query[]) => Promise<Answer[]>,
): (target: number, query: Query) => Promise<Answer> {
  const waiting = new Map<number, { queries: Query[]; answers: Promise<Answer[]> }>();
  return async (target, query) => {
    let batch = waiting.get(target);
    if (!batch) {
      const queries: Query[] = [];
      const answers = Promise.resolve().then(() => {
        waiting.delete(target);
        return ask(target, queries);
      });
      waiting.set(target, (batch = { queries, answers }));
    }
    const place = batch.queries.push(query) - 1;
    return itemAt(await batch.answers, place);
  };
}

/** The same source, with all that it asks of its ranges made into slices. By default those of one range share a call. */
export function batched(source: Source, slice: Source["slice"] = sameTurn(source.slices)): Source {
  const positions: Source["positions"] = (index, keys) =>
    Promise.all(keys.map(async (at) => (await slice(index, { at, before: 0, after: 0 })).position));
  const slices: Source["slices"] = (index, queries) => Promise.all(queries.map((query) => slice(index, query)));
  return { ...source, slice, slices, positions };
}
