import { expect, test, vi } from "vitest";
import { Gatherer } from "./gather.ts";

const platform = { sleep: () => Promise.resolve(), background: () => {} };
const doubling = () => vi.fn((items) => items.map((item) => 2 * item));

test("items that arrive together share their key's work, and each gets its own answer", async () => {
  const [gatherer, work] = [new Gatherer(platform, 10), doubling()];
  const answers = [gatherer.add("a", 1, 1, work), gatherer.add("b", 2, 1, work), gatherer.add("a", 3, 1, work)];
  expect(await Promise.all(answers)).toEqual([2, 4, 6]);
  expect(work.mock.calls).toEqual([[[1, 3]], [[2]]]);
});

test("a full group takes no more", async () => {
  const [gatherer, work] = [new Gatherer(platform, 10), doubling()];
  await Promise.all([1, 2, 3].map((item) => gatherer.add("a", item, 6, work)));
  expect(work.mock.calls).toEqual([[[1, 2]], [[3]]]);
});

test("an item that arrives once the work has begun waits for work of its own", async () => {
  const gatherer = new Gatherer(platform, 10);
  const late = [];
  await gatherer.add("a", 1, 1, (items) => (late.push(gatherer.add("a", 2, 1, doubling())), items));
  expect(await Promise.all(late)).toEqual([4]);
});

test("work that fails fails all of its items", async () => {
  const gatherer = new Gatherer(platform, 10);
  const answers = [1, 2].map((item) => gatherer.add("a", item, 1, () => Promise.reject(new Error("down"))));
  expect((await Promise.allSettled(answers)).map(({ reason }) => reason.message)).toEqual(["down", "down"]);
});

/** A gatherer whose groups want three, on timers that only the test rings. */
function patient(sleep = platform.sleep) {
  const [timers, work] = [[], doubling()];
  const deadline = (promise, ms) => Promise.race([promise, new Promise((_, ring) => timers.push({ ms, ring }))]);
  const gatherer = new Gatherer({ ...platform, deadline, sleep }, 100);
  const add = (item, size = 1) => void gatherer.add("a", item, size, work, { enough: 3, ms: 50 });
  return { timers, add, groups: () => scheduler.wait(0).then(() => work.mock.calls.flat()) };
}

test("a patient group waits until it has enough", async () => {
  const { add, groups } = patient();
  add(1);
  add(2);
  expect(await groups()).toEqual([]);
  add(3);
  expect(await groups()).toEqual([[1, 2, 3]]);
});

test("a group that has enough still takes in what arrives in the same turn", async () => {
  const turn = Promise.withResolvers();
  const { add, groups } = patient(() => turn.promise);
  for (const item of [1, 2, 3]) add(item);
  expect(await groups()).toEqual([]);
  add(4);
  turn.resolve();
  expect(await groups()).toEqual([[1, 2, 3, 4]]);
});

test("a group that stays too small goes when its first item has waited its time", async () => {
  const { add, groups, timers } = patient();
  add(1);
  add(2);
  expect(timers.map(({ ms }) => ms)).toEqual([50]);
  timers[0].ring();
  expect(await groups()).toEqual([[1, 2]]);
});

test("an item that is enough alone never waits, and takes along whichever does", async () => {
  const { add, groups, timers } = patient();
  add(1, 30);
  expect(await groups()).toEqual([[1]]);
  expect(timers).toEqual([]);
  add(2);
  add(3, 30);
  expect(await groups()).toEqual([[1], [2, 3]]);
});
