import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { edgeBetween } from "../bytes.ts";
import { boardEnd, prefixOf, segmentOf, segmentPrefix } from "./prefix.ts";
import { encodeKey, keyEdgeWithout } from "./sort-key.ts";
import { boardAt } from "./spans.ts";

const RULES = { order: "desc", tiebreakers: [] } as const;
/** From few letters, so that one often begins another. */
const segment = fc.string({ unit: fc.constantFrom("a", "b", " ", "ÿ", "😀"), maxLength: 3 });
const key = fc.maxSafeInteger().map((score) => encodeKey(RULES, [score], 0, "ana"));

test("each board is one range of keys, and a stored key gives its board back", () => {
  return fc.assert(
    fc.property(segment, segment, key, (own, other, sortKey) => {
      const stored = segmentPrefix(own) + sortKey;
      const prefix = segmentPrefix(other);
      expect(segmentOf(prefixOf(stored))).toBe(own);
      expect(stored >= prefix && stored < boardEnd(prefix)).toBe(own === other);
    }),
  );
});

test("an edge falls inside a board only if that board is on both sides of it", () => {
  return fc.assert(
    fc.property(segment, segment, key, key, (a, b, keyA, keyB) => {
      const [before, after] = [segmentPrefix(a) + keyA, segmentPrefix(b) + keyB].sort();
      fc.pre(before !== after);
      expect(boardAt(edgeBetween(before, after))).toBe(a === b ? segmentPrefix(a) : undefined);
    }),
  );
});

test("an edge behind a prefix loses an erased id, and divides the keys as before", () => {
  const [before, edge] = ["player-a", "player-b"].map((id) => segmentPrefix("r:eu") + encodeKey(RULES, [1], 0, id));
  const scrubbed = keyEdgeWithout(RULES, edge, "player-b");
  expect([scrubbed.includes("player-b"), before < scrubbed, scrubbed <= edge]).toEqual([false, true, true]);
});
