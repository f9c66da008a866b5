// The bounded steps that coordinators and jobs have a ledger take.
import { utf8 } from "../../shared/bytes.ts";
import { sum } from "../../shared/collections.ts";
import { bytesInFlight } from "../../shared/delivery/pace.ts";
import { LEDGER } from "../../shared/limits.ts";
import type { LogEvent } from "../../shared/protocol/events.ts";
import type { After, Among, ErasedFrom, RestorePass, Step } from "../../shared/protocol/ledger.ts";
import { playerMoved } from "../../shared/protocol/refusals.ts";
import { pack } from "../../shared/ranking/records.ts";
import { addressOf, type BoardId, parseBoardId, segmentIn } from "../../shared/rules/board-id.ts";
import { holds, modulusOf } from "../../shared/rules/ledger-map.ts";
import { findRules, type Mode } from "../../shared/rules/mode.ts";
import { cleanName, shownNames } from "../../shared/rules/names.ts";
import { placesOf } from "../../shared/rules/places.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import type { Database } from "../storage/database.ts";
import { flushThrough } from "./commit.ts";
import { keysToSend } from "./delivery/restating.ts";
import { write } from "./delivery/sending.ts";
import { markOf } from "./delivery/waiting.ts";
import { erase, eraseOlderScores } from "./moderation.ts";
import { type Parts, reading } from "./parts.ts";
import { entryOn } from "./queries.ts";
import type { PlayerRecord } from "./record.ts";
import { replayForgotten, replayRemembered, restoreEvents } from "./refolding.ts";
import type { ScanDepth, Transaction } from "./transaction.ts";
import { askForSeats, memberOf } from "./competitions/membership.ts";
import { clearSome } from "./competitions/levels.ts";
import { lastLock } from "./names/locks.ts";
import { isGone } from "../../shared/rules/deletion.ts";

/** Bulk work yields to live scores, which would otherwise queue behind it. */
function isBehind({ outbox, identity }: Parts): boolean {
  return outbox.backlogBytes > bytesInFlight(modulusOf(identity));
}

/** Commits what `visit` does to each of the next records, which have all their boards open. */
function visitSome(
  parts: Parts,
  mode: Mode,
  from: string,
  depth: ScanDepth,
  visit: (tx: Transaction, records: PlayerRecord[]) => void,
): After {
  if (isBehind(parts)) return from;
  return write(parts, (tx) => {
    const { records, after } = tx.scan(mode, from, depth);
    visit(tx, records);
    return after;
  });
}

/** Jobs of one scope run one at a time, so the last step taken is all that must be kept. */
function once(parts: Parts, scope: string, step: Step, work: (tx: Transaction) => void): void {
  const last = parts.db.get<Step>(`step:${scope}`);
  if (last?.job === step.job && last.number >= step.number) return;
  write(parts, (tx) => {
    work(tx);
    parts.db.set(`step:${scope}`, step);
  });
}

export function backfill(
  parts: Parts,
  id: BoardId,
  generations: number[],
  from: string,
): { after: After; mark: number } {
  const { modes } = parts.stores;
  modes.route(id, generations);
  const { modeId, key: host } = parseBoardId(id);
  const [mode, address] = [modes.get(modeId), addressOf(id, Math.max(...generations))];
  const send = (tx: Transaction, record: PlayerRecord): void => {
    for (const board of record.data.standings.keys()) {
      const place = placesOf(record.mode, board).find((one) => one.host === host);
      if (place)
        for (const { key, value } of entryOn(record, board)) tx.changes.add(address, pack(place.prefix + key, value));
    }
  };
  const after = mode
    ? visitSome(parts, mode, from, "boards", (tx, records) => records.forEach((record) => send(tx, record)))
    : null;
  return { after, mark: markOf(parts) };
}

export function resendSegments(parts: Parts, mode: Mode, from: string): After {
  return visitSome(parts, mode, from, "boards", (tx, records) => {
    for (const record of records)
      for (const board of record.data.standings.keys().filter((key) => segmentIn(key) !== "" && isLive(mode, key)))
        for (const entry of entryOn(record, board)) tx.changes.addToBoard(mode, board, [entry]);
  });
}

/** After a loss of storage or an upgrade: a closed board may have missed a ban, a verdict or a locked name from just before it, and a player may lack a seat. */
export function correctModerated(parts: Parts, mode: Mode, from: string): After {
  return visitSome(parts, mode, from, "scores", (tx, records) => {
    tx.loadNames(records.map(({ player }) => player));
    for (const record of records) {
      const { name, extras } = record.data;
      // 0.1.0 kept a name as it came, and left a ban that outlived an erasure off the list. Saving the record mends both.
      if (name !== null && name !== cleanName(name)) record.showName(shownNames(tx.names(record.player)));
      askForSeats(tx, record);
      if (record.hasInheritedBan) record.state = "changed";
      const wasJudged = record.remembered.all().some(({ voided, judgedAt }) => voided ?? judgedAt);
      if (extras.ban || wasJudged || lastLock(tx, record)) tx.correct(record);
    }
  });
}

