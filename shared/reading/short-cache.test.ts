import { expect, test, vi } from "vitest";
import { ShortCache } from "./short-cache.ts";

/** A cache that has held "old" since time 0, at a time when that is due to be renewed. */
function dueCache() {
  const work = [];
  const clock = { time: 900 };
  const platform = { now: () => clock.time, background: (one) => work.push(one), deadline: (one) => one, log() {} };
  const cache = new ShortCache(platform, { ms: 1000, renewMs: 150, size: () => 1 });
  cache.set("key", { value: "old", asOf: 0 });
  const read = async (load) => {
    const { value } = await cache.getStamped("key", load);
    await Promise.all(work);
    return value;
  };
  return { clock, read };
}

test.each([
  ["fails", () => Promise.reject(new Error("down"))],
  ["finds nothing", async () => undefined],
  ["finds nothing newer", async () => ({ value: "old", asOf: 0 })],
])("an early load that %s is not repeated, and does not lengthen the value's life", async (_outcome, answer) => {
  const { clock, read } = dueCache();
  const load = vi.fn(answer);
  expect([await read(load), await read(load), await read(load)]).toEqual(["old", "old", "old"]);
  expect(load).toHaveBeenCalledTimes(1);
  clock.time = 1000;
  expect(await read(async () => ({ value: "new", asOf: 1000 }))).toBe("new");
});
