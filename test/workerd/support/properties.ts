// What the property tests share: one seed, and the plain sorted array that they compare against.
import * as fc from "fast-check";
import type { Change, Entry } from "../../../shared/ranking/records.ts";

fc.configureGlobal({ seed: 20261016, numRuns: 100 });

export { fc };

/** Few distinct bytes, so that keys repeat and are prefixes of each other. */
export const shortKey = fc.string({ unit: fc.constantFrom("\0", "a", "\x80", "\xff"), minLength: 1, maxLength: 4 });

export const change = fc.record({
  key: shortKey,
  value: fc.option(fc.string({ unit: fc.constantFrom("\0", "v", "\xff"), maxLength: 300, size: "medium" }), {
    freq: 3,
  }),
});

/** The entries that these changes leave, in key order. */
export function sortedAfter(changes: Iterable<Change>): Entry[] {
  const values = new Map<string, string | null>();
  for (const { key, value } of changes) values.set(key, value);
  return [...values]
    .flatMap(([key, value]) => (value === null ? [] : { key, value }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** Whole numbers below a bound, the same for the same seed, for data too large to shrink. */
export function seeded(seed: number) {
  let state = seed;
  return (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
