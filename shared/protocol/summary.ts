/** A shard's count. Absolute and ordered, so that a repeated or late report is harmless. */
export interface Summary {
  /** Rises with each journal row, and never falls. */
  saves: number;
  /** The changes that have had an effect. A reset takes back those since the last save, and another save then follows. */
  version: number;
  count: number;
}

export function isNewer(a: Summary, b: Summary): boolean {
  return (a.saves - b.saves || a.version - b.version) > 0;
}
