// Buckets follow the data. A range is sampled at every step-th entry; each sampled score gets a
// bucket of its own with its exact count, and the scores between two samples share one that holds
// less than a step. An estimate is therefore off by less than a step however the scores bunch,
// plus the changes made to that one range since it was sampled.
//
// Scores here are units on the ascending scale of the sort key: smaller is better.
import type { Bytes } from "../bytes.ts";
import { firstIndex, sum } from "../collections.ts";
import { Fenwick } from "./fenwick.ts";
import { COLUMN_BYTES, decodeColumn, justAfter } from "./sort-key.ts";

/** Both ends are inclusive. */
export type Bucket = [from: number, to: number, count: number];

export interface Sorted {
  readonly count: number;
  key(position: number): Bytes;
  position(key: Bytes): number;
}

export function sampleBuckets(entries: Sorted, step: number): Bucket[] {
  const buckets: Bucket[] = [];
  const scoreAt = (position: number): number => decodeColumn(entries.key(position), 0, "asc");
  for (let done = 0; done < entries.count;) {
    const sampled = Math.min(done + step - 1, entries.count - 1);
    const score = entries.key(sampled).slice(0, COLUMN_BYTES);
    const first = entries.position(score);
    const end = entries.position(justAfter(score));
    if (first > done) buckets.push([scoreAt(done), scoreAt(first - 1), first - done]);
    const value = decodeColumn(score, 0, "asc");
    buckets.push([value, value, end - first]);
    done = end;
  }
  return buckets;
}

/** The buckets with their counts stretched to add up to `count`. */
export function scaleBuckets(buckets: readonly Bucket[], count: number): Bucket[] {
  const sampled = sum(buckets, (bucket) => bucket[2]);
  let seen = 0;
  let given = 0;
  return buckets.map(([from, to, size]) => {
    seen += size;
    const share = Math.round((seen * count) / sampled) - given;
    given += share;
    return [from, to, share];
  });
}

/** Counts one entry in or out of buckets that share no score. */
export function adjustBuckets(buckets: Bucket[], score: number, change: 1 | -1): void {
  const index = firstIndex(buckets.length, (i) => buckets[i]![1] >= score);
  const bucket = buckets[index];
  if (bucket && bucket[0] <= score) bucket[2] += change;
  else if (change > 0) buckets.splice(index, 0, [score, score, 1]);
}

export class Histogram {
  readonly #buckets: readonly Bucket[];
  readonly #counts: Fenwick;

  /** `buckets` are best first, and overlap at most in the score at which two ranges meet. */
  constructor(buckets: readonly Bucket[]) {
    this.#buckets = buckets;
    this.#counts = new Fenwick(buckets.map((bucket) => bucket[2]));
  }

  get total(): number {
    return this.#counts.total;
  }

  /** About how many entries have a strictly better score. */
  better(score: number): number {
    const index = firstIndex(this.#buckets.length, (i) => this.#buckets[i]![1] >= score);
    const [from, to, count] = this.#buckets[index] ?? [score, score, 0];
    const inside = score > from ? Math.round((count * (score - from)) / (to - from + 1)) : 0;
    return this.#counts.before(index) + inside;
  }

  /** At most `most` buckets of about equal count, no two of which share a score. */
  coarse(most: number): Bucket[] {
    const target = this.total / most;
    const merged: Bucket[] = [];
    for (const [from, to, count] of this.#buckets) {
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
