import { range } from "../../shared/collections.ts";
import { BOARD, LEDGER } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { reason } from "../../shared/protocol/platform.ts";
import type { Board } from "./board.ts";

const GRAVES_PER_STEP = 100;

/** Retires shards that have left the map, and wipes their markers once no late copy can arrive. */
export async function tendGraves(board: Board): Promise<void> {
  const { store, platform } = board;
  await fanOut(store.dueGraves(platform.now(), GRAVES_PER_STEP), async ({ shard, retired }) => {
    try {
      await (retired ? board.shard(shard).wipe() : board.shard(shard).retire());
    } catch (error) {
      platform.log("retire_failed", { board: board.id, shard, error: reason(error) });
      return store.updateGrave(shard, retired, platform.now() + LEDGER.resendMs);
    }
    if (retired) store.deleteGrave(shard);
    else store.updateGrave(shard, true, platform.now() + BOARD.markerMs);
  });
}

/** Wipes some of the shards that the board may ever have had, and returns the next id, or null at the end. */
export async function wipeShards(board: Board, from: number, numbers: number): Promise<number | null> {
  const end = Math.min(numbers, from + GRAVES_PER_STEP);
  await fanOut(range(end).slice(from), (shard) => board.shard(shard).wipe());
  return end < numbers ? end : null;
}
