import { closedWindows } from "../durable-objects/archive/final-files.ts";
import { ShortCache } from "../durable-objects/readers/short-cache.ts";
import type { Platform } from "../durable-objects/runtime/platform.ts";
import { ACCESS, CACHE, REQUEST } from "../shared/limits.ts";
import type { Mode } from "../shared/mode.ts";
import { invalid } from "../shared/problem.ts";
import { windowState } from "../shared/window-state.ts";
import { offeredWindow } from "../shared/windows.ts";

export interface ListedBoard {
  window: string;
  segment: string | null;
  state: "open" | "closed";
}

/** Each board costs objects, so players may not invent segment values without end. `open` is the mode's boards. */
export function checkPlayerSegments(open: ListedBoard[], segments: Record<string, string> = {}): void {
  if (open.length < ACCESS.playerMadeBoards) return;
  for (const [name, value] of Object.entries(segments)) {
    if (open.some(({ segment }) => segment === `${name}:${value}`)) continue;
    const rule = `a player cannot add a value to a mode that has ${ACCESS.playerMadeBoards} open boards`;
    throw invalid(`segments.${name}`, value, rule, "too_many_boards");
  }
}

/** Which boards a mode has. */
export class BoardLists {
  readonly #platform: Platform;
  readonly #lists: ShortCache<ListedBoard[]>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#lists = new ShortCache(platform, {
      ms: CACHE.settingsMs,
      shared: "boards",
      size: (list) => list.length * 150,
    });
  }

  open(mode: Mode): Promise<ListedBoard[]> {
    return this.#list(mode, "open", async () => {
      const filter = { modeId: mode.id, rules: mode.activeRules };
      const rows = await this.#platform.registry.boards(filter, undefined, REQUEST.listedBoards);
      return rows
        .filter(({ window }) => windowState(mode, window) !== "closed" && offeredWindow(mode.settings, window))
        .map(({ window, segment }) => ({ window, segment: segment || null, state: "open" }));
    });
  }

  /** One for each window, whatever its segments. */
  closed(mode: Mode): Promise<ListedBoard[]> {
    return this.#list(mode, "closed", async () => {
      const windows = await closedWindows(this.#platform.bucket, mode.id, REQUEST.listedBoards);
      return windows
        .filter((window) => windowState(mode, window) === "closed")
        .map((window) => ({ window, segment: null, state: "closed" }));
    });
  }

  async #list(mode: Mode, state: string, load: () => Promise<ListedBoard[]>): Promise<ListedBoard[]> {
    return (await this.#lists.get(`${mode.epoch}/${mode.id}/${mode.version}/${state}`, load))!.value;
  }
}
