// Reads that answer with numbers about a board, or with a chosen few of its players.
import type { Cutoff, Histogram as HistogramReply, ScoreRank } from "../api/replies.ts";
import { itemAt } from "../collections.ts";
import { BOARD } from "../limits.ts";
import { joinTies } from "../ranking/digest.ts";
import type { Histogram } from "../ranking/histogram.ts";
import { columnCount, decodeColumn, encodeColumn, justAfter } from "../ranking/sort-key.ts";
import { fromUnits, toUnits } from "../rules/decimal.ts";
import type { Rules } from "../rules/mode.ts";
import { seatsOf } from "../rules/tiers.ts";
import { ClosedBoard } from "./closed-board.ts";
import { percentile } from "./entries.ts";
import { estimatedRank } from "./ranks.ts";
import { positionsOf, type Readable, readFrom, type Source, totalWith } from "./source.ts";

/** `rank` is needed only under dense ties. */
function scoreRank(better: number, total: number, stale: boolean, rank = better + 1): ScoreRank {
  return { rank, total, percentile: percentile(better + 1, total), stale: stale || undefined };
}

/** `score` fits the board's decimals. */
export async function rankOfScore(board: Readable, score: number, approximate: boolean): Promise<ScoreRank> {
  const { rules, ties } = board.ranking;
  const { decimals, order } = rules;
  const key = encodeColumn(toUnits(score, decimals), order);
  const estimate = ({ histogram, stale }: { histogram: Histogram; stale: boolean }): ScoreRank => {
    const units = decodeColumn(key, 0, "asc");
    const rank = estimatedRank(board.ranking, histogram, units);
    return { ...scoreRank(histogram.better(units), histogram.total, stale, rank), approximate: true };
  };
  const exact = async (source: Source): Promise<ScoreRank> => {
    if (source.map.ranges.length === 0) return scoreRank(0, 0, source.stale);
    const index = source.map.indexOfKey(key);
    const columns = ties === "dense" ? columnCount(rules) : undefined;
    const slice = await source.slice(index, { at: key, before: 0, after: 0, columns });
    const rank = slice.digest && joinTies(await source.tiesAbove(index), slice.digest.ties).count + 1;
    return scoreRank(source.map.before(index) + slice.position, totalWith(source, index, slice), source.stale, rank);
  };
  // A closed board keeps only coarse bins, and no bins count ties. Either would miss the promised bound.
  if (approximate && ties !== "dense" && !(board instanceof ClosedBoard)) return estimate(await board.histogram());
  return board.read(exact).catch((error: unknown) => board.histogramAfter(error).then(estimate));
}

/** Buckets run from low scores to high, and both of a bucket's ends are scores inside it. */
export async function histogramOf(board: Readable): Promise<HistogramReply> {
  const { histogram, stale } = await board.histogram();
  const { order, decimals } = board.ranking.rules;
  const score = (units: number): number => fromUnits(order === "desc" ? 0 - units : units, decimals);
  const buckets = histogram.coarse(BOARD.buckets).map(([best, worst, count]) => {
    const ends = [score(best), score(worst)];
    return { from: Math.min(...ends), to: Math.max(...ends), count };
  });
  return { total: histogram.total, buckets: order === "desc" ? buckets.reverse() : buckets, stale: stale || undefined };
}

/** How many entries have `bound` or better. A bound need not fit the board's decimals. */
async function reaching(source: Source, { decimals, order }: Rules, bound: number): Promise<number> {
  const units = toUnits(bound, decimals);
  const nearest = fromUnits(Number(units), decimals);
  const key = encodeColumn(units, order);
  const isNearestEnough = order === "desc" ? nearest >= bound : nearest <= bound;
  return itemAt(await positionsOf(source, [isNearestEnough ? justAfter(key) : key]), 0);
}

/** Each tier's bounds hold for a prefix of the board, and it gets the part that no earlier tier took. */
export async function cutoffsOf(source: Source, { rules, tiers }: Readable["ranking"]): Promise<Cutoff[]> {
  const cutoffs: Cutoff[] = [];
  let taken = 0;
  for (const tier of tiers) {
    const seats = seatsOf(tier, source.map.total);
    const size = tier.score === undefined ? seats : Math.min(seats, await reaching(source, rules, tier.score));
    const [last] = size > taken ? (await readFrom(source, size - 1, 1)).entries : [];
    cutoffs.push({
      ...tier,
      cutoff: last ? fromUnits(decodeColumn(last.key, 0, rules.order), rules.decimals) : null,
    });
    taken = Math.max(taken, size);
  }
  return cutoffs;
}
