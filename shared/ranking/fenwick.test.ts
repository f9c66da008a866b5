import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { Fenwick } from "./fenwick.ts";

test("prefix sums and searches agree with a plain array, empty counts included", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(4), { maxLength: 70, size: "max" }), (counts) => {
      const tree = new Fenwick(counts);
      const holders = counts.flatMap((count, index) => Array(count).fill(index));
      const indexes = [...counts.keys(), counts.length];
      expect(tree.total).toBe(holders.length);
      expect(indexes.map((i) => tree.before(i))).toEqual(indexes.map((i) => holders.filter((at) => at < i).length));
      expect(holders.map((_, position) => tree.find(position))).toEqual(holders);
      expect(tree.find(holders.length)).toBe(counts.length);
    }),
  );
});

test("counts past 2^32 exactly", () => {
  const tree = new Fenwick([2 ** 32, 1, 2 ** 40]);
  expect(tree.total).toBe(2 ** 40 + 2 ** 32 + 1);
  expect([tree.find(2 ** 32 - 1), tree.find(2 ** 32), tree.find(2 ** 32 + 1)]).toEqual([0, 1, 2]);
});
