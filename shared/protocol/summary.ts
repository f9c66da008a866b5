import type { Bytes } from "../bytes.ts";
import type { Ties } from "../ranking/digest.ts";

/** A shard's size. Absolute and ordered, so that a repeated or late report is harmless. */
export interface Tally {
  /** Rises with each journal row, and never falls. */
  saves: number;
  /** The changes that have had an effect. A reset takes back those since the last save, and another save then follows. */
  version: number;
  count: number;
  /** Of the packed entries. An estimate, until each page that has changed is loaded. */
  bytes: number;
}

export interface Summary extends Tally {
  /** The boards of its first and last entries, which are the only ones that can go on in another shard. */
  ends: [prefix: Bytes, count: number][];
  /** On the board of its last entry, once it has been asked to report them. */
  ties?: Ties;
}

export function isNewer(a: Tally, b: Tally): boolean {
  return (a.saves - b.saves || a.version - b.version) > 0;
}
