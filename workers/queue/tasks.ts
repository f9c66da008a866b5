// The keys that a ledger sends to a task's address name work for the consumer, and no entry of a board.
// They are delivered as changes are: at least once, and parked if the work fails.
import { fromUtf8 } from "../../shared/bytes.ts";
import { ledgerTarget } from "../../shared/delivery/breaker.ts";
import { type Call, logFailure, type Part } from "../../shared/delivery/router.ts";
import { type Batch, CORRECTIONS, SEATS } from "../../shared/protocol/messages.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { unpackChanges } from "../../shared/ranking/records.ts";
import { type Address, ledgerName } from "../../shared/rules/board-id.ts";

/** Does the work of one address. Returns the parts that failed. */
export async function runTask(
  platform: Platform,
  address: Address,
  parts: Part<Batch>[],
  call: Call,
): Promise<Part<Batch>[]> {
  const attempt = async (
    some: Part<Batch>[],
    work: (subjects: string[]) => Promise<unknown>,
  ): Promise<Part<Batch>[]> => {
    try {
      await work([...new Set(some.flatMap(({ changes }) => unpackChanges(changes).map(({ key }) => fromUtf8(key))))]);
      return [];
    } catch (error) {
      logFailure(platform, address, error);
      return some;
    }
  };
  const { jobs } = platform;
  if (address === CORRECTIONS)
    return attempt(parts, (subjects) =>
      call({ name: "jobs", probe: () => jobs.report("") }, () => jobs.correct(subjects)),
    );
  if (address !== SEATS) return parts;
  const byLedger = Map.groupBy(parts, ({ source }) => ledgerName(source.epoch, source.ledger));
  const failed = await Promise.all(
    [...byLedger].map(([name, theirs]) =>
      attempt(theirs, (subjects) => call(ledgerTarget(platform, name), () => platform.ledger(name).seat(subjects))),
    ),
  );
  return failed.flat();
}
