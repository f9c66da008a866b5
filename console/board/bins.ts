// The server's buckets hold about equal counts, so drawn as they come they would be flat.
// Each is spread evenly over bins of equal width.
import type { Histogram } from "../../client/index.ts";

const MOST_BINS = 32;
const FEWEST_BINS = 8;
/** The axis reaches at most this many interquartile ranges past the quartiles: one wild score cannot squash the rest. */
const FENCE = 4;

export interface Bins {
  low: number;
  high: number;
  /** Low scores first. The end bins also hold whatever lies beyond the axis. */
  counts: number[];
  /** The bin of a score. */
  indexOf: (score: number) => number;
}

function bucketAt({ buckets, total }: Histogram, share: number): Histogram["buckets"][number] {
  let seen = 0;
  return buckets.find(({ count }) => (seen += count) >= total * share) ?? buckets.at(-1)!;
}

/** `histogram` has at least one bucket. */
export function binsOf(histogram: Histogram, decimals: number): Bins {
  const { buckets, total } = histogram;
  const unit = 10 ** -decimals;
  const [lower, upper] = [bucketAt(histogram, 0.25).from, bucketAt(histogram, 0.75).to];
  const reach = (upper - lower) * FENCE || Infinity;
  const low = Math.max(buckets[0]!.from, lower - reach);
  const high = Math.min(buckets.at(-1)!.to, upper + reach);

  // In whole units, so that every bin spans as many possible scores as the next.
  const unitsOf = (score: number): number => Math.round((Math.min(high, Math.max(low, score)) - low) / unit);
  const wanted = Math.min(MOST_BINS, Math.max(FEWEST_BINS, Math.round(1.5 * Math.sqrt(total))));
  const width = Math.ceil((unitsOf(high) + 1) / wanted);
  const indexOf = (score: number): number => Math.floor(unitsOf(score) / width);

  const counts = Array.from({ length: indexOf(high) + 1 }, () => 0);
  for (const { from, to, count } of buckets) {
    const [start, end] = [unitsOf(from), unitsOf(to) + 1];
    for (let bin = indexOf(from); bin <= indexOf(to); bin++) {
      counts[bin]! += (count * (Math.min(end, (bin + 1) * width) - Math.max(start, bin * width))) / (end - start);
    }
  }
  return { low, high, counts, indexOf };
}
