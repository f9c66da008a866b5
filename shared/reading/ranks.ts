// The ranks of sort keys, under any `ties`. A key need not be on the board.
import type { Bytes } from "../bytes.ts";
import { itemAt, sum } from "../collections.ts";
import { assert } from "../problem.ts";
import type { Slice, SliceQuery } from "../protocol/shard.ts";
import { joinTies } from "../ranking/digest.ts";
import type { Histogram } from "../ranking/histogram.ts";
import { columnCount, justAfter, tieOf } from "../ranking/sort-key.ts";
import { askRanges, positionsOf, type Ranking, type Source } from "./source.ts";

export interface Asked {
  key: Bytes;
  /** Another key of the same player. If the board has it, it is not counted. */
  without?: Bytes;
}

export interface Placing {
  rank: number;
  /** The rank that a percentile goes by: under dense ties, the shared one. */
  place: number;
  /** With the key, whether or not it has reached the board. */
  total: number;
}

export type KeyQuery = SliceQuery & { at: Bytes };

/** Asks each query of the range in which its key falls, and answers in the same order. */
export type AskAll = (queries: KeyQuery[]) => Promise<Slice[]>;

/** The entries that sort before this are those ranked ahead of the key. */
function boundOf({ rules, ties }: Ranking, key: Bytes): Bytes {
  return ties === "earliest" ? key : tieOf(rules, key);
}

function queryAt(at: Bytes, more?: Pick<SliceQuery, "probe" | "columns">): KeyQuery {
  return { at, before: 0, after: 0, ...more };
}

/** In the order in which `placingFrom` reads their answers. */
function queriesFor(ranking: Ranking, { key, without }: Asked): KeyQuery[] {
  const { rules, ties } = ranking;
  const columns = ties === "dense" ? columnCount(rules) : undefined;
  const queries = [queryAt(boundOf(ranking, key), { columns }), queryAt(key, { probe: key })];
  if (without === undefined || without === key) return queries;
  queries.push(queryAt(without, { probe: without }));
  if (ties === "dense") queries.push(queryAt(tieOf(rules, without)), queryAt(justAfter(tieOf(rules, without))));
  return queries;
}

interface Answer extends Slice {
  /** Of the range that gave it. */
  index: number;
}

async function placingFrom(source: Source, ranking: Ranking, asked: Asked, answers: Answer[]): Promise<Placing> {
  const { map } = source;
  const [bound, own, other, otherTie, pastOtherTie] = answers;
  assert(bound && own, "each query has an answer");
  const positionOf = ({ index, position }: Answer): number => map.before(index) + position;
  const isOtherShown = other?.probed === true;
  const isOtherAhead = isOtherShown && boundOf(ranking, asked.without ?? "") < boundOf(ranking, asked.key);
  // The counts of other ranges may not have the other key yet.
  const place = Math.max(1, positionOf(bound) + 1 - Number(isOtherAhead));
  const counts = new Map(answers.map(({ index, count }) => [index, count]));
  const size = map.total + sum(counts, ([index, count]) => count - itemAt(map.ranges, index).count);
  const total = Math.max(place, size + Number(!own.probed) - Number(isOtherShown));
  if (!bound.digest) return { rank: place, place, total };

  const ahead = joinTies(await source.tiesAbove(bound.index), bound.digest.ties).count;
  const isOtherAlone = otherTie && pastOtherTie && positionOf(pastOtherTie) - positionOf(otherTie) === 1;
  return { rank: Math.max(1, ahead + 1 - Number(isOtherAhead && isOtherAlone === true)), place, total };
}

/** One call to each range that is needed. `ask` is called before anything is awaited, so that it can gather its callers. */
export async function placingsOf(
  source: Source,
  ranking: Ranking,
  asked: Asked[],
  ask: AskAll = (queries) => askRanges(source.map, queries, ({ at }) => at, source.slices),
): Promise<Placing[]> {
  const { map } = source;
  if (map.ranges.length === 0) return asked.map(() => ({ rank: 1, place: 1, total: 1 }));
  const queries = asked.map((one) => queriesFor(ranking, one));
  const slices = await ask(queries.flat());
  const placings: Placing[] = [];
  let next = 0;
  for (const [i, one] of asked.entries()) {
    const answers = itemAt(queries, i).map(({ at }) => ({ ...itemAt(slices, next++), index: map.indexOfKey(at) }));
    placings.push(await placingFrom(source, ranking, one, answers));
  }
  return placings;
}

/** The rank that each key has, or would have. */
export async function ranksOf(source: Source, ranking: Ranking, keys: Bytes[]): Promise<number[]> {
  if (ranking.ties === "dense") {
    const placings = await placingsOf(
      source,
      ranking,
      keys.map((key) => ({ key })),
    );
    return placings.map(({ rank }) => rank);
  }
  const positions = await positionsOf(
    source,
    keys.map((key) => boundOf(ranking, key)),
  );
  return positions.map((position) => position + 1);
}

/** For when a shard is down. `score` is on the ascending scale. A dense rank has no bound on its error. */
export function estimatedRank({ rules, ties }: Ranking, histogram: Histogram, score: number): number {
  // A histogram knows nothing of tiebreakers, which are taken to part every tie.
  const isDense = ties === "dense" && rules.tiebreakers.length === 0;
  return 1 + (isDense ? histogram.scoresBetter(score) : histogram.better(score));
}
