// What a ledger answers without changing anything.
import { type Bytes } from "../../shared/bytes.ts";
import { LEDGER } from "../../shared/limits.ts";
import type { After, Ban, OwnAnswer, OwnQuery, Profile, RecordCursor } from "../../shared/protocol/ledger.ts";
import { type Change, type Entry, packAll } from "../../shared/ranking/records.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { boardId, type BoardId, type BoardKey, parseBoardKey, segmentIn } from "../../shared/rules/board-id.ts";
import { findRules, type Mode, type ModeRef } from "../../shared/rules/mode.ts";
import { boardOfKey, placesOf } from "../../shared/rules/places.ts";
import { encodeDetails, keyOf, shownOn } from "../../shared/rules/standing.ts";
import { boardsUnderAnyRules, forgottenSpans } from "./expiry.ts";
import { type Parts, reading } from "./parts.ts";
import type { PlayerRecord } from "./record.ts";
import { LAST_PLACE, WINDOW_SLACK } from "./remembered.ts";
import type { Transaction } from "./transaction.ts";
import { segmentPrefix } from "../../shared/ranking/prefix.ts";
import { type Played, withSpan } from "../../shared/rewards/played.ts";
import { parseLabel } from "../../shared/rules/label.ts";
import { counts, type Score } from "../../shared/rules/score.ts";
import { locksInForce, shownNames } from "../../shared/rules/names.ts";

/** What the board should show for this player: one entry or none. */
export function entryOn(record: PlayerRecord, board: BoardKey): Entry[] {
  const { mode, player, data } = record.open([board]);
  const standing = data.standings.get(board);
  const { rules: id, window } = parseBoardKey(board);
  if (!standing || record.isBannedIn(window)) return [];
  const [rules, { metadata, attachment }] = [findRules(mode, id), shownOn(board, standing)];
  return rules
    ? [{ key: keyOf(rules, standing, player), value: encodeDetails(record.nameIn(window), metadata, attachment) }]
    : [];
}

export function entriesOn(tx: Transaction, mode: Mode | undefined, board: BoardKey, players: string[]): Entry[] {
  return mode ? tx.stored(mode, players).flatMap((record) => entryOn(record, board)) : [];
}

/** The player's entries on all the boards of a window, whose records must be open, as its shards have them. */
function storedEntries(record: PlayerRecord, host: BoardKey): Entry[] {
  return [...record.data.standings.keys()]
    .filter((board) => board.startsWith(host))
    .flatMap((board) =>
      entryOn(record, board).map(({ key, value }) => ({ key: segmentPrefix(segmentIn(board)) + key, value })),
    );
}

/** What each stored key's state should be now. */
export function currentState(tx: Transaction, mode: Mode, host: BoardKey, keys: Bytes[]): Change[] {
  const rules = findRules(mode, parseBoardKey(host).rules);
  if (!rules) return [];
  const placed = keys.map((stored) => ({ stored, ...boardOfKey(host, stored) }));
  tx.stored(
    mode,
    placed.map(({ key }) => playerOf(rules, key)),
  );
  return placed.map(({ stored, board, key }) => {
    const [entry] = entriesOn(tx, mode, board, [playerOf(rules, key)]);
    return { key: stored, value: entry?.key === key ? entry.value : null };
  });
}

export function ownEntries(parts: Parts, modeId: string, asked: OwnQuery[]): OwnAnswer {
  const [tx, mode] = [reading(parts), parts.stores.modes.get(modeId)];
  if (!mode) return { activeRules: 0, owns: asked.map(() => undefined) };
  const records = new Map(
    tx
      .stored(
        mode,
        asked.map(([, player]) => player),
      )
      .map((record) => [record.player, record]),
  );
  const owns = asked.map(([board, player]) => {
    const record = records.get(player);
    const [entry] = record ? entryOn(record, board) : [];
    return entry && { entry, demotedFrom: parts.demotions.oldKey(boardId(mode, board), player) };
  });
  return { activeRules: mode.activeRules, owns };
}

/** After an erasure a ban is only a tombstone, until the player next has a record in its mode. */
function hasErasedBan(tx: Transaction, player: string): boolean {
  const { tombstones, modes } = tx.stores;
  if (tombstones.erasedAt(player) === undefined) return false;
  return modes.ids().some((id) => {
    const mode = tombstones.erasedAt(player, id) === undefined ? undefined : modes.get(id);
    return mode !== undefined && !mode.deleted && tx.record(mode, player).isBanned;
  });
}

/** Whether the player has scores or a ban in the record's mode. */
export function hasPast({ mode, data, isBanned, remembered }: PlayerRecord): boolean {
  return !mode.deleted && (isBanned || remembered.count > 0 || data.extras.forgotten !== undefined);
}

