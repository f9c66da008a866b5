import { expect, test } from "vitest";
import { segmentPrefix } from "../ranking/prefix.ts";
import { pack } from "../ranking/records.ts";
import { labelOf } from "../rules/label.ts";
import { movesAtTop, type RoutedShard, topOf } from "./top.ts";

const [EU, US] = [segmentPrefix("region:eu"), segmentPrefix("region:us")];
const [RED, TEAMS] = [segmentPrefix(labelOf({ team: "red" })), segmentPrefix(labelOf({ teams: true }))];
const mapOf = (...ranges: [low: string, count: number][]) => ranges.map(([low, count], id) => ({ id, low, count }));
const SHARDS: RoutedShard[] = mapOf(["", 500], ["m", 500], [`${US}m`, 500]);
SHARDS[1].ends = [[US, 200]];
const move = (from: string, to: string) => pack(from, null) + pack(to, "value");

test.each([
  ["into the first shard", move("x", "b"), true],
  ["out of the first shard", move("b", "x"), true],
  ["below the first shard", move("x", "n"), false],
  ["on a board within one shard", move(`${EU}x`, `${EU}y`), true],
  ["on the teams' board", move(`${TEAMS}x`, `${TEAMS}b`), true],
  ["among a team's contributions", move(`${RED}x`, `${RED}b`), false],
  ["into a segment's first shard", move(`${US}x`, `${US}b`), true],
  ["below a segment's first shard", move(`${US}x`, `${US}n`), false],
])("a move %s goes whole or not at all", (_where, changes, goes) => {
  const deep = move("y", "z");
  expect(movesAtTop(SHARDS, deep + changes + deep)).toBe(goes ? changes : "");
});

test("a delete with no new key goes too", () => {
  expect(movesAtTop(SHARDS, move("y", "z") + pack("b", null))).toBe(pack("b", null));
});

test("the top of a board reaches past shards that hold few of its entries", () => {
  const inherited = mapOf(["", 0], ["c", 40], ["e", 70], ["g", 900]);
  expect(topOf(inherited, "")).toEqual({ end: "g", spansShards: true, isSpread: true });
  expect(topOf(SHARDS, "")).toEqual({ end: "m", spansShards: true, isSpread: false });
  expect(topOf(SHARDS, EU)).toMatchObject({ spansShards: false, isSpread: false });
});

test("other boards' entries in a shard do not count as above a board's top", () => {
  expect(topOf(mapOf(["", 500], [`${US}m`, 500], [`${US}t`, 500]), US)).toMatchObject({ end: `${US}t` });
  const [whole, shared, ...rest] = SHARDS;
  const holding = (count: number) => [whole, { ...shared, ends: [[US, count]] as [string, number][] }, ...rest];
  expect(movesAtTop(holding(99), move(`${US}x`, `${US}n`))).not.toBe("");
  expect(movesAtTop(holding(100), move(`${US}x`, `${US}n`))).toBe("");
});
