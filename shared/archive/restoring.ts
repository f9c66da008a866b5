// How a restore hands the archive's events to the ledgers.
import { ensure } from "../collections.ts";
import type { LogEvent } from "../protocol/events.ts";
import type { RestorePass } from "../protocol/ledger.ts";
import { SEAT_COUNTER } from "../rules/ids.ts";
import { ledgerIndexes, type LedgerMap, ledgerOf } from "../rules/ledger-map.ts";
import type { Mode } from "../rules/mode.ts";
import { expiryOf } from "../rules/score.ts";

/** Events of these types say which others count, so they go in the first pass. */
export function isOfFirstPass(type: string | null | undefined): boolean {
  return type === "erased" || type === "cleared";
}

/** `mode` is the event's. One of a purged mode belongs to no pass. */
export function passOf(event: LogEvent, mode: Mode | undefined, now: number): RestorePass | undefined {
  if ("mode" in event && !mode) return undefined;
  if (isOfFirstPass(event.type)) return "erasures";
  const hasExpired = event.type === "score" && mode !== undefined && expiryOf(event.score, mode) <= now;
  // A file is discarded only after it has been attached, and verdicts say which old seats a player keeps.
  return hasExpired || event.type === "detach" || event.type === "seat" ? "forgotten" : "remembered";
}

/** By ledger, for a deployment that has made no split. The counter of seats hears of the last in each division. */
export function byLedger(events: LogEvent[], map: LedgerMap): Map<number, LogEvent[]> {
  const found = new Map<number, LogEvent[]>();
  const add = (index: number, event: LogEvent): number => ensure(found, index, () => []).push(event);
  const lastSeats = new Map<string, Extract<LogEvent, { type: "seat" }>>();
  for (const event of events) {
    if (event.type === "cleared") for (const index of ledgerIndexes(map)) add(index, event);
    else add(event.type === "erased" ? event.slot % map.partitions : ledgerOf(event.player, map), event);
    if (event.type !== "seat") continue;
    const key = [event.mode, event.round, event.division].join();
    const last = lastSeats.get(key);
    if (!last || (event.group - last.group || event.place - last.place) > 0) lastSeats.set(key, event);
  }
  for (const seat of lastSeats.values()) add(ledgerOf(SEAT_COUNTER, map), { ...seat, player: SEAT_COUNTER });
  return found;
}