function banOf(tx: Transaction, { mode, player, data: { extras } }: PlayerRecord): Ban | undefined {
  if (!extras.ban?.active) return undefined;
  return { player, at: extras.ban.at, reason: tx.stores.players.banReason(mode.id, player) };
}

/** The team of the player's latest score that names one and counts. Forgotten scores are known by their contributions. */
function teamOf(record: PlayerRecord): string | undefined {
  if (!record.mode.settings.teams) return undefined;
  const isForTeam = (score: Score): boolean => score.team !== undefined && counts(score);
  const [score] = record.remembered.page(LAST_PLACE, 1, isForTeam);
  let latest = { team: score?.team, endedAt: score?.endedAt ?? -Infinity };
  const [, forgottenUntil = -Infinity] = record.data.extras.forgotten ?? [];
  for (const [board, { endedAt }] of forgottenUntil > latest.endedAt ? record.openAll().data.baselines : []) {
    const { team } = parseLabel(segmentIn(board));
    if (team !== undefined && endedAt > latest.endedAt) latest = { team, endedAt };
  }
  return latest.team;
}

export function profileOf(tx: Transaction, player: string, modeId?: string): Profile {
  const records = tx.recordsOf(player).filter(hasPast);
  const asked = records.find(({ mode }) => mode.id === modeId);
  return {
    names: shownNames(tx.names(player)),
    locks: locksInForce(tx.names(player).locks),
    modes: records.map(({ mode }) => mode.name),
    isBanned: records.some(({ isBanned }) => isBanned) || hasErasedBan(tx, player),
    hasFriends: tx.stores.profiles.friends(player) !== undefined,
    ban: asked && banOf(tx, asked),
    team: asked && teamOf(asked),
  };
}

export async function scanEntries(
  parts: Parts,
  ref: ModeRef,
  board: BoardKey,
  from: string,
  isWindow: boolean,
): Promise<{ entries: Bytes; after: After }> {
  let [entries, after]: [Bytes, After] = ["", from];
  for (let steps = 0; after !== null && steps < LEDGER.scanSteps && entries.length < LEDGER.scanBytes / 4; steps++) {
    // Scores that are waiting get their turn between steps.
    if (steps > 0) await parts.platform.sleep(0);
    const scan = reading(parts).scan(parts.stores.modes.atLeast(ref), after, isWindow ? "boards" : "row");
    [entries, after] = [
      entries + packAll(scan.records.flatMap((record) => (isWindow ? storedEntries : entryOn)(record, board))),
      scan.after,
    ];
  }
  return { entries, after };
}

/** Few enough to keep in a job's row. */
const BOARDS_PER_SCAN = 500;

/** The coordinators of the boards that the next records stand on, in any mode. */
export function boardsInUse(
  tx: Transaction,
  [modeId, after]: RecordCursor,
): { boards: BoardId[]; after: RecordCursor | null } {
  const [id, next] = tx.stores.modes.ids(modeId, 2);
  if (id === undefined) return { boards: [], after: null };
  const mode = tx.stores.modes.held(id);
  const scan = tx.scan(mode, after, "boards");
  const boards = new Set<BoardId>();
  for (const { player, data } of scan.records) {
    for (const key of data.standings.keys())
      for (const { host } of placesOf(mode, key)) boards.add(boardId(mode, host));
    if (boards.size >= BOARDS_PER_SCAN) return { boards: [...boards], after: [id, player] };
  }
  if (scan.after !== null) return { boards: [...boards], after: [id, scan.after] };
  return { boards: [...boards], after: next === undefined ? null : [next, ""] };
}

export function activeSpan({ data, remembered }: PlayerRecord): [from: number, to: number] | null {
  let [from, to] = data.extras.forgotten ?? [Infinity, -Infinity];
  for (const score of remembered.all()) {
    if (score.source === "pinned") return null;
    [from, to] = [Math.min(from, score.endedAt), Math.max(to, score.endedAt)];
  }
  return from <= to ? [from - WINDOW_SLACK, to + WINDOW_SLACK] : [0, 0];
}

export function playedBy(tx: Transaction, player: string, modeId: string | undefined): Played[] {
  return tx.recordsIn(player, modeId).map(({ mode, data, remembered }) => {
    const span = remembered.longSpan();
    const boards = new Set(span ? [] : remembered.all().flatMap((score) => boardsUnderAnyRules(score, mode)));
    const windows = [...new Set(boards.values().map((board) => parseBoardKey(board).window))];
    const spans = span ? withSpan(forgottenSpans(data.extras), span) : forgottenSpans(data.extras);
    return { modeId: mode.id, name: mode.name, version: mode.version, windows, spans };
  });
}
