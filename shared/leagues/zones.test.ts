import { expect, test } from "vitest";
import { range } from "../collections.ts";
import { nextDivision, zoneOf } from "./zones.ts";

const league = {
  rounds: "weekly",
  size: 4,
  late_minutes: 1,
  demote_idle: false,
  divisions: ["low", "middle", "high"].map((name) => ({ name, promote: 1, demote: 2 })),
};

test.for([
  ["low", ["promote", "stay", "stay", "stay"], ["middle", undefined, undefined, undefined]],
  ["middle", ["promote", "stay", "demote", "demote"], ["high", undefined, "low", "low"]],
  ["high", ["stay", "stay", "demote", "demote"], [undefined, undefined, "middle", "middle"]],
  ["removed", ["stay", "stay", "stay", "stay"], [undefined, undefined, undefined, undefined]],
] as const)("the zones of the %s division", ([division, zones, next]) => {
  expect(range(4).map((position) => zoneOf(league, division, position))).toEqual(zones);
  expect(range(4).map((position) => nextDivision(league, division, position))).toEqual(next);
});
