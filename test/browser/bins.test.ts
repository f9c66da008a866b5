import * as fc from "fast-check";
import { expect, test } from "vitest";
import { binsOf } from "../../console/board/bins.ts";

function histogramOf(buckets: { from: number; to: number; count: number }[]) {
  return { buckets, total: buckets.reduce((sum, { count }) => sum + count, 0) };
}

test("every player is in a bin, and every score has one", async () => {
  const span = fc.oneof(fc.nat(5), fc.nat(1e9));
  const shapes = fc.array(fc.tuple(span, span, fc.integer({ min: 1, max: 1e5 })), { minLength: 1, maxLength: 50 });
  await fc.assert(
    fc.property(shapes, fc.integer(), fc.nat(6), (drawn, start, decimals) => {
      let units = start;
      const histogram = histogramOf(
        drawn.map(([gap, width, count]) => ({
          from: (units += gap + 1) / 10 ** decimals,
          to: (units += width) / 10 ** decimals,
          count,
        })),
      );
      const { counts, indexOf } = binsOf(histogram, decimals);
      expect(counts.length).toBeLessThanOrEqual(32);
      expect(counts.reduce((sum, count) => sum + count)).toBeCloseTo(histogram.total, 3);
      expect([indexOf(-1e15), indexOf(1e15)]).toEqual([0, counts.length - 1]);
    }),
  );
});

test("buckets of equal count become bins whose heights show the density", () => {
  const histogram = histogramOf([
    { from: 0, to: 1, count: 6 },
    { from: 2, to: 7, count: 6 },
  ]);
  expect(binsOf(histogram, 0).counts).toEqual([3, 3, 1, 1, 1, 1, 1, 1]);
});

test("one wild score does not squash the rest into a bin", () => {
  const ordinary = Array.from({ length: 49 }, (_, index) => ({ from: index * 10, to: index * 10 + 9, count: 10 }));
  const { counts, high } = binsOf(histogramOf([...ordinary, { from: 1e9, to: 1e9, count: 1 }]), 0);
  expect(high).toBeLessThan(2000);
  expect(counts.at(-1)).toBe(1);
  expect(counts.filter((count) => count > 1).length).toBeGreaterThan(8);
});
