// For dense ranks, the map holds each shard's ties on the board that goes on into the next. Shards report them
// from the start if the mode had dense ties when the window opened, and otherwise once a reader has needed them.
import { BOARD } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { lacksTies } from "../../shared/ranking/spans.ts";
import type { Context } from "./context.ts";

/** Asks a bounded number of the live shards that have not reported their ties. Each reads all its pages, once. */
export async function countTies(context: Context, columns: number): Promise<void> {
  const { layout, store } = context;
  const { live } = layout;
  const uncounted = live?.shards.slice(0, -1).filter((shard) => lacksTies(shard.last, shard)) ?? [];
  if (!live || uncounted.length === 0) return;
  layout.tieColumns = columns;
  try {
    await fanOut(uncounted.slice(0, BOARD.sampledShards), async (shard) => {
      const summary = await context.shard(shard.id).reportTies(columns);
      if (!store.layout) return;
      if (summary === "moved") return context.noteMoved(shard.id);
      // A report that has brought the ties meanwhile is at least as new as this answer.
      const index = live.shards.indexOf(shard);
      if (index >= 0 && !shard.ties) context.noteSummary(live, index, summary);
    });
  } finally {
    // The window may have been destroyed meanwhile.
    if (store.layout) store.save();
  }
}
