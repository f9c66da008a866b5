import { CACHE } from "../../shared/limits.ts";
import type { OfBoard } from "../../shared/protocol/jobs.ts";
import { LiveBoard } from "../../shared/reading/live-board.ts";
import { counted } from "../../shared/reading/source.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { checkOpen } from "../../shared/rules/window-state.ts";
import { type Job, type JobKind, SOON } from "./job.ts";
import { drain, modeOf, outlastCaches } from "./phases.ts";

export async function openBoardOf(job: Job<OfBoard>): Promise<{ mode: Mode; board: LiveBoard }> {
  const mode = await modeOf(job);
  const { window, segment } = job.memo;
  checkOpen(mode, window);
  return { mode, board: new LiveBoard(job.platform, { mode, window, segment }) };
}

export interface RebuildMemo extends OfBoard {
  /** The generation to replace. */
  from?: number | null;
  entries?: number;
}

/** The coordinator rebuilds all of its window's boards, as it does by itself when a shard is lost. This asks, and waits. */
export const rebuild: JobKind<RebuildMemo> = {
  phases: {
    // A window has no coordinator until its first change arrives. Waiting on all of its changes
    // would wait for ever on a dead shard, which is when a rebuild is wanted most.
    async find(job) {
      const { mode, board } = await openBoardOf(job);
      const { generation, rebuilding } = await job.platform.coordinator(board.id).progress();
      job.memo.from = generation;
      return generation !== null || rebuilding ? "done" : drain(job, mode, `${board.id}#`);
    },
    async rebuild(job) {
      const { board } = await openBoardOf(job);
      const progress = await job.platform.coordinator(board.id).rebuild(job.memo.from ?? null);
      job.progress(progress.rebuiltEntries / Math.max(1, progress.entries));
      if (progress.rebuilding) return SOON;
      job.memo.entries = await board.read(async (source) => (await counted(source)).map.total);
      return "done";
    },
    publish: (job) => outlastCaches(job, CACHE.boardMs),
  },
  result: ({ entries }) => ({ entries }),
};
