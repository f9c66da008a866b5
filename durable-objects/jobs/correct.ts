// After a ban, a lifted ban or a void: brings the player's closed boards in line with the ledger.
import { closedWindows, FinalFiles, type FinalPlayer } from "../../shared/archive/final-files.ts";
import { revisePlayer } from "../../shared/archive/revisions.ts";
import { fanOut, ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { notice } from "../../shared/protocol/notices.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { windowByKey } from "../../shared/rules/windows.ts";
import { AGAIN, type Job, type JobKind, type Next } from "./job.ts";

export type CorrectMemo = JobMemos["correct"] & {
  revisions?: number;
};

interface Plan {
  window: string;
  record: FinalPlayer;
  /** Each of the player's boards there, and its revision beforehand. */
  before: [segment: string, revision: number][];
}

export interface Correcting {
  /** The last window done. */
  after?: string;
  /** Stored before any file changes, so that a step that is cut off finishes the same change. */
  plan?: Plan;
}

const WINDOWS_PER_STEP = 200;

async function planWindow(job: Job<unknown>, mode: Mode, player: string, key: string): Promise<Plan | undefined> {
  const files = new FinalFiles(job.platform.bucket, mode.id, key);
  const window = (await files.window())!;
  const record = (await files.findPlayer(window, player))?.record;
  if (!record) return undefined;
  const ledger = ledgerAt(job.platform, mode, ledgerOf(player, mode));
  const { banned, standings = record.standings } = await ledger.recount(refOf(mode), player, window.rules.id, key);
  const kept = new Set(standings.map((standing) => JSON.stringify(standing)));
  const replaced = record.standings.filter((standing) => !kept.has(JSON.stringify(standing)));
  const former = replaced.length > 0 ? [...(record.former ?? []), ...replaced] : record.former;
  const segments = record.standings.map(({ segment }) => segment);
  const before = await fanOut(segments, async (segment): Promise<[string, number]> => [
    segment,
    (await files.board(segment)).revision,
  ]);
  return { window: key, record: { ...record, banned, standings, former }, before };
}

async function carryOut(
  job: Job<{ revisions?: number }>,
  modeId: string,
  { window, record, before }: Plan,
): Promise<void> {
  const { platform } = job;
  const files = new FinalFiles(platform.bucket, modeId, window);
  await revisePlayer(files, (await files.window())!, record);
  for (const [segment, was] of before) {
    const { revision } = await files.board(segment);
    if (revision === was) continue;
    await platform.notify(
      notice({ type: "window.revised", at: platform.now(), modeId, window, segment, revision }, String(revision)),
    );
    platform.log("board_revised", { job: job.id, mode: modeId, window, segment, revision });
    job.memo.revisions = (job.memo.revisions ?? 0) + 1;
  }
}

/** One step for one player in one mode. */
export async function correctSome(
  job: Job<{ revisions?: number }>,
  modeId: string,
  player: string,
  cursor: Correcting,
): Promise<Next> {
  const { platform } = job;
  const mode = await platform.registry.modeById(modeId);
  if (!mode || mode.deleted) return "done";
  if (cursor.plan) {
    await carryOut(job, modeId, cursor.plan);
    Object.assign(cursor, { after: cursor.plan.window, plan: undefined });
  }
  const span = await ledgerAt(platform, mode, ledgerOf(player, mode)).activeSpan(refOf(mode), player);
  const windows = await closedWindows(platform.bucket, modeId, WINDOWS_PER_STEP, cursor.after);
  for (const window of windows) {
    const { start, end } = windowByKey(mode.settings, window)!;
    cursor.plan = span && (end < span[0] || start > span[1]) ? undefined : await planWindow(job, mode, player, window);
    if (cursor.plan) return AGAIN;
    cursor.after = window;
  }
  return windows.length < WINDOWS_PER_STEP ? "done" : AGAIN;
}

export const correct: JobKind<CorrectMemo> = {
  phases: {
    revise: (job) => correctSome(job, job.memo.modeId, job.memo.player, job.cursor({})),
  },
  result: ({ revisions = 0 }) => ({ revisions }),
};
