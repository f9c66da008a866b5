// A coordinator with no storage is either new or lost, and only the registry can tell which. A new one
// stores its first map, and only then registers. So a registered one with no map has truly lost it.
import { FinalFiles } from "../../shared/archive/final-files.ts";
import { ownBoards } from "../../shared/archive/final-lists.ts";
import { type Bytes, compareBytes } from "../../shared/bytes.ts";
import { BOARD, SHARD } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { reason } from "../../shared/protocol/platform.ts";
import { prefixOf, segmentPrefix } from "../../shared/ranking/prefix.ts";
import { evenEdges, type Range } from "../../shared/ranking/range-map.ts";
import { COLUMN_BYTES, columnCount } from "../../shared/ranking/sort-key.ts";
import { boardId, boardKey, parseBoardId } from "../../shared/rules/board-id.ts";
import { findRules, type Mode } from "../../shared/rules/mode.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import { previousWindow } from "../../shared/rules/windows.ts";
import type { Context } from "./context.ts";
import { emptyShards, type Generation } from "./layout.ts";

/** Each is a read of R2, for which the window's first scores wait. */
const CLOSED_SEGMENTS = 11;

/** The chunks of a closed window's large boards, under stored keys. */
async function closedRanges(files: FinalFiles, hasLabels: boolean): Promise<Range[]> {
  const segments = ["", ...(hasLabels ? await ownBoards(files, CLOSED_SEGMENTS) : [])];
  const boards = await fanOut(segments, async (segment) =>
    (await files.board(segment)).chunks.map((chunk) => ({ ...chunk, low: segmentPrefix(segment) + chunk.low })),
  );
  return boards.flat().sort((a, b) => compareBytes(a.low, b.low));
}

async function previousRanges({ id, platform }: Context, mode: Mode): Promise<Range[]> {
  const { rules, window, segment } = parseBoardId(id);
  const previous = previousWindow(mode.settings, window)?.key;
  // A segment's own coordinator lasts only until the upgrade.
  if (!previous || segment !== "") return [];
  const { segments, levels, teams, league } = mode.settings;
  const hasLabels = segments.length > 0 || Boolean(levels || teams || league);
  if (windowState(mode, previous) === "closed")
    return closedRanges(new FinalFiles(platform.bucket, mode.id, previous), hasLabels);
  return platform.coordinator(boardId(mode, boardKey(rules, previous, ""))).ranges();
}

/** The previous window's edges, or else midnight's burst would land on one object. */
async function inheritedEdges(context: Context, mode: Mode): Promise<Bytes[]> {
  try {
    const ranges = await context.platform.deadline(previousRanges(context, mode), SHARD.callMs / 5);
    const edges = evenEdges(ranges, mode.settings.max_shard_entries / 4, BOARD.inheritedShards);
    // Only the board and the score carry over: the times and players of one window say nothing of the next.
    return [...new Set(edges.map((edge) => edge.slice(0, prefixOf(edge).length + COLUMN_BYTES)))];
  } catch (error) {
    context.platform.log("edges_not_inherited", { board: context.id, error: reason(error) });
    return [""];
  }
}

/** Stores the first layout, unless its mode or window is gone. */
export async function openLayout(context: Context): Promise<void> {
  const { platform } = context;
  const found = await platform.registry.liveBoard(context.id);
  if (!found) return;
  const { mode, numbersUsed } = found;
  const sizing = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
  const rules = findRules(mode, parseBoardId(context.id).rules);
  const tieColumns = rules && mode.settings.ties === "dense" ? columnCount(rules) : undefined;
  if (numbersUsed > 0) {
    context.store.create({ sizing, tieColumns, rebuildWanted: true, orphansBelow: numbersUsed });
    platform.log("coordinator_lost", { board: context.id });
    return;
  }
  const edges = await inheritedEdges(context, mode);
  const mergeAfter = edges.length > 1 ? platform.now() + BOARD.mergeDelayMs : 0;
  context.store.create({
    sizing,
    tieColumns,
    live: { id: 0, shards: emptyShards(edges, 0), seeded: false, mergeAfter },
  });
}

/** Registers the coordinator and makes its first shards. False if its mode or window has gone meanwhile. */
export async function seedLayout(context: Context, first: Generation): Promise<boolean> {
  if (!(await context.platform.registry.registerBoard(context.id, first.shards.length))) return false;
  await context.seed(first);
  return true;
}
