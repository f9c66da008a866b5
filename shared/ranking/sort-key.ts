// The one order of a board. A key is the score, each tiebreaker, the time achieved and the player's
// id in UTF-8, encoded so that a better entry has a smaller key in plain byte order. Ascending and
// descending differ only in a sign here, so nothing else needs to know the direction.
import { type Bytes, edgeWithout, fromUtf8, utf8 } from "../bytes.ts";
import { itemAt } from "../collections.ts";
import type { Whole } from "../rules/decimal.ts";
import type { Order, Rules } from "../rules/mode.ts";
import { prefixOf } from "./prefix.ts";

export const COLUMN_BYTES = 7;
const TIME_BYTES = 6;
const WORD = 2 ** 32;
/** Biases that make the high part of a negative value sort first. */
const COLUMN_BIAS = 2 ** 23;
const TIME_BIAS = 2 ** 14;

export type Columns = Pick<Rules, "order" | "tiebreakers">;

export interface KeyParts {
  /** The score in units, then the tiebreakers. */
  columns: number[];
  achievedAt: number;
  player: string;
}

export function orderOf(rules: Columns, column: number): Order {
  return column === 0 ? rules.order : itemAt(rules.tiebreakers, column - 1).order;
}

export function encodeColumn(value: Whole, order: Order): Bytes {
  // A sum can be out of range while a restore has half folded it, or for good in a window that was refilled.
  const safe = typeof value === "number" ? value : Math.sign(Number(value)) * Number.MAX_SAFE_INTEGER;
  const signed = order === "desc" ? -safe : safe;
  const high = Math.floor(signed / WORD) + COLUMN_BIAS;
  const low = signed >>> 0;
  // oxfmt-ignore
  return String.fromCharCode(
    high >>> 16, (high >>> 8) & 0xff, high & 0xff,
    low >>> 24, (low >>> 16) & 0xff, (low >>> 8) & 0xff, low & 0xff,
  );
}

function encodeTime(time: number): Bytes {
  const high = Math.floor(time / WORD) + TIME_BIAS;
  const low = time >>> 0;
  return String.fromCharCode(high >>> 8, high & 0xff, low >>> 24, (low >>> 16) & 0xff, (low >>> 8) & 0xff, low & 0xff);
}

function readNumber(key: Bytes, at: number, length: number, bias: number): number {
  let value = 0;
  for (let i = 0; i < length - 4; i++) value = value * 256 + key.charCodeAt(at + i);
  value -= bias;
  for (let i = length - 4; i < length; i++) value = value * 256 + key.charCodeAt(at + i);
  return value;
}

/** The column that starts at `at`, on the ascending scale. */
export function columnAt(bytes: Bytes, at: number): number {
  return readNumber(bytes, at, COLUMN_BYTES, COLUMN_BIAS);
}

export function timeAt(bytes: Bytes, at: number): number {
  return readNumber(bytes, at, TIME_BYTES, TIME_BIAS);
}

export function decodeColumn(key: Bytes, column: number, order: Order): number {
  const signed = columnAt(key, column * COLUMN_BYTES);
  return order === "desc" ? 0 - signed : signed;
}

export function encodeKey(rules: Columns, columns: readonly Whole[], achievedAt: number, player: string): Bytes {
  let key = "";
  for (const [i, column] of columns.entries()) key += encodeColumn(column, orderOf(rules, i));
  return key + encodeTime(achievedAt) + utf8(player);
}

/** The score and the tiebreakers. */
export function columnCount(rules: Columns): number {
  return 1 + rules.tiebreakers.length;
}

function columnBytes(rules: Columns): number {
  return columnCount(rules) * COLUMN_BYTES;
}

export function decodeKey(rules: Columns, key: Bytes): KeyParts {
  const columns: number[] = [];
  for (let i = 0; i <= rules.tiebreakers.length; i++) columns.push(decodeColumn(key, i, orderOf(rules, i)));
  const achievedAt = timeAt(key, columnBytes(rules));
  return { columns, achievedAt, player: playerOf(rules, key) };
}

export function playerOf(rules: Columns, key: Bytes): string {
  return fromUtf8(key.slice(columnBytes(rules) + TIME_BYTES));
}

/** A small integer that is the same for two keys of one player, and seldom for others. */
export function playerHash(rules: Columns, key: Bytes): number {
  let hash = 0;
  for (let i = columnBytes(rules) + TIME_BYTES; i < key.length; i++) hash = Math.imul(hash, 131) + key.charCodeAt(i);
  return hash & 0x3fffffff;
}

/** The key without its player. */
export function placeOf(rules: Columns, key: Bytes): Bytes {
  return key.slice(0, columnBytes(rules) + TIME_BYTES);
}

/** What entries that share a rank have in common. It sorts just before the first of them. */
export function tieOf(rules: Columns, key: Bytes): Bytes {
  return key.slice(0, columnBytes(rules));
}

/** Sorts after every key that starts with `prefix` and a column or a time, whose first byte is never 0xff. */
export function justAfter(prefix: Bytes): Bytes {
  return `${prefix}\xff`;
}

/** As edgeWithout, for an edge between stored keys. One too short to reach the id only looks as if it ended in it. */
export function keyEdgeWithout(rules: Columns, edge: Bytes, player: string): Bytes {
  return edge.slice(prefixOf(edge).length + columnBytes(rules) + TIME_BYTES) === utf8(player)
    ? edgeWithout(edge, utf8(player))
    : edge;
}
