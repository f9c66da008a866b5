import { describe, expect, test } from "vitest";
import { fc, seeded } from "../../test/workerd/support/properties.ts";
import { adjustBins, Histogram, sampleBins, scaleBins } from "./histogram.ts";
import { BOARD } from "../limits.ts";
import { encodeKey } from "./sort-key.ts";

const RULES = { order: "asc", tiebreakers: [] };

function countBelow(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Samples sorted scores as `shards` equal ranges, whose edges may cut through a tie. */
function sample(scores, step, shards) {
  const keys = scores.map((score, i) => encodeKey(RULES, [score], i, "p"));
  return Array.from({ length: shards }, (_, i) => {
    const own = keys.slice(Math.floor((keys.length * i) / shards), Math.floor((keys.length * (i + 1)) / shards));
    return sampleBins({ count: own.length, key: (at) => own[at], position: (key) => countBelow(own, key) }, step);
  }).flat();
}

function worstError(scores, histogram) {
  const probes = scores.flatMap((score) => [score - 1, score, score + 1]);
  return probes.reduce((worst, at) => Math.max(worst, Math.abs(histogram.better(at) - countBelow(scores, at))), 0);
}

const ascending = (scores) => scores.toSorted((a, b) => a - b);
const anyScores = fc
  .array(fc.oneof(fc.nat(5), fc.integer(), fc.integer({ min: 1000, max: 1040 })), { maxLength: 200, size: "max" })
  .map(ascending);
const countOf = (bins) => bins.reduce((sum, bin) => sum + bin[2], 0);

test("an estimate is off by less than the sampling step", async () => {
  await fc.assert(
    fc.property(anyScores, fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 5 }), (scores, step, shards) => {
      const histogram = new Histogram(sample(scores, step, shards));
      expect(histogram.total).toBe(scores.length);
      expect(worstError(scores, histogram)).toBeLessThan(step);
    }),
  );
});

describe("on a board of 20,000", () => {
  const SIZE = 20_000;
  const errorOn = (draw) => {
    const random = seeded(7);
    const scores = ascending(Array.from({ length: SIZE }, () => draw(random)));
    return worstError(scores, new Histogram(sample(scores, Math.floor(SIZE / BOARD.quantiles), 16)));
  };

  test.for(
    Object.entries({
      skewed: (random) => Math.floor(1e12 / (1 + random(1e6)) ** 1.5),
      bunched: (random) => (random(100) === 0 ? random(2 ** 52) : 5000 + random(12)),
      "clustered far apart": (random) => random(3) * 1e14 + random(3000),
    }),
  )("%s scores are within the promised half percent", ([, draw]) => {
    expect(errorOn(draw)).toBeLessThanOrEqual(SIZE * 0.005);
  });

  test("equal scores are exact", () => expect(errorOn(() => 42)).toBe(0));
});

test("coarse bins are few, share no score, and each counts exactly the scores inside it", async () => {
  await fc.assert(
    fc.property(anyScores, fc.integer({ min: 1, max: 10 }), (scores, most) => {
      const bins = new Histogram(sample(scores, 3, 4)).coarse(most);
      expect(bins.length).toBeLessThanOrEqual(most);
      expect(countOf(bins)).toBe(scores.length);
      for (const [from, to, count] of bins) expect(scores.filter((at) => from <= at && at <= to)).toHaveLength(count);
    }),
  );
});

test("scaled bins add up to the new count", async () => {
  await fc.assert(
    fc.property(anyScores, fc.nat(1000), (scores, count) => {
      expect(countOf(scaleBins(sample([...scores, 2 ** 40], 4, 1), count))).toBe(count);
    }),
  );
});

test("an entry is counted in and out of its bin, or gets a new one", () => {
  const bins = [
    [1, 3, 2],
    [9, 9, 1],
  ];
  adjustBins(bins, 3, -1);
  adjustBins(bins, 9, 1);
  adjustBins(bins, 5, 1);
  expect(bins).toEqual([
    [1, 3, 1],
    [5, 5, 1],
    [9, 9, 2],
  ]);
});
