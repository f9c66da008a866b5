// A digest sums up a run of one board's entries, and the digests of two neighbouring runs join into one.
// So dense ranks and team totals come from the digests of pages, shards or chunks, without reading their entries.
import { type Bytes, fromBlob, toBlob } from "../bytes.ts";
import { addWhole, type Whole } from "../rules/decimal.ts";
import { HEADER_BYTES, recordEnd } from "./records.ts";
import { COLUMN_BYTES, columnAt, timeAt } from "./sort-key.ts";

/** A tie is the entries that have the same score and tiebreakers, even if that is only one. */
export interface Ties {
  count: number;
  /** The first and last of them, as `tieOf` gives them. One that no neighbouring run can share may be absent. */
  first?: Bytes;
  last?: Bytes;
}

export interface Digest {
  ties: Ties;
  /** Of each column, on the ascending scale of the sort key. Empty if there is no entry. */
  sums: Whole[];
  /** The latest time achieved. Meaningless if there is no entry. */
  latest: number;
}

export const NO_TIES: Ties = { count: 0 };
export const EMPTY_DIGEST: Digest = { ties: NO_TIES, sums: [], latest: 0 };

/** `above` is the run that comes first. */
export function joinTies(above: Ties, below: Ties): Ties {
  if (above.count === 0 || below.count === 0) return above.count === 0 ? below : above;
  const isShared = above.last !== undefined && above.last === below.first;
  return { count: above.count + below.count - Number(isShared), first: above.first, last: below.last };
}

export function joinDigests(above: Digest, below: Digest): Digest {
  if (above.ties.count === 0 || below.ties.count === 0) return above.ties.count === 0 ? below : above;
  return {
    ties: joinTies(above.ties, below.ties),
    sums: above.sums.map((total, i) => addWhole(total, below.sums[i] ?? 0)),
    latest: Math.max(above.latest, below.latest),
  };
}

/** A copy, since a slice would keep the whole page that it was cut from. */
function tieAt(packed: Bytes, at: number, columns: number): Bytes {
  return fromBlob(toBlob(packed.slice(at, at + columns * COLUMN_BYTES)));
}

/** Of packed entries in board order. Each key has `prefixBytes` of prefix, and then `columns` columns. */
export function digestOf(packed: Bytes, columns: number, prefixBytes = 0): Digest {
  if (packed === "") return EMPTY_DIGEST;
  const sums = Array.from({ length: columns }, (): Whole => 0);
  const previous = new Float64Array(columns).fill(NaN);
  let [count, latest, key] = [0, -Infinity, 0];
  for (let at = 0; at < packed.length; at = recordEnd(packed, at)) {
    key = at + HEADER_BYTES + prefixBytes;
    let isTied = true;
    for (let i = 0; i < columns; i++) {
      const value = columnAt(packed, key + i * COLUMN_BYTES);
      isTied &&= value === previous[i];
      previous[i] = value;
      sums[i] = addWhole(sums[i] ?? 0, value);
    }
    if (!isTied) count++;
    latest = Math.max(latest, timeAt(packed, key + columns * COLUMN_BYTES));
  }
  const ties = { count, first: tieAt(packed, HEADER_BYTES + prefixBytes, columns), last: tieAt(packed, key, columns) };
  return { ties, sums, latest };
}

/** For each of some consecutive runs, the ties of all those before it. */
export function tiesBefore(runs: Ties[]): Ties[] {
  let above = NO_TIES;
  return [above, ...runs.map((run) => (above = joinTies(above, run)))];
}
