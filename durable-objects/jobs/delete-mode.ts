import { modeAttachmentsPrefix } from "../../shared/archive/attachments.ts";
import { deleteSome } from "../../shared/archive/bucket.ts";
import { closedPrefix, finalPrefix, segmentsPrefix } from "../../shared/archive/final-files.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { AGAIN, type JobKind } from "./job.ts";
import {
  backUpSettings,
  blankCommits,
  destroyBoards,
  eachLedger,
  flushLog,
  outlastCaches,
  tellLedgers,
} from "./phases.ts";

export type DeleteModeMemo = JobMemos["delete_mode"] & {
  /** An earlier job has deleted it. */
  gone?: boolean;
};

/** The mode's events stay in the archive, under an id that no mode will have again. */
export const deleteMode: JobKind<DeleteModeMemo> = {
  phases: {
    async mark({ platform, memo }) {
      memo.gone = (await platform.registry.deleteMode(memo.modeId)) === null;
      return "done";
    },
    backUp: backUpSettings,
    tell: tellLedgers,
    outlast: (job) => outlastCaches(job),
    boards: (job) => destroyBoards(job, job.memo.deployment, { modeId: job.memo.modeId }),
    ledgers: (job) =>
      eachLedger(job, job.memo.deployment, 0, async (ledger, steps) =>
        (await ledger.purge(job.memo.modeId)) ? steps + 1 : null,
      ),
    flush: (job) => flushLog(job, job.memo.deployment),
    blank: (job) => blankCommits(job, job.memo.deployment, job.memo.modeId),
    async finals({ platform: { bucket }, memo: { modeId } }) {
      for (const prefix of [closedPrefix, finalPrefix, segmentsPrefix, modeAttachmentsPrefix])
        if (await deleteSome(bucket, prefix(modeId))) return AGAIN;
      return "done";
    },
    drop: ({ platform, memo }) => platform.registry.dropMode(memo.modeId).then(() => "done"),
  },
  skips: ({ gone }) => gone === true,
  result: () => ({ deleted: true }),
};
