// Empties a level's open boards of the scores received up to one time. The job locks its mode, so no window
// closes half emptied. The time is saved before any ledger hears it, so a resumed job spares later scores too.
import { CACHE, JOB, SECOND } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { segmentPrefix } from "../../shared/ranking/prefix.ts";
import { levelLabel } from "../../shared/rules/label.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import { type Boards, eachEntrant } from "./entrants.ts";
import type { Job, JobKind, Next } from "./job.ts";
import { drainBoards, eachLedger, flushLog, modeOf, outlastCaches } from "./phases.ts";

type ClearingJob = Job<JobMemos["clear_level"]>;

function timeOf({ memo: { at } }: ClearingJob): number {
  assert(at !== undefined, "the time is fixed as the job begins");
  return at;
}

async function deliver(job: ClearingJob): Promise<Next> {
  const mode = await modeOf(job);
  return drainBoards(job, mode, `${mode.epoch}/${mode.id}/`);
}

/** Whoever is on any of a level's boards is on its own board too. */
async function boardsOf(job: ClearingJob, mode: Mode): Promise<Boards | undefined> {
  const boards = await job.platform.registry.boards({ modeId: mode.id }, undefined, JOB.entrantScans + 1);
  if (boards.length > JOB.entrantScans) return undefined;
  const windows = new Set(boards.map(({ window }) => window).filter((window) => windowState(mode, window) === "open"));
  return { windows: [...windows], prefix: segmentPrefix(levelLabel(job.memo.level)) };
}

export const clearLevel: JobKind<JobMemos["clear_level"]> = {
  phases: {
    begin(job) {
      job.memo.at ??= job.platform.now();
      // R2 takes one write a second to the request's file.
      return outlastCaches(job, SECOND);
    },
    async save(job) {
      const { name } = await modeOf(job);
      await job.runner.saveAgain(job.id, { kind: "clear_level", mode: name, memo: job.memo });
      return "done";
    },
    async tell(job) {
      const mode = await modeOf(job);
      return eachLedger(job, mode, true, (ledger) =>
        ledger.beginClearing(refOf(mode), job.memo.level, timeOf(job)).then(() => null),
      );
    },
    // From here on the boards have every player who holds an earlier score, or else a ledger has noted them.
    settle: deliver,
    async ledgers(job) {
      const mode = await modeOf(job);
      return eachEntrant(
        job,
        mode,
        () => boardsOf(job, mode),
        "",
        (ledger, after, among) => ledger.clearLevel(refOf(mode), job.memo.level, timeOf(job), after, among(after)),
      );
    },
    deliver,
    // The saved request goes when the job ends, so a restore must find its work in the log by then.
    flush: async (job) => flushLog(job, await modeOf(job)),
    publish: (job) => outlastCaches(job, CACHE.boardMs),
  },
  result: ({ level }) => ({ level, emptied: true }),
};
