// How a window's boards lie over its shards. A map counts only the boards that an edge falls inside, so it
// does not grow with the others. The first edge, the empty key, falls inside the whole window's board.
// A board within one shard changes without the map's knowing, so only that shard has its true size.
import type { Bytes } from "../bytes.ts";
import { firstWhere, itemAt } from "../collections.ts";
import { NO_TIES, type Ties } from "./digest.ts";
import { boardEnd, prefixOf } from "./prefix.ts";
import { indexOfKey, type Range } from "./range-map.ts";
import { COLUMN_BYTES } from "./sort-key.ts";

export interface CountedRange extends Range {
  /** Its entries on the board that its own edge falls inside. */
  first: number;
  /** Its entries on the board that the next range's edge falls inside. */
  last: number;
  /** Their ties, if the shard reports those. */
  ties?: EdgeTies;
}

/** Small, since the map is one row. A tie can go on over an edge only if the edge begins with it, so a flag can name it. */
export type EdgeTies = [count: number, startsOnEdge: 0 | 1, endsOnEdge: 0 | 1];

/** For the ties of the board with this prefix, in the range between two edges. */
export function toEdgeTies({ count, first, last }: Ties, prefix: Bytes, low: Bytes, high: Bytes): EdgeTies {
  return [count, low.startsWith(prefix + first) ? 1 : 0, high.startsWith(prefix + last) ? 1 : 0];
}

export function lacksTies(entries: number, { ties }: CountedRange): boolean {
  return entries > 0 && !ties;
}

/** The ties of each of a board's parts but the last, as far as the map has them. */
export function tiesOfParts(parts: readonly CountedRange[], columns: number): Ties[] {
  const tieAt = (index: number): Bytes => itemAt(parts, index).low.slice(0, columns * COLUMN_BYTES);
  const end = parts.findIndex((part, i) => i === parts.length - 1 || lacksTies(part.count, part));
  return parts.slice(0, end).map(({ count, ties }, i) => {
    if (count === 0 || !ties) return NO_TIES;
    return { count: ties[0], first: ties[1] ? tieAt(i) : undefined, last: ties[2] ? tieAt(i + 1) : undefined };
  });
}

/** The prefix of the board that an edge falls inside, or undefined for an edge between two boards. */
export function boardAt(edge: Bytes | undefined): Bytes | undefined {
  if (edge === undefined) return undefined;
  const prefix = prefixOf(edge);
  return prefix === "" || prefix !== edge ? prefix : undefined;
}

/** The prefixes of the boards that the map counts. */
export function countedBoards(ranges: readonly Range[]): Bytes[] {
  return [...new Set(ranges.flatMap(({ low }) => boardAt(low) ?? []))];
}

/** The prefixes of the boards that go on from the range at `index` into a neighbour. */
export function boardsAcross(ranges: readonly Range[], index: number): Bytes[] {
  return [index > 0 ? ranges[index] : undefined, ranges[index + 1]].flatMap((range) => boardAt(range?.low) ?? []);
}

export interface Span<R> {
  /** The ranges that the board's keys fall in, each with its `low` and `count` within the board. */
  parts: R[];
  /** If not, there is one part. Its `count` is 0, or for the whole window's board an estimate. */
  isCounted: boolean;
}

export function spanOf<R extends CountedRange>(ranges: readonly R[], prefix: Bytes): Span<R> {
  const end = boardEnd(prefix);
  const within = ranges.slice(
    indexOfKey(ranges, prefix),
    firstWhere(ranges, ({ low }) => low >= end),
  );
  const isCounted = within.length !== 1;
  const parts = within.map((range, i) => {
    if (i > 0 || prefix === "") return { ...range, low: range.low.slice(prefix.length), count: range.first };
    return { ...range, low: "", count: isCounted ? range.last : 0 };
  });
  return { parts, isCounted };
}
