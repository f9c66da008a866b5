// Compares a board with the ledgers both ways. Under live writes the two differ all the time, so a
// key counts only if the ledger says the same of it before and after its changes are delivered.
import type { Bytes } from "../../shared/bytes.ts";
import { sum, zip } from "../../shared/collections.ts";
import { SHARD } from "../../shared/limits.ts";
import { fanOut, ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { OfBoard } from "../../shared/protocol/jobs.ts";
import type { LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import { unpackChanges, unpackEntries } from "../../shared/ranking/records.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { LiveBoard } from "../../shared/reading/live-board.ts";
import { scanFrom, successor } from "../../shared/reading/source.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { AGAIN, type Job, type JobKind, type Next, SOON } from "./job.ts";
import { drain, eachLedger } from "./phases.ts";
import { openBoardOf } from "./rebuild.ts";

export interface VerifyMemo extends OfBoard {
  checked?: number;
  missing?: number;
  extra?: number;
}

/** Each try waits a quarter of a second in the ledger. */
const DELIVERY_TRIES = 20;

interface Subject {
  mode: Mode;
  board: LiveBoard;
}

/** How many of one ledger's keys the board has wrong, among those for which `counts` the ledger's value. */
async function confirmed(
  { mode, board }: Subject,
  ledger: Remote<LedgerApi>,
  keys: Bytes[],
  counts: (value: Bytes | null) => boolean,
): Promise<number> {
  if (keys.length === 0) return 0;
  const first = await ledger.stateOf(refOf(mode), board.key, keys);
  for (let tries = 1; !(await ledger.delivered(first.mark, `${board.id}#`)); tries++) {
    if (tries === DELIVERY_TRIES) throw new Error("changes are waiting to reach the board");
  }
  const shown = await board.valuesOf(keys);
  const second = await ledger.stateOf(refOf(mode), board.key, keys);
  return zip(unpackChanges(first.changes), unpackChanges(second.changes)).filter(
    ([{ value }, after], i) => counts(value) && value === after.value && value !== shown[i],
  ).length;
}

/** A step's findings are kept only if the board was sound throughout: throwing discards them. */
async function judge(job: Job<VerifyMemo>, step: (subject: Subject) => Promise<Next>): Promise<Next> {
  const subject = await openBoardOf(job);
  const coordinator = job.platform.coordinator(subject.board.id);
  const before = await coordinator.progress();
  if (before.rebuilding) return SOON;
  const next = await step(subject);
  const after = await coordinator.progress();
  if (after.rebuilding || after.generation !== before.generation) throw new Error("the board is being rebuilt");
  if ((await openBoardOf(job)).board.id !== subject.board.id) throw new Error("the board has moved");
  return next;
}

function findMissing(job: Job<VerifyMemo>, subject: Subject): Promise<Next> {
  const { mode, board } = subject;
  return eachLedger(job, mode, "", async (ledger, after) => {
    const scan = await ledger.scanEntries(refOf(mode), board.key, after);
    const entries = unpackEntries(scan.entries);
    const shown = await board.valuesOf(entries.map(({ key }) => key));
    const suspects = entries.filter(({ value }, i) => value !== shown[i]).map(({ key }) => key);
    const missing = await confirmed(subject, ledger, suspects, (value) => value !== null);
    job.memo.missing = (job.memo.missing ?? 0) + missing;
    job.memo.checked = (job.memo.checked ?? 0) + entries.length;
    return scan.after;
  });
}

async function findExtra(job: Job<VerifyMemo>, subject: Subject): Promise<Next> {
  const { mode, board } = subject;
  const cursor = job.cursor({ from: "" });
  const { entries, position, total } = await board.read((source) =>
    scanFrom(source, cursor.from, SHARD.chunkBytes / 8),
  );
  const last = entries.at(-1);
  if (!last) return "done";
  const all = entries.map(({ key }) => key);
  const byLedger = Map.groupBy(all, (key) => ledgerOf(playerOf(board.ranking.rules, key), mode));
  const found = await fanOut(byLedger, async ([index, keys]) => {
    const ledger = ledgerAt(job.platform, mode, index);
    const states = unpackChanges((await ledger.stateOf(refOf(mode), board.key, keys)).changes);
    const suspects = states.filter(({ value }) => value === null).map(({ key }) => key);
    return confirmed(subject, ledger, suspects, (value) => value === null);
  });
  job.memo.extra = (job.memo.extra ?? 0) + sum(found, (count) => count);
  cursor.from = successor(last.key);
  job.progress(position / Math.max(1, total));
  return AGAIN;
}

export const verify: JobKind<VerifyMemo> = {
  phases: {
    async deliver(job) {
      const { mode, board } = await openBoardOf(job);
      return drain(job, mode, `${board.id}#`);
    },
    missing: (job) => judge(job, (subject) => findMissing(job, subject)),
    extra: (job) => judge(job, (subject) => findExtra(job, subject)),
  },
  result: ({ checked = 0, missing = 0, extra = 0 }) => ({ differences: missing + extra, missing, extra, checked }),
};
