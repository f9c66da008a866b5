// Keeps the outbox moving: after each write and each receipt, on a timer, and from the alarm.
import { itemAt } from "../../../shared/collections.ts";
import { tickAfter } from "../../../shared/delivery/pace.ts";
import { LEDGER } from "../../../shared/limits.ts";
import type { Receipt } from "../../../shared/protocol/messages.ts";
import type { Address } from "../../../shared/rules/board-id.ts";
import { commit, type CommitOptions } from "../commit.ts";
import type { Parts } from "../parts.ts";
import type { Transaction } from "../transaction.ts";
import type { Parking } from "./parking.ts";
import { restate } from "./restating.ts";
import { sendToSeats } from "../competitions/membership.ts";
import { holds } from "../../../shared/rules/ledger-map.ts";

/** Retries of parked keys started at one time, each of up to a message of keys. */
const MOST_RETRIES = 16;

/** Commits `work`, and with it the alarm that will see it delivered. */
export function write<T>(parts: Parts, work: (tx: Transaction) => T, options?: CommitOptions): T {
  const result = commit(parts, work, options);
  sendDue(parts);
  return result;
}

/** Sends what is due, and sets a timer and the alarm for the rest. A timer is sooner, but dies with the object. */
export function sendDue(parts: Parts): void {
  if (parts.isRetired) return;
  const { outbox, parking, platform } = parts;
  const now = platform.now();
  // Until the child has the parked keys, a retry would drop those that have moved.
  const canRetry = (): boolean =>
    outbox.backlogBytes < LEDGER.backlogBytes / 2 && parts.split?.stage !== "handing over";
  if (parking.nextRetry(outbox.watermark) <= now) {
    const due = parking.due(now, outbox.watermark);
    const sent = new Map<string, number>();
    // An address with more keys goes to the back of the line, since each round through the Queue takes a second.
    for (let i = 0; i < Math.min(due.length, MOST_RETRIES) && canRetry(); i++)
      if (retry(parts, itemAt(due, i), sent)) due.push(itemAt(due, i));
  }
  for (let i = 0; i < MOST_RETRIES && canRetry() && releaseWaiting(parts);) i++;
  outbox.send();
  parts.alarm.by(nextAlarm(parts));
  const next = Math.min(outbox.nextSend, canRetry() ? parking.nextRetry(outbox.watermark) : Infinity);
  // A timer keeps the object awake and billed, so a longer wait is left to the alarm.
  if (next <= now + LEDGER.tickMs / 2) parts.timers.batch.by(next, () => sendDue(parts));
}

/** Nearly all of a ledger's work falls on the ticks, since each alarm costs a row and a request. */
export function nextAlarm(parts: Parts): number {
  const { outbox, parking, ring, stores, platform } = parts;
  const now = platform.now();
  const tick = tickAfter(now);
  const { oldest } = stores.unwritten;
  return Math.min(
    // Ringing also keeps it in memory, without which it would send every unconfirmed batch again.
    outbox.pending.length > 0 || ring.isAhead || stores.waiting.dueModes().length > 0 ? tick : Infinity,
    Math.max(parking.nextRetry(outbox.watermark), tick),
    parts.log.due,
    oldest && ring.imageBytesAfter(oldest.commit) > LEDGER.idleJournalBytes
      ? oldest.since + LEDGER.quietMs + LEDGER.logFileMs
      : Infinity,
    parts.sweep.at,
    stores.upgrade.isDone ? Infinity : now,
  );
}

export function confirm(parts: Parts, receipt: Receipt): void {
  const { outbox, parking, demotions } = parts;
  if (outbox.confirm(receipt)) {
    parts.db.allOrReset(() => park(parts, receipt.failed, receipt.since));
    parking.noteApplied(
      receipt.first,
      receipt.last,
      receipt.failed.map(([address]) => address),
    );
  }
  demotions.release(outbox.shownThrough);
  parts.lanes.pass(outbox.watermark, parts.platform.now());
  noteProgress(parts);
}

/** Wakes whoever waits on a delivery, and sends what it has made due. */
export function noteProgress(parts: Parts): void {
  parts.nextProgress.resolve();
  parts.nextProgress = Promise.withResolvers();
  sendDue(parts);
}

export function park({ parking, demotions, platform }: Parts, failed: Receipt["failed"], since: number): void {
  for (const [address, keys] of failed) {
    parking.park(address, keys, since, platform.now());
    demotions.hold(address, keys);
  }
}

/**
 * Sends some parked keys again, as they are now. Returns whether the address may have more. A reset can park a key
 * twice, so `sent` has the keys of this round, each with the time from which it counts as pending.
 */
function retry(parts: Parts, address: Address, sent: Map<string, number>): boolean {
  const { parking, outbox } = parts;
  const before = parts.ring.lastId;
  let parked: ReturnType<Parking["take"]>;
  let isUnderWay = false;
  const work = (tx: Transaction): void => {
    parked = parking.take(address, tx.now);
    const { keys = [], since = 0 } = parked ?? {};
    const unsent = keys.filter((key) => (sent.get(`${address} ${key}`) ?? Infinity) > since);
    for (const key of unsent) sent.set(`${address} ${key}`, since);
    isUnderWay = unsent.length < keys.length;
    for (const packed of restate(parts, tx, address, unsent)) tx.changes.add(address, packed);
  };
  commit(parts, work, { isSure: true, since: () => parked?.since });
  if (!parked) return false;
  if (isUnderWay || parts.ring.lastId > before) parking.noteSent(address, parts.ring.lastId);
  parts.demotions.moveTo(address, parked.keys, outbox.nextId - 1);
  outbox.sendBatchNext();
  return parked.hasMore;
}

/** Sends a row of the players whose seats were waiting to SEATS again, if one is due. Returns whether one was. */
function releaseWaiting(parts: Parts): boolean {
  const [modeId] = parts.stores.waiting.dueModes();
  if (modeId === undefined) return false;
  const work = (tx: Transaction): void => {
    // Both sides of a split have every row.
    for (const player of tx.stores.waiting.take(modeId))
      if (holds(parts.identity, player)) sendToSeats(tx, modeId, player);
  };
  commit(parts, work, { isSure: true });
  parts.outbox.sendBatchNext();
  return true;
}
