// A restore makes new objects under a new epoch. If the Worker was not deleted first, the old ones are
// still there: their ledgers may hold scores that R2 lacks, and all of them hold players' ids and names.
import { compactedLedgers } from "../../shared/archive/compaction.ts";
import { markedLedgers, unmarkLedger } from "../../shared/archive/ledger-marks.ts";
import { range } from "../../shared/collections.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import type { RecordCursor } from "../../shared/protocol/ledger.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { idOf } from "../../shared/protocol/registry.ts";
import { type BoardId, ledgerName, parseLedgerName } from "../../shared/rules/board-id.ts";
import type { Deployment } from "../../shared/rules/mode.ts";
import { AGAIN, type Job, type Next, SOON } from "./job.ts";
import { eachBoard } from "./phases.ts";

/** Few, since one that fails has the step made again. */
const CALLS_PER_STEP = 8;
const FIRST_RECORD: RecordCursor = ["", ""];

async function ledgersOf({ bucket }: Platform, former: Deployment[]): Promise<string[]> {
  const first = former.flatMap(({ epoch, partitions }) => range(partitions).map((index) => ledgerName(epoch, index)));
  return [...first, ...(await markedLedgers(bucket))];
}

/** Stops the former ledgers, and waits until all that they accepted is in R2. */
export async function retireFormerLedgers(job: Job<unknown>, former: Deployment[]): Promise<Next> {
  const cursor = job.cursor({ done: 0 });
  const names = (await ledgersOf(job.platform, former)).slice(cursor.done, cursor.done + CALLS_PER_STEP);
  if (names.length === 0) return "done";
  if ((await fanOut(names, (name) => job.platform.ledger(name).retire())).includes(false)) return SOON;
  cursor.done += names.length;
  return AGAIN;
}

interface Discarding {
  ledgers?: string[];
  /** How far the first of them has been read, or null once it has all been. */
  after: RecordCursor | null;
  /** The boards that it has named and that are not yet destroyed, and how far the first of those is. */
  boards: BoardId[];
  from: number;
}

/** Deletes every ledger of another epoch, after the boards that its players stand on. */
export async function discardFormerLedgers(
  job: Job<unknown>,
  current: Deployment,
  former: Deployment[] = [],
): Promise<Next> {
  const { platform } = job;
  const cursor = job.cursor<Discarding>({ after: FIRST_RECORD, boards: [], from: 0 });
  cursor.ledgers ??= [
    ...new Set([...(await ledgersOf(platform, former)), ...(await compactedLedgers(platform))]),
  ].filter((name) => parseLedgerName(name).epoch !== current.epoch);
  for (let calls = 0; calls < CALLS_PER_STEP; calls++) {
    const [[name], [board]] = [cursor.ledgers, cursor.boards];
    if (name === undefined) return "done";
    if (board !== undefined) {
      const next = await platform.coordinator(board).destroy(cursor.from);
      if (next === null) cursor.boards.shift();
      cursor.from = next ?? 0;
    } else if (cursor.after) {
      if (!(await platform.ledger(name).retire())) return SOON;
      Object.assign(cursor, await platform.ledger(name).boardsInUse(cursor.after));
    } else {
      await platform.ledger(name).discard();
      await unmarkLedger(platform.bucket, name);
      cursor.ledgers.shift();
      cursor.after = FIRST_RECORD;
    }
  }
  return AGAIN;
}

/** Deletes the former copy of each restored board. A lost ledger cannot name the boards that only its players stood on. */
export function destroyFormerBoards(job: Job<unknown>, former: Deployment[]): Promise<Next> {
  return eachBoard(job, {}, { index: 0, from: 0 }, async (row, { index, from }) => {
    const deployment = former[index];
    if (!deployment) return null;
    const next = await job.platform.coordinator(idOf(deployment, row)).destroy(from);
    return next === null ? { index: index + 1, from: 0 } : { index, from: next };
  });
}
