// Version 0.1.0 gave each segment's board a coordinator of its own. While a mode is marked `separateSegments`, those
// are read, and every change goes both to them and to the window's coordinator. This job fills the window's
// coordinator with the standings that are already there, clears the mark, and deletes the old objects.
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { refOf } from "../../shared/rules/mode.ts";
import type { JobKind } from "./job.ts";
import {
  backUpSettings,
  boardsWhole,
  destroyBoards,
  drain,
  eachLedger,
  modeOf,
  outlastCaches,
  tellLedgers,
} from "./phases.ts";

export const upgradeBoards: JobKind<JobMemos["upgrade_boards"]> = {
  phases: {
    async resend(job) {
      const mode = await modeOf(job);
      if (!mode.separateSegments) return "done";
      return eachLedger(job, mode, "", (ledger, after) => ledger.resendSegments(refOf(mode), after));
    },
    async deliver(job) {
      const mode = await modeOf(job);
      return mode.separateSegments ? drain(job, mode, `${mode.epoch}/${mode.id}/`) : "done";
    },
    whole: async (job) => boardsWhole(job, await modeOf(job), { modeId: job.memo.modeId, segmented: false }),
    swap: ({ platform, memo }) => platform.registry.joinSegments(memo.modeId).then(() => "done"),
    backUp: backUpSettings,
    tell: tellLedgers,
    outlast: (job) => outlastCaches(job),
    destroy: async (job) => destroyBoards(job, await modeOf(job), { modeId: job.memo.modeId, segmented: true }),
  },
  result: () => ({ upgraded: true }),
};
