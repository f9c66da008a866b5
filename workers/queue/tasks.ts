// The keys that a ledger sends to a task's address name work for the consumer, and no entry of a board.
// They are delivered as changes are: at least once, and parked if the work fails.
import { attachmentPath } from "../../shared/archive/attachments.ts";
import { fromUtf8 } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import { ledgerTarget } from "../../shared/delivery/breaker.ts";
import { type Call, logFailure, type Part } from "../../shared/delivery/router.ts";
import { assert } from "../../shared/problem.ts";
import { type Batch, CORRECTIONS, DISCARDS, SEATS } from "../../shared/protocol/messages.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { unpackChanges } from "../../shared/ranking/records.ts";
import { type Address, ledgerName } from "../../shared/rules/board-id.ts";

/** The most that R2 deletes in one call. */
const FILES_PER_DELETE = 1000;
/** Few enough for a ledger to seat well within a call's deadline. */
const SEATS_PER_CALL = 4000;

function discardedPath(subject: string): string {
  const [, modeId, token, player] = /^([^:]+):([^/]+)\/(.+)$/s.exec(subject) ?? [];
  assert(modeId && token && player, "a discard names a mode, a token and a player");
  return attachmentPath(modeId, player, token);
}

async function discard({ bucket }: Platform, subjects: string[], call: Call): Promise<void> {
  const target = { name: "bucket", probe: () => bucket.head(DISCARDS) };
  for (const paths of runsOf(subjects.map(discardedPath), FILES_PER_DELETE, () => 1))
    await call(target, () => bucket.delete(paths));
}

async function seat(platform: Platform, ledger: string, subjects: string[], call: Call): Promise<void> {
  for (const run of runsOf(subjects, SEATS_PER_CALL, () => 1))
    await call(ledgerTarget(platform, ledger), () => platform.ledger(ledger).seat(run));
}

function correct({ jobs }: Platform, subjects: string[], call: Call): Promise<void> {
  return call({ name: "jobs", probe: () => jobs.report("") }, () => jobs.correct(subjects));
}

/** Does the work of one address. Returns the parts that failed. */
export async function runTask(
  platform: Platform,
  address: Address,
  parts: Part<Batch>[],
  call: Call,
): Promise<Part<Batch>[]> {
  const attempt = async (some: Part<Batch>[], work: (subjects: string[]) => Promise<void>): Promise<Part<Batch>[]> => {
    try {
      await work([...new Set(some.flatMap(({ changes }) => unpackChanges(changes).map(({ key }) => fromUtf8(key))))]);
      return [];
    } catch (error) {
      logFailure(platform, address, error);
      return some;
    }
  };
  if (address !== SEATS)
    return attempt(parts, (subjects) => (address === CORRECTIONS ? correct : discard)(platform, subjects, call));
  const byLedger = Map.groupBy(parts, ({ source }) => ledgerName(source.epoch, source.ledger));
  const failed = await Promise.all(
    [...byLedger].map(([name, theirs]) => attempt(theirs, (subjects) => seat(platform, name, subjects, call))),
  );
  return failed.flat();
}
