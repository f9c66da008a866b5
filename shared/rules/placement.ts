// Where a replay puts a score that was accepted before it.
import type { Placement } from "./mode.ts";
import { lateUntil } from "./window-state.ts";
import { type Calendar, kindOf, windowByKey, windowsAt } from "./windows.ts";

function hadClosed(replay: Placement & Calendar, key: string): boolean {
  return replay.closed?.includes(key) || (windowByKey(replay, key)?.end ?? Infinity) <= (replay.horizon ?? -Infinity);
}

/**
 * The score's windows after the replay, given those that it had `before`. In another time zone it may
 * belong to another day. It moves only between two open windows, since a closed one can neither give a
 * score up nor take one: it would count twice, or not at all.
 */
export function placeAgain(
  score: { endedAt: number; receivedAt: number },
  before: string[],
  replay: Placement & Calendar,
): string[] {
  const windows = windowsAt(replay, score.endedAt);
  // A closed window of a kind that the mode has dropped stays, so that the score joins no other if the kind comes back.
  const isKept = (key: string): boolean =>
    hadClosed(replay, key) && !windows.some((one) => kindOf(one.key) === kindOf(key));
  const placed = before.filter((key) => replay.refill || isKept(key));
  for (const window of windows) {
    const old = before.find((key) => kindOf(key) === kindOf(window.key));
    const isOpen = lateUntil(replay, window) > Math.max(replay.at, score.receivedAt) && !hadClosed(replay, window.key);
    if (old === undefined) {
      if (isOpen) placed.push(window.key);
    } else if (!replay.refill) placed.push(isOpen && !hadClosed(replay, old) ? window.key : old);
  }
  return placed;
}
