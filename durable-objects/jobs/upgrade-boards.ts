// Version 0.1.0 gave each segment's board a coordinator of its own. While a mode is marked `separateSegments`, those
// are read, and every change goes both to them and to the window's coordinator. This job fills the window's
// coordinator with the standings that are already there, clears the mark, and deletes the old objects.
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { idOf } from "../../shared/protocol/registry.ts";
import { refOf } from "../../shared/rules/mode.ts";
import type { JobKind } from "./job.ts";
import {
  backUpSettings,
  destroyBoards,
  drain,
  eachBoard,
  eachLedger,
  modeOf,
  outlastCaches,
  tellLedgers,
} from "./phases.ts";

/** Steps for which the job waits on a coordinator's check of its leaders, which under constant writes never ends. */
const LEADER_WAITS = 300;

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
    // What was sent to a coordinator that has lost a shard arrives only with its rebuild. And a coordinator that
    // had yet to note a board's leader would announce them as new.
    async whole(job) {
      const mode = await modeOf(job);
      const cursor = job.cursor({ waits: 0 });
      return eachBoard(job, { modeId: mode.id, segmented: false }, true, async (row) => {
        const { rebuilding, checkingLeaders } = await job.platform.coordinator(idOf(mode, row)).progress();
        return rebuilding || (checkingLeaders && cursor.waits++ < LEADER_WAITS) ? "wait" : null;
      });
    },
    swap: ({ platform, memo }) => platform.registry.joinSegments(memo.modeId).then(() => "done"),
    backUp: backUpSettings,
    tell: tellLedgers,
    outlast: (job) => outlastCaches(job),
    destroy: async (job) => destroyBoards(job, await modeOf(job), { modeId: job.memo.modeId, segmented: true }),
  },
  result: () => ({ upgraded: true }),
};
