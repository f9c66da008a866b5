// Walks a mode's closed windows for a correction or an erasure, a bounded step at a time.
import { FinalFiles, type FinalWindow } from "../../shared/archive/final-files.ts";
import { closedWindows } from "../../shared/archive/final-lists.ts";
import { ARCHIVE } from "../../shared/limits.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { windowByKey } from "../../shared/rules/windows.ts";
import { AGAIN, type Job, type Next } from "./job.ts";

const WINDOWS_PER_LIST = 1000;
/** What a visit to a window costs, in the units of `Budget`. Its few reads are made one after another. */
const WINDOW_COST = 6;

/** Times that every window with a score of one player's overlaps, or null for any time. */
export type ActiveSpan = [from: number, to: number] | null;

export function overlaps(mode: Mode, key: string, span: ActiveSpan | undefined): boolean {
  const window = windowByKey(mode.settings, key);
  return !span || !window || (window.end >= span[0] && window.start <= span[1]);
}

/** The work that is left to a step, in players or entries. Each costs a few calls. */
export class Budget {
  left: number = ARCHIVE.editsPerStep;

  /** Pays for as many of the first items as it can, and for one in any case. */
  take<T>(items: T[], cost: (item: T) => number): T[] {
    const taken: T[] = [];
    for (const item of items) {
      if (taken.length > 0 && this.left <= 0) break;
      this.left -= cost(item);
      taken.push(item);
    }
    return taken;
  }
}

export interface Visit {
  key: string;
  files: FinalFiles;
  window: FinalWindow;
  budget: Budget;
}

export interface WindowWalk<State> {
  /** The last window done, and how far the next is. */
  after?: string;
  state?: State;
}

/** Steps each wanted window until it answers null. The job's lock must keep others from closing meanwhile. */
export async function eachClosedWindow<State>(
  { platform: { bucket } }: Job<unknown>,
  modeId: string,
  walk: WindowWalk<State>,
  isWanted: (window: string) => boolean,
  step: (visit: Visit, state: State | undefined) => Promise<State | null>,
): Promise<Next> {
  const budget = new Budget();
  const keys = await closedWindows(bucket, modeId, WINDOWS_PER_LIST, walk.after);
  for (const key of keys) {
    if (isWanted(key)) {
      if (budget.left <= 0) return AGAIN;
      budget.left -= WINDOW_COST;
      const files = new FinalFiles(bucket, modeId, key);
      const window = await files.window();
      walk.state = (window && (await step({ key, files, window, budget }, walk.state))) ?? undefined;
      if (walk.state !== undefined) return AGAIN;
    }
    walk.after = key;
  }
  return keys.length < WINDOWS_PER_LIST ? "done" : AGAIN;
}
