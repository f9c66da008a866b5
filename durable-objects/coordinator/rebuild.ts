// A rebuild makes a new generation beside the live one. Each ledger first addresses its changes to
// both, then sends its standings as ordinary batches. Once all have been applied, the two swap.
import { parseBoardId } from "../../shared/rules/board-id.ts";
import { range } from "../../shared/collections.ts";
import { BOARD } from "../../shared/limits.ts";
import { evenEdges } from "../../shared/ranking/range-map.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { fanOut, ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import type { Board } from "./board.ts";
import { type Backfill, emptyShards, type Generation, type Rebuild, type ShardRecord } from "./layout.ts";
import { outdated, sampleShards } from "./samples.ts";

const LEDGERS_PER_STEP = 32;

function ledgerNumbered(board: Board, index: number): Remote<Ledger> {
  const { epoch } = parseBoardId(board.id);
  return ledgerAt(board.platform, { epoch, partitions: board.layout.partitions }, index);
}

function shardIds(generation: Generation | undefined): number[] {
  return generation?.shards.map(({ id }) => id) ?? [];
}

export async function startRebuild(board: Board): Promise<void> {
  const { layout } = board;
  const edges = evenEdges(layout.live?.shards ?? [], layout.sizing.maxEntries / 4, BOARD.inheritedShards);
  const id = await board.platform.registry.reserveNumbers(board.id, 1 + edges.length);
  const replaced = layout.next;
  const ledgers = range(layout.partitions).map(() => ({ after: "" }));
  layout.next = { id, shards: emptyShards(edges, id + 1), seeded: false, mergeAfter: Number.MAX_SAFE_INTEGER, ledgers };
  layout.rebuildWanted = false;
  layout.announceFrom = undefined;
  board.store.save(shardIds(replaced));
  board.platform.log("rebuild_started", { board: board.id, generation: id });
}

async function stepLedger(board: Board, next: Rebuild, index: number): Promise<Backfill> {
  const state = next.ledgers[index]!;
  const ledger = ledgerNumbered(board, index);
  if (state === "done") return state;
  if ("mark" in state) return (await ledger.delivered(state.mark, `${board.id}#${next.id}#`)) ? "done" : state;
  const { live } = board.layout;
  const generations = live && !live.abandoned ? [live.id, next.id] : [next.id];
  const scan = await ledger.backfill(board.id, generations, state.after);
  return scan.after === null ? { mark: scan.mark } : { after: scan.after };
}

function hasSample(board: Board, { id }: ShardRecord): boolean {
  return board.store.sample(id) !== undefined;
}

function swap(board: Board, { id, shards }: Rebuild): void {
  const { layout } = board;
  const departed = [...shardIds(layout.live), ...range(layout.orphansBelow ?? 0)];
  layout.live = { id, shards, seeded: true, mergeAfter: 0 };
  layout.next = undefined;
  layout.orphansBelow = undefined;
  layout.announceFrom = 0;
  board.store.save(departed);
  board.platform.log("rebuild_done", { board: board.id, generation: id });
}

/** Returns whether it got anywhere. If not, the ledgers are waiting on deliveries. */
export async function stepRebuild(board: Board, next: Rebuild): Promise<boolean> {
  if (!next.seeded) await board.seed(next);
  const unfinished = range(next.ledgers.length).filter((index) => next.ledgers[index] !== "done");
  const before = JSON.stringify(next.ledgers);
  await fanOut(unfinished.slice(0, LEDGERS_PER_STEP), async (index) => {
    next.ledgers[index] = await stepLedger(board, next, index);
  });
  if (JSON.stringify(next.ledgers) !== before) board.store.save();
  if (next.ledgers.some((state) => state !== "done")) return JSON.stringify(next.ledgers) !== before;
  const unsampled = outdated(board, next, false).sort(
    (a, b) => Number(hasSample(board, a)) - Number(hasSample(board, b)),
  );
  await sampleShards(board, next, unsampled);
  // Under constant writes a small board's samples are never current, so only their absence is waited on.
  if (unsampled.every((shard) => hasSample(board, shard)) && !next.abandoned) swap(board, next);
  return true;
}

/** Saves the ledgers sending every change twice. Until they hear, the copy counts as applied. */
export async function announceSwap(board: Board, from: number): Promise<void> {
  const { layout } = board;
  const indexes = range(layout.partitions).slice(from, from + LEDGERS_PER_STEP);
  await fanOut(indexes, (index) => ledgerNumbered(board, index).route(board.id, [layout.live!.id]));
  layout.announceFrom = from + LEDGERS_PER_STEP < layout.partitions ? from + LEDGERS_PER_STEP : undefined;
  board.store.save();
}
