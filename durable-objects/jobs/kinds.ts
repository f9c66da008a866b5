import type { Deployment } from "../../shared/mode.ts";
import { close } from "./close.ts";
import { correct } from "./correct.ts";
import { deleteMode } from "./delete-mode.ts";
import { erase } from "./erase.ts";
import type { JobKind } from "./job.ts";
import { compactLog, flushLog } from "./phases.ts";
import { rebuild } from "./rebuild.ts";
import { replay } from "./replay.ts";
import { restore } from "./restore.ts";
import { verify } from "./verify.ts";

const compact: JobKind<{ deployment: Deployment }> = {
  phases: { flush: (job) => flushLog(job, job.memo.deployment), compact: compactLog },
  result: () => ({ compacted: true }),
};

export const KINDS = { close, compact, correct, delete_mode: deleteMode, erase, rebuild, replay, restore, verify };

export type Kind = keyof typeof KINDS;

export type JobRequest = {
  [K in Kind]: { kind: K; memo: (typeof KINDS)[K] extends JobKind<infer Memo> ? Memo : never };
}[Kind] & {
  /** The mode's name, for the job's report. */
  mode?: string;
};

/** A job with this lock runs alone. */
export const EVERYTHING = "*";

/** A job whose lock starts with this waits for no other: a rebuild is the cure for what they may be stuck on. */
export const UNHINDERED = "rebuild/";

/** Jobs that share a lock run one at a time, in the order asked. */
export function lockOf({ kind, memo }: JobRequest): string {
  if (kind === "rebuild") return `${UNHINDERED}${memo.modeId}/${memo.window}/${memo.segment}`;
  if ("modeId" in memo) return memo.modeId;
  return kind === "compact" ? "archive" : EVERYTHING;
}
