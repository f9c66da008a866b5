import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** By the counter names of workers/metered.ts, for one score or one read. */
export type Tally = Record<string, number>;

/** Measured on the local runtime by rows/counts.ts. */
export interface Counts {
  players: number;
  boards: number;
  /** Of one board. The same players can take half as many again, by the luck of the splits. */
  shards: number;
  /** A returning player's score, in batches of 500, and alone at 500 a second. */
  batched: Tally;
  single: Tally;
  /** A player's first score, with their name, and the later expiry of one score. */
  first: Tally;
  expiry: Tally;
  /** The average score of a player who has more than fit in their row and comes in sessions of 4, and its expiry. */
  veteran: Tally;
  veteranExpiry: Tally;
  /** Reads at 500 a second through one isolate. */
  top: Tally;
  rank: Tally;
}

const FILE = join(import.meta.dirname, "counts.json");

/** The sum of a counter and of those beneath it: "calls.shard" covers "calls.shard.apply". */
export function total(tally: Tally, counter: string): number {
  return Object.entries(tally).reduce(
    (sum, [name, value]) => sum + (`${name}.`.startsWith(`${counter}.`) ? value : 0),
    0,
  );
}

export function loadCounts(): Counts {
  return JSON.parse(readFileSync(FILE, "utf8")) as Counts;
}

export function saveCounts(counts: Counts): void {
  writeFileSync(FILE, `${JSON.stringify(counts, null, 2)}\n`);
}
