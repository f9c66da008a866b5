import { expect, test } from "vitest";
import { deliveredWithin, deliveriesIn } from "../../bench/rows/freshness.ts";

const reading = (...counts) =>
  deliveriesIn(
    ["0.075", "0.25", "+Inf"].map((le, i) => `rostrum_delivery_seconds_bucket{le="${le}"} ${counts[i]}\n`).join(""),
  );

test("the benchmark's freshness counts only what happened between two readings, and rounds up", () => {
  const [before, after] = [reading(5000, 5000, 5000), reading(5060, 5098, 5100)];
  expect([0.5, 0.98, 0.99].map((share) => deliveredWithin(before, after, share))).toEqual([75, 250, Infinity]);
  expect(() => deliveredWithin(before, before, 0.5)).toThrow("no delivery");
});
