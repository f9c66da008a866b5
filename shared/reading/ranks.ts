import type { Bytes } from "../bytes.ts";
import { tieOf } from "../ranking/sort-key.ts";
import { positionsOf, type Ranking, type Source } from "./source.ts";

/** The rank that each sort key has, or would have. */
export async function ranksOf(source: Source, { rules, ties }: Ranking, keys: Bytes[]): Promise<number[]> {
  const places = ties === "earliest" ? keys : keys.map((key) => tieOf(rules, key));
  return (await positionsOf(source, places)).map((position) => position + 1);
}
