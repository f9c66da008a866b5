// Reading across a board's ranges, the same whether they are shards or files of final standings.
import type { Bytes } from "../bytes.ts";
import { itemAt, zip } from "../collections.ts";
import { fanOut } from "../protocol/fan-out.ts";
import type { OwnEntry } from "../protocol/ledger.ts";
import type { Slice, SliceQuery } from "../protocol/shard.ts";
import type { Ties } from "../ranking/digest.ts";
import type { Histogram } from "../ranking/histogram.ts";
import type { RangeMap } from "../ranking/range-map.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import type { ModeSettings, Rules } from "../rules/mode.ts";

/** A board as of one map. The counts of other ranges may trail those of the range being read. */
export interface Source {
  map: RangeMap;
  /** The board lies within one shard, and the map lacks its true size. Slices give that, as does `counted`. */
  uncounted?: boolean;
  /** Asks that shard for the size. */
  count?(): Promise<Pick<Source, "map" | "stale">>;
  asOf: number;
  /** Something is down, so what is read may be out of date. */
  stale: boolean;
  slice(index: number, query: SliceQuery): Promise<Slice>;
  slices: (index: number, queries: SliceQuery[]) => Promise<Slice[]>;
  positions(index: number, keys: Bytes[]): Promise<number[]>;
  /** For dense ranks: the ties in the ranges before the one at `index`. */
  tiesAbove(index: number): Promise<Ties>;
}

export interface Ranking extends Pick<ModeSettings, "ties" | "tiers"> {
  rules: Rules;
  /** The mode's name, which is part of an attachment's path. */
  mode: string;
}

/** A board, open or closed. */
export interface Readable {
  /** Its mode's id, window and segment, which stay the same through a replay and a closing. */
  readonly name: string;
  readonly ranking: Ranking;
  /** Runs `read` again if the map turns out to have changed. */
  read<T>(read: (source: Source) => Promise<T>): Promise<T>;
  own(player: string): Promise<OwnEntry | undefined>;
  /** The entries of those of the players who are on the board, in no order. */
  entriesOf(players: string[]): Promise<Entry[]>;
  histogram(): Promise<{ histogram: Histogram; stale: boolean }>;
  /** For a read that has failed: the histogram, if that can stand in for it. Otherwise it throws. */
  histogramAfter(error: unknown): Promise<{ histogram: Histogram; stale: boolean }>;
}

export function boardName(modeId: string, window: string, segment: string): string {
  return `${modeId}/${window}/${segment}`;
}

/** Consecutive entries. `position` is the first one's, from 0. */
export interface Stretch {
  entries: Entry[];
  position: number;
  total: number;
}

/** The smallest key after `key`. */
export function successor(key: Bytes): Bytes {
  return `${key}\0`;
}

/** The same source, with the board's size in its map. */
export async function counted(source: Source): Promise<Source> {
  return source.uncounted ? { ...source, ...(await source.count?.()), uncounted: false } : source;
}

/** Up to `count` entries from the ranges beyond the one at `index`, in board order. */
export async function beyond(source: Source, index: number, count: number, direction: 1 | -1): Promise<Entry[]> {
  const { ranges } = source.map;
  let entries: Entry[] = [];
  for (let i = index + direction; ranges[i] && entries.length < count; i += direction) {
    if (ranges[i]?.count === 0) continue;
    const wanted = count - entries.length;
    const query =
      direction > 0 ? { at: 0, before: 0, after: wanted } : { at: Number.MAX_SAFE_INTEGER, before: wanted, after: 0 };
    const found = unpackEntries((await source.slice(i, query)).entries);
    entries = direction > 0 ? [...entries, ...found] : [...found, ...entries];
  }
  return entries;
}

/** The board's size, with the range at `index` counted as it has just been read. */
export function totalWith(source: Source, index: number, slice: Slice): number {
  return source.map.total - itemAt(source.map.ranges, index).count + slice.count;
}

async function readRange(source: Source, index: number, query: SliceQuery): Promise<Stretch> {
  const slice = await source.slice(index, query);
  const position = source.map.before(index) + slice.position;
  return { entries: unpackEntries(slice.entries), position, total: totalWith(source, index, slice) };
}

function locate({ map }: Source, from: Bytes | number): [index: number, at: Bytes | number] {
  if (typeof from === "string") return [map.indexOfKey(from), from];
  const index = from === 0 ? 0 : Math.min(map.indexOfPosition(from), map.ranges.length - 1);
  return [index, from - map.before(index)];
}

/** Up to `count` entries from a key or a position on. It costs the same at any depth. */
export async function readFrom(source: Source, from: Bytes | number, count: number): Promise<Stretch> {
  if (source.map.ranges.length === 0) return { entries: [], position: 0, total: 0 };
  const [index, at] = locate(source, from);
  const stretch = await readRange(source, index, { at, before: 0, after: count });
  stretch.entries.push(...(await beyond(source, index, count - stretch.entries.length, 1)));
  return stretch;
}

/** About `maxBytes` of entries from a key or a position on, or none at the end. For walking a whole board. */
export async function scanFrom(source: Source, from: Bytes | number, maxBytes: number): Promise<Stretch> {
  const { ranges, total } = source.map;
  if (ranges.length === 0) return { entries: [], position: 0, total };
  for (let [index, at] = locate(source, from); ; [index, at] = [index + 1, 0]) {
    const stretch = await readRange(source, index, { at, before: 0, after: 2 ** 31, maxBytes });
    if (stretch.entries.length > 0 || index === ranges.length - 1) return stretch;
  }
}

/** Asks each range once about the questions whose keys fall in it, and returns the answers in the order of the questions. */
export async function askRanges<Q, T>(
  map: RangeMap,
  questions: Q[],
  keyOf: (question: Q) => Bytes,
  ask: (index: number, questions: Q[]) => Promise<T[]>,
): Promise<T[]> {
  const answers: T[] = [];
  const byRange = Map.groupBy(questions.entries(), ([, question]) => map.indexOfKey(keyOf(question)));
  await fanOut(byRange, async ([index, members]) => {
    const inside = members.map(([, question]) => question);
    for (const [[place], answer] of zip(members, await ask(index, inside))) answers[place] = answer;
  });
  return answers;
}

/** For each key, how many entries sort before it. */
export async function positionsOf(source: Source, keys: Bytes[]): Promise<number[]> {
  const { map } = source;
  if (map.ranges.length === 0) return keys.map(() => 0);
  return askRanges(
    map,
    keys,
    (key) => key,
    async (index, inside) => (await source.positions(index, inside)).map((at) => map.before(index) + at),
  );
}
