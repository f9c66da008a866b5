// Empties a level's open boards of the scores received up to one time. The job locks its mode, so no window
// closes half emptied. The time is saved before any ledger hears it, so a resumed job spares later scores too.
import { CACHE, SECOND } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { refOf } from "../../shared/rules/mode.ts";
import type { JobKind } from "./job.ts";
import { drainBoards, eachLedger, flushLog, modeOf, outlastCaches } from "./phases.ts";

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
    async ledgers(job) {
      const mode = await modeOf(job);
      const { level, at } = job.memo;
      assert(at !== undefined, "the time is fixed as the job begins");
      return eachLedger(job, mode, "", (ledger, after) => ledger.clearLevel(refOf(mode), level, at, after));
    },
    async deliver(job) {
      const mode = await modeOf(job);
      return drainBoards(job, mode, `${mode.epoch}/${mode.id}/`);
    },
    // The saved request goes when the job ends, so a restore must find its work in the log by then.
    flush: async (job) => flushLog(job, await modeOf(job)),
    publish: (job) => outlastCaches(job, CACHE.boardMs),
  },
  result: ({ level }) => ({ level, emptied: true }),
};
