import type { Bytes } from "../bytes.ts";
import { firstWhere, itemAt } from "../collections.ts";
import { Fenwick } from "./fenwick.ts";

/** The keys from `low` up to the next range's: a shard, or a file of final standings. */
export interface Range {
  id: number;
  low: Bytes;
  count: number;
}

/** The index of the range in which `key` falls. The first range starts at the empty key. */
export function indexOfKey(ranges: readonly { low: Bytes }[], key: Bytes): number {
  return firstWhere(ranges, ({ low }) => low > key) - 1;
}

export function rangeOfKey<R extends { low: Bytes }>(ranges: readonly R[], key: Bytes): R {
  return itemAt(ranges, indexOfKey(ranges, key));
}

/** A board's ranges in order, with the number of entries before each. */
export class RangeMap<R extends Range = Range> {
  readonly ranges: readonly R[];
  readonly total: number;
  readonly #counts: Fenwick;

  constructor(ranges: readonly R[]) {
    this.ranges = ranges;
    this.#counts = new Fenwick(ranges.map((range) => range.count));
    this.total = this.#counts.total;
  }

  indexOfKey(key: Bytes): number {
    return indexOfKey(this.ranges, key);
  }

  /** The number of ranges if `position` is past the end. */
  indexOfPosition(position: number): number {
    return this.#counts.find(position);
  }

  before(index: number): number {
    return this.#counts.before(index);
  }
}

/** The edges of at most `most` ranges that each hold about `size` of these entries, or more. */
export function evenEdges(ranges: readonly Range[], size: number, most: number): Bytes[] {
  const target = Math.max(size, new RangeMap(ranges).total / most);
  const edges = [""];
  let filled = 0;
  for (const { low, count } of ranges) {
    if (filled >= target && count > 0) {
      edges.push(low);
      filled = 0;
    }
    filled += count;
  }
  return edges.slice(0, most);
}
