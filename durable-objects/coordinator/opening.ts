// A coordinator with no storage is either new or lost, and only the registry can tell which. A new one
// stores its first map, and only then registers. So a registered board with no map has truly lost it.
import { boardId, boardKey, parseBoardId } from "../../shared/rules/board-id.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { BOARD, SHARD } from "../../shared/limits.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { evenEdges, type Range } from "../../shared/ranking/range-map.ts";
import { COLUMN_BYTES } from "../../shared/ranking/sort-key.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import { previousWindow } from "../../shared/rules/windows.ts";
import { FinalFiles } from "../../shared/archive/final-files.ts";
import { reason } from "../../shared/protocol/platform.ts";
import type { Board } from "./board.ts";
import { emptyShards, type Generation } from "./layout.ts";

async function previousRanges({ id, platform }: Board, mode: Mode): Promise<Range[]> {
  const { rules, window, segment } = parseBoardId(id);
  const previous = previousWindow(mode.settings, window)?.key;
  if (!previous) return [];
  if (windowState(mode, previous) === "closed") {
    return (await new FinalFiles(platform.bucket, mode.id, previous).board(segment)).chunks;
  }
  return platform.coordinator(boardId(mode, boardKey(rules, previous, segment))).ranges();
}

/** The previous window's edges, or else midnight's burst would land on one object. */
async function inheritedEdges(board: Board, mode: Mode): Promise<Bytes[]> {
  try {
    const ranges = await board.platform.deadline(previousRanges(board, mode), SHARD.callMs / 5);
    const edges = evenEdges(ranges, mode.settings.max_shard_entries / 4, BOARD.inheritedShards);
    // Only the score carries over: the times and players of one window say nothing of the next.
    return [...new Set(edges.map((edge) => edge.slice(0, COLUMN_BYTES)))];
  } catch (error) {
    board.platform.log("edges_not_inherited", { board: board.id, error: reason(error) });
    return [""];
  }
}

/** Stores the board's first layout, unless its mode or window is gone. */
export async function openBoard(board: Board): Promise<void> {
  const { platform } = board;
  const found = await platform.registry.liveBoard(board.id);
  if (!found) return;
  const { mode, numbersUsed } = found;
  const base = {
    partitions: mode.partitions,
    sizing: { version: mode.version, maxEntries: mode.settings.max_shard_entries },
  };
  if (numbersUsed > 0) {
    board.store.create({ ...base, rebuildWanted: true, orphansBelow: numbersUsed });
    platform.log("coordinator_lost", { board: board.id });
    return;
  }
  const edges = await inheritedEdges(board, mode);
  const mergeAfter = edges.length > 1 ? platform.now() + BOARD.mergeDelayMs : 0;
  board.store.create({ ...base, live: { id: 0, shards: emptyShards(edges, 0), seeded: false, mergeAfter } });
}

/** Registers the board and makes its first shards. False if its mode or window has gone meanwhile. */
export async function seedBoard(board: Board, first: Generation): Promise<boolean> {
  if (!(await board.platform.registry.registerBoard(board.id, first.shards.length))) return false;
  await board.seed(first);
  return true;
}
