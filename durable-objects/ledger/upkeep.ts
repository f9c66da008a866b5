// The work of a ledger's alarm.
import { LEDGER } from "../../shared/limits.ts";
import { commit, flushDue } from "./commit.ts";
import { sendDue } from "./delivery/sending.ts";
import { sweepSome } from "./expiry.ts";
import type { Opening } from "./opening.ts";
import type { Parts } from "./parts.ts";
import { askIfLarge } from "./split/asking.ts";

async function sweep(opening: Opening, parts: Parts): Promise<void> {
  const { db, platform, stores } = parts;
  const due = stores.players
    .dueTimes(parts.sweep.after)
    .filter(([, , time]) => time !== null && time <= platform.now());
  // A quiet mode's copy can be old, and its history_days may have been raised since.
  for (const id of new Set(due.map(([mode]) => mode))) await opening.fetchMode(id);
  const after = commit(parts, (tx) => sweepSome(tx, parts.sweep.after));
  const isOver = !after && parts.ring.shrink(LEDGER.spareCommits);
  parts.sweep = isOver
    ? { at: platform.now() + LEDGER.sweepMs, after: ["", ""] }
    : { at: platform.now(), after: after ?? parts.sweep.after };
  db.set("sweep", parts.sweep);
}

export async function upkeep(opening: Opening, parts: Parts): Promise<void> {
  const { outbox, log, ring, platform } = parts;
  outbox.logLag();
  outbox.resend();
  sendDue(parts);
  flushDue(parts);
  if (!parts.stores.upgrade.isDone) parts.stores.upgrade.step();
  if (log.due <= platform.now()) await log.write();
  // While commits keep coming, they carry the cursors.
  if (ring.isAhead && parts.lastCommitAt + LEDGER.logFileMs <= platform.now()) ring.storeProgress();
  if (parts.sweep.at <= platform.now()) await sweep(opening, parts);
  askIfLarge(parts);
}
