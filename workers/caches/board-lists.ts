import { pageOf, placeAfter } from "../../shared/api/cursor.ts";
import type { Boards, ListedBoard } from "../../shared/api/replies.ts";
import { closedSegments, closedWindows } from "../../shared/archive/final-lists.ts";
import { CACHE, REQUEST } from "../../shared/limits.ts";
import { noteOutage, type Platform } from "../../shared/protocol/platform.ts";
import { unavailable } from "../../shared/reading/live-window.ts";
import { ShortCache } from "../../shared/reading/short-cache.ts";
import { listBoards } from "../../shared/reading/window-scan.ts";
import { boardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { hasClosedWindows, windowState } from "../../shared/rules/window-state.ts";
import { offeredWindow } from "../../shared/rules/windows.ts";

function listKey({ epoch, id, version }: Mode, state: string): string {
  return `${epoch}/${id}/${version}/${state}`;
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

  /** Each window that has had a score, and as many of the segments that have entries as there is room for. */
  open(mode: Mode): Promise<ListedBoard[]> {
    return this.#list(mode, "open", async () => {
      const filter = { modeId: mode.id, rules: mode.activeRules, segmented: mode.separateSegments ? undefined : false };
      const rows = (await this.#platform.registry.boards(filter, undefined, REQUEST.listedBoards)).filter(
        ({ window }) => windowState(mode, window) !== "closed" && offeredWindow(mode.settings, window),
      );
      const boards: ListedBoard[] = [];
      let room = mode.separateSegments ? 0 : REQUEST.listedBoards - rows.length;
      for (const { window, segment } of rows) {
        const others = room > 0 ? await this.#openSegments(mode, window, room) : [];
        room -= others.length;
        for (const one of [segment, ...others]) boards.push({ window, segment: one || null, state: "open" });
      }
      return boards;
    });
  }

  /** If a shard or the coordinator is down, the segments that were last listed stand in. */
  async #openSegments(mode: Mode, window: string, limit: number): Promise<string[]> {
    try {
      const boards = await listBoards(this.#platform, mode, boardKey(mode.activeRules, window, ""), limit + 1);
      return Array.from(boards.keys(), (board) => parseBoardKey(board).segment)
        .filter(Boolean)
        .slice(0, limit);
    } catch (error) {
      noteOutage(this.#platform, "stale_page", { mode: mode.id, window }, error);
      const last = this.#lists.last(listKey(mode, "open"))?.value;
      if (!last) throw unavailable();
      return last.flatMap((board) => (board.window === window && board.segment) || []).slice(0, limit);
    }
  }

  /** The first page has the open boards and the closed windows. Closed windows' segments may run over further pages. */
  async page(mode: Mode, { window: only, cursor }: { window?: string; cursor?: string }): Promise<Boards> {
    const list = `boards/${mode.id}/${only ?? ""}`;
    const after = placeAfter(list, cursor);
    const [first, found] = await Promise.all([
      after === "" ? Promise.all([this.open(mode), this.#closedWindows(mode)]) : [],
      this.#closedSegments(mode, only, after),
    ]);
    const { items, next_cursor } = pageOf(
      list,
      found,
      REQUEST.listedBoards,
      (last) => `${last.window}/${last.segment}`,
    );
    const segments = items.filter(({ window }) => windowState(mode, window) === "closed");
    return { boards: [...first.flat().filter(({ window }) => window === (only ?? window)), ...segments], next_cursor };
  }

  /** With those of a window that is still closing. */
  #closedSegments(mode: Mode, window: string | undefined, after: string): Promise<ListedBoard[]> {
    return this.#list(mode, `segments/${window ?? ""}/${after}`, async () => {
      if (window === undefined ? !hasClosedWindows(mode) : windowState(mode, window) !== "closed") return [];
      const limit = REQUEST.listedBoards + 1;
      const found = await closedSegments(this.#platform.bucket, mode.id, { window, after, limit });
      return found.map((board) => ({ ...board, state: "closed" }));
    });
  }

  #closedWindows(mode: Mode): Promise<ListedBoard[]> {
    return this.#list(mode, "closed", async () => {
      const windows = await closedWindows(this.#platform.bucket, mode.id, REQUEST.listedBoards);
      return windows
        .filter((window) => windowState(mode, window) === "closed")
        .map((window) => ({ window, segment: null, state: "closed" }));
    });
  }

  async #list(mode: Mode, state: string, load: () => Promise<ListedBoard[]>): Promise<ListedBoard[]> {
    return (await this.#lists.get(listKey(mode, state), load))!.value;
  }
}
