// Bins follow the data. A range is sampled at every step-th entry; each sampled score gets a
// bin of its own with its exact count, and the scores between two samples share one that holds
// less than a step. An estimate is therefore off by less than a step however the scores bunch,
// plus the changes made to that one range since it was sampled.
//
// Scores here are units on the ascending scale of the sort key: smaller is better.
import type { Bytes } from "../bytes.ts";
import { firstWhere, sum } from "../collections.ts";
import { Fenwick } from "./fenwick.ts";
import { COLUMN_BYTES, decodeColumn, justAfter } from "./sort-key.ts";

/** Both ends are inclusive. */
export type Bin = [from: number, to: number, count: number];

export interface Sorted {
  readonly count: number;
  key(position: number): Bytes;
  position(key: Bytes): number;
}

export function sampleBins(entries: Sorted, step: number): Bin[] {
  const bins: Bin[] = [];
  const scoreAt = (position: number): number => decodeColumn(entries.key(position), 0, "asc");
  for (let done = 0; done < entries.count;) {
    const sampled = Math.min(done + step - 1, entries.count - 1);
    const score = entries.key(sampled).slice(0, COLUMN_BYTES);
    const first = entries.position(score);
    const end = entries.position(justAfter(score));
    if (first > done) bins.push([scoreAt(done), scoreAt(first - 1), first - done]);
    const value = decodeColumn(score, 0, "asc");
    bins.push([value, value, end - first]);
    done = end;
  }
  return bins;
}

/** The bins with their counts stretched to add up to `count`. */
export function scaleBins(bins: readonly Bin[], count: number): Bin[] {
  const sampled = sum(bins, (bin) => bin[2]);
  let seen = 0;
  let given = 0;
  return bins.map(([from, to, size]) => {
    seen += size;
    const share = Math.round((seen * count) / sampled) - given;
    given += share;
    return [from, to, share];
  });
}

/** Counts one entry in or out of bins that share no score. */
export function adjustBins(bins: Bin[], score: number, change: 1 | -1): void {
  const index = firstWhere(bins, ([, to]) => to >= score);
  const bin = bins[index];
  if (bin && bin[0] <= score) bin[2] += change;
  else if (change > 0) bins.splice(index, 0, [score, score, 1]);
}

export class Histogram {
  readonly #bins: readonly Bin[];
  readonly #counts: Fenwick;

  /** `bins` are best first, and overlap at most in the score at which two ranges meet. */
  constructor(bins: readonly Bin[]) {
    this.#bins = bins;
    this.#counts = new Fenwick(bins.map((bin) => bin[2]));
  }

  get total(): number {
    return this.#counts.total;
  }

  /** About how many entries have a strictly better score. */
  better(score: number): number {
    const index = firstWhere(this.#bins, ([, to]) => to >= score);
    const [from, to, count] = this.#bins[index] ?? [score, score, 0];
    const inside = score > from ? Math.round((count * (score - from)) / (to - from + 1)) : 0;
    return this.#counts.before(index) + inside;
  }

  /** About how many different scores are strictly better, if each bin's entries fall at random within it. */
  scoresBetter(score: number): number {
    let [scores, counted] = [0, -Infinity];
    for (const [from, to, count] of this.#bins) {
      // Two bins share the score at which two ranges meet.
      const width = Math.min(to, score - 1) - Math.max(from, counted + 1) + 1;
      if (width <= 0 || count === 0) continue;
      scores += width * -Math.expm1(count * Math.log1p(-1 / (to - from + 1)));
      counted = to;
    }
    return Math.round(scores);
  }

  /** At most `most` bins of about equal count, no two of which share a score. */
  coarse(most: number): Bin[] {
    const target = this.total / most;
    const merged: Bin[] = [];
    for (const [from, to, count] of this.#bins) {
      const last = merged.at(-1);
      if (count === 0) continue;
      if (!last || (last[2] >= target && from > last[1])) {
        merged.push([from, to, count]);
      } else {
        last[1] = to;
        last[2] += count;
      }
    }
    return merged;
  }
}
