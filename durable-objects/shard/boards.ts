// The boards among a shard's entries. Each is one run of them, found by its prefix.
import { type Bytes, edgeBetween } from "../../shared/bytes.ts";
import { range } from "../../shared/collections.ts";
import { BOARD } from "../../shared/limits.ts";
import type { Delivery } from "../../shared/protocol/delivery.ts";
import type { Cut, Leaders, Sample, Slice, SliceQuery } from "../../shared/protocol/shard.ts";
import type { Summary } from "../../shared/protocol/summary.ts";
import { type Digest, NO_TIES, type Ties } from "../../shared/ranking/digest.ts";
import { sampleBins, type Sorted } from "../../shared/ranking/histogram.ts";
import { boardEnd, prefixOf, segmentOf } from "../../shared/ranking/prefix.ts";
import { keyAt, packAll, recordEnd, unpackEntries } from "../../shared/ranking/records.ts";
import { isPlayerBoard, parseLabel } from "../../shared/rules/label.ts";
import type { Entries } from "./entries.ts";

/** How far a cut may move, as a share of a part. Three quarters of a shard, grown so at both ends, still fit one. */
const CUT_SLACK = 1 / 6;

/** One board's entries here, under its own keys and positions. It is valid until the entries next change. */
export class BoardEntries implements Sorted {
  readonly prefix: Bytes;
  /** The entries of earlier boards. */
  readonly start: number;
  readonly count: number;
  readonly #entries: Entries;

  constructor(entries: Entries, prefix: Bytes) {
    this.prefix = prefix;
    this.start = entries.position(prefix);
    this.count = entries.position(boardEnd(prefix)) - this.start;
    this.#entries = entries;
  }

  key(position: number): Bytes {
    return this.#entries.key(this.start + position).slice(this.prefix.length);
  }

  /** A cursor's key comes from outside, and may sort after the whole board. */
  position(key: Bytes): number {
    return Math.min(this.count, this.#entries.position(this.prefix + key) - this.start);
  }

  /** The entries at positions [from, to), packed. */
  read(from: number, to: number, maxBytes?: number): Bytes {
    const { prefix, start, count } = this;
    const packed = this.#entries.read(start + from, start + Math.min(to, count), maxBytes);
    if (prefix === "") return packed;
    return packAll(unpackEntries(packed).map(({ key, value }) => ({ key: key.slice(prefix.length), value })));
  }

  slice({ at, before, after, probe, maxBytes, columns }: SliceQuery): Slice {
    const position = typeof at === "number" ? Math.min(at, this.count) : this.position(at);
    const entries = this.read(Math.max(0, position - before), position + after, maxBytes);
    const slice: Slice = { count: this.count, position, entries };
    if (probe !== undefined) slice.probed = this.#entries.has(this.prefix + probe);
    if (columns !== undefined) slice.digest = this.digest(position, columns);
    return slice;
  }

  /** Of its first `count` entries. */
  digest(count: number, columns: number): Digest {
    return this.#entries.digest(this.start, this.start + count, columns);
  }

  /** `total` is the board's size in all shards. */
  sample(total: number): Sample {
    const step = Math.max(1, Math.floor(Math.max(total, this.count) / BOARD.quantiles));
    return { prefix: this.prefix, step, bins: sampleBins(this, step) };
  }
}

function boardAround(entries: Entries, position: number): BoardEntries {
  return new BoardEntries(entries, prefixOf(entries.key(position)));
}

/** Each board from a stored key on, which must not fall inside one. */
export function* boardsFrom(entries: Entries, from: Bytes): Generator<BoardEntries> {
  for (let position = entries.position(from); position < entries.count;) {
    const board = boardAround(entries, position);
    yield board;
    position += board.count;
  }
}

/** The prefixes of the boards that these deliveries name, whether or not they changed anything. */
export function boardsIn(deliveries: Delivery[]): Set<Bytes> {
  const prefixes = new Set<Bytes>();
  for (const { changes } of deliveries)
    for (let at = 0; at < changes.length; at = recordEnd(changes, at)) prefixes.add(prefixOf(keyAt(changes, at)));
  return prefixes;
}

export function endsOf(entries: Entries): Summary["ends"] {
  if (entries.count === 0) return [];
  const first = boardAround(entries, 0);
  const boards = first.count === entries.count ? [first] : [first, boardAround(entries, entries.count - 1)];
  return boards.map(({ prefix, count }) => [prefix, count]);
}

export function lastBoardTies(entries: Entries, columns: number): Ties {
  if (entries.count === 0) return NO_TIES;
  const board = boardAround(entries, entries.count - 1);
  return board.digest(board.count, columns).ties;
}

/** `parts` is at most the number of entries. */
export function cutsOf(entries: Entries, parts: number): Cut[] {
  const slack = Math.floor((CUT_SLACK * entries.count) / parts);
  return range(parts - 1).map((i) => {
    const even = Math.floor((entries.count * (i + 1)) / parts);
    const { start, count } = boardAround(entries, even);
    const nearest = even - start <= count / 2 ? start : start + count;
    const position = Math.abs(nearest - even) <= slack ? nearest : even;
    return { position, low: edgeBetween(entries.key(position - 1), entries.key(position)) };
  });
}

/** A league's groups and the boards of contributions are many, and their first places are no news. */
function hasLeader({ prefix }: BoardEntries): boolean {
  const label = segmentOf(prefix);
  return isPlayerBoard(label) || parseLabel(label).teams === true;
}

export function leadersOf(entries: Entries, since: number, from: Bytes, limit: number): Omit<Leaders, "summary"> {
  if (entries.count === 0) return { keys: [], next: null };
  const changed = entries.changed.since(since);
  const boards = changed
    ? new Set([prefixOf(entries.key(0)), ...changed])
        .values()
        .filter((prefix) => prefix >= from)
        .map((prefix) => new BoardEntries(entries, prefix))
        .filter(({ count }) => count > 0)
    : boardsFrom(entries, from);
  const found = [...boards.filter(hasLeader).take(limit + 1)];
  return { keys: found.slice(0, limit).map(({ start }) => entries.key(start)), next: found[limit]?.prefix ?? null };
}
