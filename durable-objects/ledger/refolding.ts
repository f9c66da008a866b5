// Counting scores again: under the new rules of a replay, and from the archive in a restore.
import { ensure, sum } from "../../shared/collections.ts";
import type { LogEvent, PlayerEvent } from "../../shared/protocol/events.ts";
import type { RestorePass } from "../../shared/protocol/ledger.ts";
import { type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import { activeRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import { cleanName, namesInUse } from "../../shared/rules/names.ts";
import { appliesTo, boardsOf, boundAgainst, counts, type Score } from "../../shared/rules/score.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import { foldIntoBaselines } from "./expiry.ts";
import { applyBan } from "./moderation.ts";
import { type PlayerRecord } from "./record.ts";
import { checkFits } from "./scoring.ts";
import type { Transaction } from "./transaction.ts";
import { withHome } from "../../shared/rules/homes.ts";
import { keepSeats } from "./competitions/membership.ts";
import { restoreCompetition } from "./competitions/restoring.ts";

function recountLive(record: PlayerRecord, rules: Rules): void {
  const { standings } = record.openAll().data;
  const recounted = record.recount(rules, (board) => isLive(record.mode, board));
  for (const board of standings.keys()) if (parseBoardKey(board).rules === rules.id) standings.delete(board);
  for (const [board, standing] of recounted) standings.set(board, standing);
  record.recountHomes();
  record.state = "changed";
}

function foldIntoStandings(record: PlayerRecord, score: Score): void {
  const { mode, data } = record;
  record.open(boardsOf(score, activeRules(mode), mode));
  record.state = "changed";
  record.setHomes(withHome(data.extras.homes, score, mode));
  record.fold(data.standings, score, activeRules(mode), (board) => isLive(mode, board));
}

/** A score that does not count yet may do so after its window has closed, which then needs final standings. */
function keepWindows({ changes }: Transaction, { mode }: PlayerRecord, scores: Iterable<Score>, rules: Rules): void {
  const boards = new Set<BoardKey>();
  for (const score of scores) if (!counts(score)) for (const board of boardsOf(score, rules, mode)) boards.add(board);
  changes.openWindows(mode, boards.values());
}

function isRemembered(record: PlayerRecord, score: Score): boolean {
  return record.remembered.find(score.match)?.receivedAt === score.receivedAt;
}

function wasErased({ stores }: Transaction, event: PlayerEvent): boolean {
  return event.at <= (stores.tombstones.erasedAt(event.player) ?? -Infinity);
}

/** Whether a bound that this very replay gives keeps the score out. */
function isExcluded(score: Score, rules: Rules): boolean {
  return counts(score) && appliesTo(rules, score) && boundAgainst(score, rules)?.rules === rules.id;
}

/** Opens the records that some events name, and searches each one's blocks once for all their matches. */
function loadRecords(tx: Transaction, events: LogEvent[]): void {
  const scores = events.filter((event) => "score" in event);
  for (const [id, ofMode] of Map.groupBy(scores, ({ mode }) => mode)) {
    const byPlayer = Map.groupBy(ofMode, ({ player }) => player);
    for (const { player, remembered } of tx.load(tx.stores.modes.held(id), [...byPlayer.keys()]))
      remembered.search(byPlayer.get(player)?.map(({ score }) => score.match) ?? []);
  }
}

/** A replay's first half: forgotten scores become part of the baselines under the new rules. Returns how many are excluded. */
export function replayForgotten(tx: Transaction, mode: Mode, rules: Rules, events: LogEvent[]): number {
  loadRecords(tx, events);
  return sum(events, (event) => {
    // A round that is being reopened needs its seats again, and records keep only the latest.
    if (event.type === "seat" && !wasErased(tx, event)) restoreCompetition(tx, tx.record(mode, event.player), event);
    if (event.type !== "score" || wasErased(tx, event)) return 0;
    const record = tx.record(mode, event.player);
    if (isRemembered(record, event.score)) return 0;
    record.open(boardsOf(event.score, rules, mode));
    record.data.extras.forgottenHomes = withHome(record.data.extras.forgottenHomes, event.score, mode);
    record.fold(record.data.baselines, event.score, rules, (board) => isLive(mode, board));
    record.state = "changed";
    return Number(isExcluded(event.score, rules));
  });
}

/** Its second half. From here on the record's scores count under both rules. Returns how many are excluded. */
export function replayRemembered(tx: Transaction, record: PlayerRecord, rules: Rules): number {
  // A team's standings under the new rules come from its members' contributions.
  if (record.data.extras.replayed === rules.id || record.isTeam) return 0;
  recountLive(record, rules);
  keepWindows(tx, record, record.remembered.all(), rules);
  for (const [board, standing] of record.data.standings) {
    // Nobody can be asked to change a refill's rules, so there a sum out of range shows as the limit.
    if (parseBoardKey(board).rules === rules.id && !rules.replayed?.refill) checkFits(standing, rules, 409);
  }
  record.data.extras.replayed = rules.id;
  return (rules.min ?? rules.max) ? sum(record.remembered.all(), (score) => Number(isExcluded(score, rules))) : 0;
}

/** A record whose standings this makes wrong is added to `toRecount`. */
function restoreRemembered(tx: Transaction, record: PlayerRecord, score: Score, toRecount: Set<PlayerRecord>): void {
  const [{ stores }, { mode, player }] = [tx, record];
  keepWindows(tx, record, [score], activeRules(mode));
  if (score.judgedAt !== undefined) keepSeats(record, score);
  const known = record.remembered.find(score.match);
  record.state = "changed";
  if (!known) {
    record.remembered.add(score);
    stores.flags.update(mode.id, player, score);
    if (counts(score)) foldIntoStandings(record, score);
    return;
  }
  // Either a score and a verdict on it, or a match id that came again after its first score was forgotten.
  const replaces =
    known.receivedAt === score.receivedAt
      ? (score.judgedAt ?? 0) > (known.judgedAt ?? 0)
      : score.receivedAt > known.receivedAt;
  if (replaces) {
    record.remembered.remove([known]);
    record.remembered.add(score);
    stores.flags.update(mode.id, player, score, known);
  }
  if (known.receivedAt !== score.receivedAt) foldIntoBaselines(record, [replaces ? known : score]);
  toRecount.add(record);
}

function restoreEvent(tx: Transaction, event: PlayerEvent, toRecount: Set<PlayerRecord>): void {
  const { profiles, modes } = tx.stores;
  const { player, at } = event;
  if (event.type === "name") {
    const given = { ...event, name: cleanName(event.name) };
    const records = namesInUse([...tx.names(player).records, given]);
    if (records.includes(given)) tx.setNames(player, { records });
  } else if (event.type === "lock" || event.type === "unlock") {
    const { records, locks = [] } = tx.names(player);
    const lock = { ...event, isLifted: event.type === "unlock" };
    // A lock comes with a name, whose own event may be read later. This stands in for it, and any real one replaces it.
    const standIn = { name: "", since: Number.MIN_SAFE_INTEGER, at: 0 };
    tx.setNames(player, { records: records.length > 0 ? records : [standIn], locks: namesInUse([...locks, lock]) });
  } else if ("linked" in event) {
    tx.stores.links.save(event);
  } else if (event.type === "friends") {
    if (at > (profiles.friends(player)?.at ?? -Infinity)) profiles.saveFriends(player, at, event.ids);
  } else {
    const record = tx.record(modes.held(event.mode), player);
    if ("score" in event) restoreRemembered(tx, record, event.score, toRecount);
    else if (event.type === "ban" || event.type === "unban") applyBan(tx, record, event);
    else restoreCompetition(tx, record, event);
  }
}

/** Nothing is logged: the archive already holds these events. */
export function restoreEvents(tx: Transaction, pass: RestorePass, events: LogEvent[]): void {
  loadRecords(tx, events);
  const forgotten = new Map<PlayerRecord, Score[]>();
  const toRecount = new Set<PlayerRecord>();
  for (const event of events) {
    if (event.type === "erased") tx.stores.tombstones.save(event);
    if (event.type === "cleared") tx.stores.cleared.save(event, true);
    if (event.type === "erased" || event.type === "cleared" || wasErased(tx, event)) continue;
    if (event.type === "score" && event.namedAt !== undefined) {
      const record = tx.record(tx.stores.modes.held(event.mode), event.player);
      record.data.namedAt = Math.max(event.namedAt, record.data.namedAt ?? -Infinity);
      record.state = "changed";
    }
    if (pass === "remembered" || event.type !== "score") restoreEvent(tx, event, toRecount);
    else {
      const record = tx.record(tx.stores.modes.held(event.mode), event.player);
      if (!isRemembered(record, event.score)) ensure(forgotten, record, () => []).push(event.score);
    }
  }
  // Once for each player, since it reads their whole history and they may have many verdicts.
  for (const record of toRecount) recountLive(record, activeRules(record.mode));
  for (const [record, scores] of forgotten) {
    foldIntoBaselines(record, scores);
    for (const score of scores) foldIntoStandings(record, score);
  }
}
