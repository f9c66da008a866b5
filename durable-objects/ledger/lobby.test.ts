import { expect, test } from "vitest";
import { LOBBY } from "../../shared/limits.ts";
import { Lobby } from "./lobby.ts";

/** A lobby that has had as many calls as it can without a rush, on a clock that only the test moves. */
function almostBusy() {
  const [timers, gone, clock] = [[], [], { now: 0 }];
  const sleep = (ms) => new Promise((ring) => timers.push({ ms, ring }));
  const lobby = new Lobby({ now: () => clock.now, sleep, background: () => {} });
  for (let call = 0; call < LOBBY.rushCalls; call++) void lobby.wait(1);
  const enter = (name, scores = 1) => void lobby.wait(scores).then(() => gone.push(name));
  return { timers, clock, enter, gone: () => scheduler.wait(0).then(() => gone) };
}

test("in a rush, lone scores wait until there are three, and go on in order", async () => {
  const { enter, gone, timers } = almostBusy();
  expect(timers).toEqual([]);
  enter("a");
  enter("b");
  expect(await gone()).toEqual([]);
  enter("c");
  enter("d");
  expect(await gone()).toEqual(["a", "b", "c"]);
});

test("scores that stay too few go when the first of them has waited its time", async () => {
  const { enter, gone, timers } = almostBusy();
  for (const name of "abcd") enter(name);
  timers[0].ring();
  expect(await gone()).toEqual(["a", "b", "c"]);
  enter("e");
  expect(timers.map(({ ms }) => ms)).toEqual([LOBBY.ms, LOBBY.ms]);
  timers[1].ring();
  expect(await gone()).toEqual(["a", "b", "c", "d", "e"]);
});

test("a call with enough scores never waits, and takes along whoever does", async () => {
  const { enter, gone } = almostBusy();
  enter("first batch", 30);
  enter("a");
  expect(await gone()).toEqual(["first batch"]);
  enter("second batch", 30);
  expect(await gone()).toEqual(["first batch", "a", "second batch"]);
});

test.each([
  ["lasts through the next period", 1, []],
  ["is over after a quiet one", 2, ["late"]],
])("a rush %s", async (_how, periods, expected) => {
  const { enter, gone, clock } = almostBusy();
  enter("batch", 30);
  clock.now += periods * LOBBY.rushMs;
  enter("late");
  expect(await gone()).toEqual(["batch", ...expected]);
});
