import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { childrenOf, holds, ledgerIndexes, ledgerOf, modulusOf, nextHolder } from "./ledger-map.ts";

test("after any splits, a player has one ledger, which the map names and any older map leads to", () => {
  return fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 5 }),
      fc.array(fc.nat(), { maxLength: 8 }),
      fc.string(),
      (partitions, picks, player) => {
        const shares = new Map(ledgerIndexes({ partitions }).map((index) => [index, { index, partitions }]));
        for (const pick of picks) {
          const parent = [...shares.values()][pick % shares.size];
          const index = parent.index + modulusOf(parent);
          parent.modulus = 2 * modulusOf(parent);
          shares.set(index, { ...parent, index });
        }
        const splits = [...shares.values()].flatMap(childrenOf).sort((a, b) => a - b);
        expect(new Set(ledgerIndexes({ partitions, splits }))).toEqual(new Set(shares.keys()));
        const owner = ledgerOf(player, { partitions, splits });
        expect([...shares.values()].filter((share) => holds(share, player))).toEqual([shares.get(owner)]);
        let index = ledgerOf(player, { partitions });
        for (const _ of picks) index = nextHolder(shares.get(index), player);
        expect(index).toBe(owner);
      },
    ),
  );
});
