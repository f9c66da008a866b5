import { CACHE } from "../../shared/limits.ts";
import type { OfBoard } from "../../shared/protocol/jobs.ts";
import { boardId, boardKey } from "../../shared/rules/board-id.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { checkOpen } from "../../shared/rules/window-state.ts";
import { type Job, type JobKind, SOON } from "./job.ts";
import { drain, modeOf, outlastCaches } from "./phases.ts";

export async function openBoardOf(job: Job<OfBoard>): Promise<{ mode: Mode; board: string }> {
  const mode = await modeOf(job);
  checkOpen(mode, job.memo.window);
  return { mode, board: boardId(mode, boardKey(mode.activeRules, job.memo.window, job.memo.segment)) };
}

export interface RebuildMemo extends OfBoard {
  /** The generation to replace. */
  from?: number | null;
  entries?: number;
}

/** The coordinator does the work, as it does by itself when a shard is lost. This asks for it and waits. */
export const rebuild: JobKind<RebuildMemo> = {
  phases: {
    // A board has no coordinator until its first change arrives. Waiting on all of its changes
    // would wait for ever on a dead shard, which is when a rebuild is wanted most.
    async find(job) {
      const { mode, board } = await openBoardOf(job);
      const { generation, rebuilding } = await job.platform.coordinator(board).progress();
      job.memo.from = generation;
      return generation !== null || rebuilding ? "done" : drain(job, mode, `${board}#`);
    },
    async rebuild(job) {
      const { board } = await openBoardOf(job);
      const progress = await job.platform.coordinator(board).rebuild(job.memo.from ?? null);
      job.progress(progress.rebuiltEntries / Math.max(1, progress.entries));
      job.memo.entries = progress.entries;
      return progress.rebuilding ? SOON : "done";
    },
    publish: (job) => outlastCaches(job, CACHE.boardMs),
  },
  result: ({ entries }) => ({ entries }),
};
