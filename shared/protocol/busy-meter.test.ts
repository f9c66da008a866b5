import { expect, test } from "vitest";
import { BusyMeter } from "./busy-meter.ts";

test.each([
  ["begins with one request too many", [0, 1, 2, 3], [false, false, true, true]],
  ["lasts through the next period", [0, 1, 2, 150], [false, false, true, true]],
  ["is over after a calm period", [0, 1, 2, 150, 260], [false, false, true, true, false]],
  ["is over after an empty one", [0, 1, 2, 200], [false, false, true, false]],
  ["never begins while requests keep to the rate", [0, 50, 100, 150, 200], [false, false, false, false, false]],
])("a busy spell %s", (_how, times, expected) => {
  const meter = new BusyMeter(2, 100);
  expect(times.map((now) => meter.note(now))).toEqual(expected);
});
