// Splits a ledger in two. The ledger does the work; the job keeps other jobs out of its way, since they
// hold a list of ledgers, and tells the registry. Every phase can be run again from the first.
import { markLedger } from "../../shared/archive/ledger-marks.ts";
import { ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { SplitRequest } from "../../shared/protocol/registry.ts";
import { ledgerName } from "../../shared/rules/board-id.ts";
import { AGAIN, type JobKind, type Phase } from "./job.ts";

interface SplitMemo extends SplitRequest {
  /** The split has been made already, or a restore has replaced the ledger. */
  needless?: boolean;
}

function stage(call: "copyHalf" | "handOver" | "dropHalf"): Phase<SplitMemo> {
  return async ({ platform, memo }) =>
    (await ledgerAt(platform, memo, memo.parent)[call](memo.child)) ? "done" : AGAIN;
}

export const split: JobKind<SplitMemo> = {
  phases: {
    async begin({ platform, memo }) {
      memo.needless = !(await platform.registry.noteSplit(memo, "begun"));
      if (!memo.needless) await markLedger(platform.bucket, ledgerName(memo.epoch, memo.child));
      return "done";
    },
    copy: stage("copyHalf"),
    warn: ({ platform, memo }) => platform.registry.noteSplit(memo, "cutting").then(() => "done"),
    cut: stage("handOver"),
    async publish({ id, platform, memo }) {
      await platform.registry.noteSplit(memo, "made");
      platform.log("ledger_split", { job: id, ledger: memo.parent, child: memo.child, cause: memo.cause });
      return "done";
    },
    drop: stage("dropHalf"),
    end: ({ platform, memo }) => platform.registry.noteSplit(memo, "over").then(() => "done"),
  },
  skips: ({ needless }) => needless === true,
  result: ({ parent, child, cause, needless }) => (needless ? {} : { ledger: parent, child, cause }),
};
