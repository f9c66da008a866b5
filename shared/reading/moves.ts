// Where a score has moved its player from, and to. Both ranks are among the other players, so the player's own
// entry must not be counted: it is on the board by now, and may be ahead of either key.
import type { Bytes } from "../bytes.ts";
import { itemAt, zip } from "../collections.ts";
import { justAfter, playerOf, tieOf } from "../ranking/sort-key.ts";
import { ranksOf } from "./ranks.ts";
import { positionsOf, type Ranking, type Source, successor } from "./source.ts";

/** A player's sort key after one score, and before it if they had one. */
export interface Move {
  key: Bytes;
  previous?: Bytes;
}

export interface MoveRanks {
  rank: number;
  previous_rank: number | null;
}

/** Those of the entries that push what is behind them down a rank. A dense rank is still taken if another shares it. */
async function takingARank(source: Source, { rules, ties }: Ranking, keys: Bytes[]): Promise<Set<Bytes>> {
  const bounds = keys.flatMap((key) =>
    ties === "dense" ? [tieOf(rules, key), justAfter(tieOf(rules, key))] : [key, successor(key)],
  );
  const positions = await positionsOf(source, bounds);
  return new Set(keys.filter((_, i) => itemAt(positions, 2 * i + 1) - itemAt(positions, 2 * i) === 1));
}

/** `moves` are in the order in which they were made, and the board shows each player's last. */
export async function ranksOfMoves(source: Source, ranking: Ranking, moves: Move[]): Promise<MoveRanks[]> {
  const { rules, ties } = ranking;
  const shown = new Map(moves.map(({ key }) => [playerOf(rules, key), key]));
  const placeOf = (key: Bytes): Bytes => (ties === "earliest" ? key : tieOf(rules, key));
  const ownAhead = (key: Bytes): Bytes | undefined => {
    const own = shown.get(playerOf(rules, key));
    return own !== undefined && placeOf(own) < placeOf(key) ? own : undefined;
  };
  const keys = [...new Set(moves.flatMap(({ key, previous }) => [key, previous ?? key]))];
  const [onBoard, taking] = await Promise.all([
    ranksOf(source, ranking, keys),
    takingARank(source, ranking, [...new Set(keys.flatMap((key) => ownAhead(key) ?? []))]),
  ]);
  const ranks = new Map(zip(keys, onBoard));
  // The counts of other shards may not have the player's entry yet.
  const rankOf = (key: Bytes): number => Math.max(1, (ranks.get(key) ?? 1) - Number(taking.has(ownAhead(key) ?? "")));
  return moves.map(({ key, previous }) => ({
    rank: rankOf(key),
    previous_rank: previous === undefined ? null : rankOf(previous),
  }));
}