export function clearLevel(parts: Parts, mode: Mode, level: string, at: number, from: string, among: Among): After {
  return isBehind(parts) ? from : write(parts, (tx) => clearSome(tx, mode, level, at, from, among));
}

export function excludedBy(db: Database, modeId: string, rules: number | undefined): number {
  const [countedFor, count] = db.get<[rules: number, count: number]>(`excluded:${modeId}`) ?? [];
  return countedFor === rules ? (count ?? 0) : 0;
}

function countExcluded({ db }: Parts, { id, nextRules }: Mode, count: number): void {
  if (count > 0) db.set(`excluded:${id}`, [nextRules, excludedBy(db, id, nextRules) + count]);
}

export function replayEvents(parts: Parts, mode: Mode, rulesId: number, step: Step, events: LogEvent[]): void {
  // Otherwise it is a late call from a replay that has ended.
  const rules = mode.nextRules === rulesId ? findRules(mode, rulesId) : undefined;
  if (rules) once(parts, mode.id, step, (tx) => countExcluded(parts, mode, replayForgotten(tx, mode, rules, events)));
}

export function replayRecords(parts: Parts, mode: Mode, from: string): After {
  const rules = findRules(mode, mode.nextRules);
  if (!rules) return null;
  return visitSome(parts, mode, from, "scores", (tx, records) =>
    countExcluded(
      parts,
      mode,
      sum(records, (record) => replayRemembered(tx, record, rules)),
    ),
  );
}

export function restoreSome(parts: Parts, step: Step, pass: RestorePass, events: LogEvent[]): boolean {
  if (isBehind(parts)) return false;
  once(parts, `restore/${pass}`, step, (tx) => restoreEvents(tx, pass, events));
  return true;
}

/** In a mode id's place, for the tombstone that says which job made an erasure. Several players' erasures may be under way. */
const BY_JOB = "job";

export function eraseSome(
  parts: Parts,
  player: string,
  job: string,
  unlessSince: number,
  locked: string[],
): ErasedFrom | null {
  const { stores } = parts;
  if (!holds(parts.identity, player)) throw playerMoved();
  const erasedAt = (): number => stores.tombstones.erasedAt(player) ?? -Infinity;
  const isRepeat = stores.tombstones.erasedAt(player, BY_JOB, job) !== undefined;
  if (isRepeat || erasedAt() >= unlessSince) return { erasedAt: erasedAt(), modes: [] };
  const modes = reading(parts)
    .recordsOf(player)
    .flatMap(({ mode }) => (isGone(mode) ? [] : mode.id));
  if (!new Set(modes).isSubsetOf(new Set(locked))) return { modes };
  if (write(parts, (tx) => eraseOlderScores(tx, player))) return null;
  write(parts, (tx) => {
    erase(tx, player);
    stores.tombstones.save(stores.tombstones.make([player, BY_JOB, job], tx.now));
  });
  return { erasedAt: erasedAt(), modes };
}

export function blank(parts: Parts, id: string): boolean {
  if (!flushThrough(parts, parts.ring.lastImageOf(id))) return false;
  parts.ring.blank(id);
  const records = reading(parts).recordsOf(id);
  parts.stores.waiting.remove(id, (mode) => records.some((one) => one.mode.id === mode && memberOf(one).asked));
  // A split leaves a copy of a player's parked keys in the ledger that does not have them.
  parts.parking.sift(utf8(id), (address, keys) => keysToSend(parts, address, keys));
  return true;
}

export function purge(parts: Parts, modeId: string): boolean {
  const { db, stores } = parts;
  const { players, profiles, modes, unwritten } = stores;
  if (!flushThrough(parts, unwritten.lastCommitIn(modeId))) return true;
  const rows = players.records(modeId, players.playersAfter(modeId, "", Math.ceil(LEDGER.scanRows / 4)));
  db.allOrReset(() => {
    for (const { player, data } of rows) {
      // A player's names outlive the mode.
      if (data.names) profiles.saveNames(player, data.names);
      players.delete(modeId, player);
    }
    if (rows.length > 0) return;
    for (const store of [modes, stores.bars, stores.cleared, stores.waiting]) store.forget(modeId);
    for (const note of ["step", "excluded"]) db.delete(`${note}:${modeId}`);
  });
  return rows.length > 0;
}
