import { expect, test } from "vitest";
import { fc, seeded, shortKey } from "../../test/workerd/support/properties.ts";
import { sum } from "../collections.ts";
import { SkipList } from "./skip-list.ts";

function expectSame(list, model, probes) {
  let total = 0;
  const runs = model.map(({ low, weight }) => ({ low, value: low, weight, before: (total += weight) - weight }));
  expect(list.runs()).toEqual(runs);
  expect(list.total).toBe(total);
  expect(probes.map((key) => list.find(key))).toEqual(probes.map((key) => runs.findLast(({ low }) => low <= key)));
  const holders = runs.flatMap((run) => Array(run.weight).fill(run.low));
  expect(holders.map((_, position) => list.at(position).low)).toEqual(holders);
}

function play(steps) {
  const list = new SkipList("");
  const model = [{ low: "", weight: 0 }];
  // Each run is summed up as its name and weight, so a summary that outlives a change shows.
  const weightOf = (low) => model.find((run) => run.low === low).weight;
  const summing = { empty: "", of: (low) => `${low}=${weightOf(low)} `, join: (a, b) => a + b };
  for (const [i, [kind, key, amount]] of steps.entries()) {
    if (steps.length < 200 || i % 100 === 0) {
      const [before, inside] = [model.slice(0, amount), model.slice(amount, model.length - (i % 3))];
      const from = sum(before, ({ weight }) => weight);
      expect(list.fold(from, from + sum(inside, ({ weight }) => weight), summing)).toBe(
        inside.map(({ low, weight }) => (weight > 0 ? `${low}=${weight} ` : "")).join(""),
      );
    }
    const index = model.findLastIndex(({ low }) => low <= key);
    const run = model[index];
    const part = Math.min(amount, run.weight);
    if (kind === "grow" || kind === "shrink") {
      const delta = kind === "grow" ? amount : -part;
      list.update(key, () => delta);
      run.weight += delta;
    } else if (kind === "split" && run.low !== key) {
      list.split(key, key, part);
      run.weight -= part;
      model.splice(index + 1, 0, { low: key, weight: part });
    } else if (kind === "join" && index > 0) {
      list.join(run.low);
      model[index - 1].weight += model.splice(index, 1)[0].weight;
    }
  }
  expectSame(
    list,
    model,
    steps.slice(-200).map(([, key]) => key),
  );
  return model.length;
}

const KINDS = ["grow", "grow", "shrink", "split", "split", "join"];

test("agrees with an array of runs under any updates, splits and joins", async () => {
  const step = fc.tuple(fc.constantFrom(...KINDS), shortKey, fc.nat(9));
  await fc.assert(fc.property(fc.array(step, { maxLength: 150, size: "max" }), (steps) => void play(steps)));
});

test("keeps its spans right with enough runs to use the upper levels", () => {
  const random = seeded(1);
  const steps = Array.from({ length: 12_000 }, () => [KINDS[random(6)], String(random(1e9)), random(6)]);
  expect(play(steps)).toBeGreaterThan(1500);
});

test("refuses a position past the end and a split outside its run", () => {
  const list = new SkipList("");
  list.update("", () => 3);
  expect(() => list.at(3)).toThrow("invariant");
  expect(() => list.at(-1)).toThrow("invariant");
  expect(() => list.split("a", "a", 4)).toThrow("invariant");
  expect(() => list.split("", "", 1)).toThrow("invariant");
});

test("a fold after a change sums up a logarithmic number of runs and links", () => {
  const list = new SkipList("");
  const lows = Array.from({ length: 10_000 }, (_, i) => String(100_000 + i));
  for (const low of lows) {
    list.split(low, low, 0);
    list.update(low, () => 1);
  }
  let joins = 0;
  const summing = { empty: 0, of: () => 1, join: (a, b) => (joins++, a + b) };
  list.fold(1, 9999, summing);
  const random = seeded(2);
  joins = 0;
  for (let i = 0; i < 100; i++) {
    list.update(lows[random(lows.length)], () => 0);
    expect(list.fold(1, 9999, summing)).toBe(9998);
  }
  expect(joins / 100).toBeLessThan(8 * Math.log2(lows.length));
});
