// One transaction's view of the ledger. Operations change records and names, and say what to log.
// `close` alone works out what the boards must be told, so no operation can forget to tell them.
//
// A player's names are kept in one of their records if that is in a probed mode, so that a new player costs
// one row. Otherwise they have a row of their own. They are never in both.
import { compareBytes, utf8 } from "../../shared/bytes.ts";
import { ensure, runsOf, sum } from "../../shared/collections.ts";
import { LEDGER } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import type { LogEvent } from "../../shared/protocol/events.ts";
import type { After, Among } from "../../shared/protocol/ledger.ts";
import { CORRECTIONS } from "../../shared/protocol/messages.ts";
import { playerMoved } from "../../shared/protocol/refusals.ts";
import { pack } from "../../shared/ranking/records.ts";
import { segmentIn } from "../../shared/rules/board-id.ts";
import { levelLabel } from "../../shared/rules/label.ts";
import { holds, type Share } from "../../shared/rules/ledger-map.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { hasClosedWindows } from "../../shared/rules/window-state.ts";
import { Changes } from "./changes.ts";
import { newRecordData, PlayerRecord, weightOf } from "./record.ts";
import { type Extras, type Names, type RecordData, scoreBytes } from "./store/codec.ts";
import type { Draft } from "./store/ring.ts";
import type { Stores } from "./store/stores.ts";
import type { Image } from "./store/write-behind.ts";
import { updateAttachments } from "./competitions/attachments.ts";
import { askForSeats } from "./competitions/membership.ts";
import { updateMirrors } from "./competitions/mirrors.ts";
import type { Writer } from "./writer.ts";
import { type NameRecord, shownNames } from "../../shared/rules/names.ts";

const NO_NAMES: Names & { hasRow?: boolean } = { records: [] };

/** A scan decodes this many records at a time, since each can be large. */
const RECORDS_PER_READ = 25;
/** What a scan counts for each score in a block. */
const OLDER_SCORE_BYTES = 40;

/** How much of each record is read: its own row, also its standings under every segment value, or also every score. */
export type ScanDepth = "row" | "boards" | "scores";

export class Transaction implements Writer {
  readonly stores: Stores;
  readonly now: number;
  readonly changes: Changes;
  readonly #share: Share;
  /** By player, and then by mode id. */
  readonly #records = new Map<string, Map<string, PlayerRecord>>();
  /** The players whose records in every probed mode are open. */
  readonly #probed = new Set<string>();
  /** By player, as far as they have been read. */
  readonly #names = new Map<string, Names & { hasRow?: boolean }>();
  /** By player: the names that they had before this transaction. */
  readonly #renamed = new Map<string, NameRecord[]>();
  readonly #events: LogEvent[] = [];

  constructor(stores: Stores, share: Share, now: number) {
    this.stores = stores;
    this.#share = share;
    this.now = now;
    this.changes = new Changes(stores.modes);
  }

  /** The player's record, or a new one that is stored only if it changes. */
  record(mode: Mode, player: string): PlayerRecord {
    const open = this.#records.get(player)?.get(mode.id) ?? this.load(mode, [player])[0];
    assert(open, "loading opens a record");
    return open;
  }

  /** As `record`, for many players with few queries. */
  load(mode: Mode, players: string[]): PlayerRecord[] {
    const stored = this.stored(mode, players);
    const absent = [...new Set(players)].filter((player) => !this.#records.get(player)?.has(mode.id));
    // A split has taken the player away since a job or a late call chose this ledger.
    if (!absent.every((player) => holds(this.#share, player))) throw playerMoved();
    this.loadNames(absent, mode.id);
    const made = absent.map((player) => this.#open(mode, player, newRecordData(this.#newExtras(mode, player)), false));
    for (const record of made) record.showName(shownNames(this.names(record.player)));
    return [...stored, ...made];
  }

  /** The records of those of the players who have one, in the players' order. */
  stored(mode: Mode, players: string[]): PlayerRecord[] {
    const own = [...new Set(players)].filter((player) => holds(this.#share, player));
    const wanted = own.filter((player) => !this.#records.get(player)?.has(mode.id));
    for (const { player, data } of this.stores.players.records(mode.id, wanted)) this.#open(mode, player, data, true);
    return own.flatMap((player) => this.#records.get(player)?.get(mode.id) ?? []);
  }

  /** One bounded step over a mode's records, for a caller who reads as deep as `depth`. Past "row", all their boards are open. */
  scan(mode: Mode, after: string, depth: ScanDepth, among?: Among): { records: PlayerRecord[]; after: After } {
    const players = this.stores.players.playersAfter(mode.id, after, LEDGER.scanRows, among);
    const records: PlayerRecord[] = [];
    let bytes = 0;
    for (const run of runsOf(players, RECORDS_PER_READ, () => 1)) {
      for (const record of this.stored(mode, run)) {
        const { standings, baselines, scores, extras } = (depth === "row" ? record : record.openAll()).data;
        records.push(record);
        bytes += weightOf(standings.values()) + weightOf(baselines.values()) + sum(scores, scoreBytes);
        if (depth === "scores") bytes += OLDER_SCORE_BYTES * (extras.spilled ?? 0);
        if (bytes > LEDGER.scanBytes) return { records, after: record.player };
      }
    }
    return { records, after: players[LEDGER.scanRows - 1] ?? null };
  }

  /** The player's records in every mode, with any that this transaction has opened anew. */
  recordsOf(player: string): PlayerRecord[] {
    this.#probe([player]);
    for (const id of this.stores.players.listedModes(player)) this.stored(this.stores.modes.held(id), [player]);
    return this.#openOf(player);
  }

  /** The player's records in one mode or in all, but for those that are deleted, in order of the modes' ids. */
  recordsIn(player: string, modeId: string | undefined): PlayerRecord[] {
    const only = modeId === undefined ? undefined : this.stores.modes.get(modeId);
    const records = modeId === undefined ? this.recordsOf(player) : only ? this.stored(only, [player]) : [];
    return records.filter(({ mode }) => !mode.deleted).sort((a, b) => compareBytes(a.mode.id, b.mode.id));
  }

  /** As `recordsIn` for all modes, from one id on. Each is read only when it is asked for. */
  *recordsFrom(player: string, first: string): Generator<PlayerRecord> {
    const { modes, players } = this.stores;
    const probed = players.probe(modes.probed, [player]).map(([id]) => id);
    for (let from: string | undefined = first; from !== undefined;) {
      const listed = players.listedModes(player, from, RECORDS_PER_READ + 1);
      const [start, next]: [string, string | undefined] = [from, listed[RECORDS_PER_READ]];
      const ids = [...new Set([...probed, ...listed])].filter((id) => id >= start && (next === undefined || id < next));
      for (const id of ids.sort()) yield* this.recordsIn(player, id);
      from = next;
    }
  }

  /** Reads many players' names with few queries. They are known to have no record in the mode `absentFrom`. */
  loadNames(players: string[], absentFrom?: string): void {
    const keptIn = (player: string): Names | undefined =>
      this.#openOf(player).find(({ data }) => data.names)?.data.names;
    const wanted = players.filter((player) => !this.#names.has(player));
    const unkept = wanted.filter((player) => !keptIn(player));
    const rows = unkept.length > 0 ? this.stores.profiles.names(unkept) : new Map<string, Names>();
    this.#probe(
      unkept.filter((player) => !rows.has(player)),
      absentFrom,
    );
    for (const player of wanted)
      this.#names.set(player, { ...(keptIn(player) ?? rows.get(player) ?? NO_NAMES), hasRow: rows.has(player) });
  }

  names(player: string): Names {
    if (!this.#names.has(player)) this.loadNames([player]);
    return this.#names.get(player) ?? NO_NAMES;
  }

  /** Stores the names, and shows them on every board that takes changes. */
  setNames(player: string, changed: Partial<Names>): void {
    ensure(this.#renamed, player, () => shownNames(this.names(player)));
    const names = { ...this.names(player), ...changed };
    this.#names.set(player, names);
    for (const record of this.recordsOf(player)) record.showName(shownNames(names));
  }

  /** A time for the player's next event that sorts after their erasure, and after `previous`. */
  after(player: string, previous = -Infinity): number {
    return Math.max(this.now, previous + 1, (this.stores.tombstones.erasedAt(player) ?? -Infinity) + 1);
  }

  eventOf(record: PlayerRecord): ReturnType<Writer["eventOf"]> {
    const {
      mode,
      player,
      data: { extras },
    } = record;
    extras.loggedAt = Math.max(this.now, (extras.loggedAt ?? 0) + 1, (extras.erasedAt ?? 0) + 1);
    record.state = "changed";
    return { at: extras.loggedAt, player, mode: mode.id };
  }

  log(event: LogEvent): void {
    this.#events.push(event);
  }

  /** Has the player's closed boards checked against the ledger, if the mode has any. */
  correct({ mode, player }: PlayerRecord): void {
    if (hasClosedWindows(mode)) this.changes.add(CORRECTIONS, pack(utf8(`${mode.id}/${player}`), null));
  }

  /** Writes what is not written behind, and returns the rest. */
  close(): Draft {
    const { players } = this.stores;
    for (const player of this.#renamed.keys()) this.#saveNames(player);
    this.stores.nameIndex.update(
      [...this.#renamed].map(([player, before]) => [player, before, shownNames(this.names(player))]),
    );
    const images: Image[] = [];
    for (const record of this.#records.values().flatMap((theirs) => theirs.values())) {
      const { mode, player, data, state } = record;
      if (state === "unchanged") continue;
      if (record.changesEveryBoard) record.openAll();
      if (state === "changed") this.#derive(record);
      if (state !== "noted") this.changes.addDifferences(record);
      if (state === "changed" && this.#mayBeMissed(record)) players.noteMoved(mode.id, player);
      images.push(record.image());
      if (state === "erased") players.delete(mode.id, player);
      else if (!record.isStored) players.noteNew(mode.id, player);
      // The id is stored again, so the list of bans can name it again.
      if (state === "changed" && record.hasInheritedBan && data.extras.ban)
        players.saveBan(mode.id, { player, at: data.extras.ban.at, reason: null });
    }
    return { events: this.#events, changes: this.changes.byAddress, images };
  }

  /** What follows from a record's standings, whichever operation has changed them. */
  #derive(record: PlayerRecord): void {
    updateMirrors(record);
    updateAttachments(this, record);
    // A restore has yet to read the seats that were given. It asks afterwards.
    if (!record.mode.restoring) askForSeats(this, record);
  }

  /** Whether a job that reads its players off the boards could miss this one, since their entries move or are withheld. */
  #mayBeMissed(record: PlayerRecord): boolean {
    const { mode, loaded, wasBanned, isBanned, isCleared } = record;
    if (wasBanned && !isBanned && mode.closing.length > 0) return true;
    const prefixes = isCleared ? [] : this.stores.cleared.underWay(mode).map(levelLabel);
    return prefixes.some((prefix) => loaded.keys().some((board) => segmentIn(board).startsWith(prefix)));
  }

  #open(mode: Mode, player: string, data: RecordData, isStored: boolean): PlayerRecord {
    const record = new PlayerRecord(this.stores, mode, player, data, isStored);
    ensure(this.#records, player, () => new Map()).set(mode.id, record);
    return record;
  }

  #openOf(player: string): PlayerRecord[] {
    return [...(this.#records.get(player)?.values() ?? [])];
  }

  #probe(players: string[], except?: string): void {
    const { modes } = this.stores;
    const wanted = players.filter((player) => !this.#probed.has(player));
    if (wanted.length === 0) return;
    const found = this.stores.players.probe(
      modes.probed.filter((id) => id !== except),
      wanted,
    );
    for (const [id, theirs] of Map.groupBy(found, ([mode]) => mode))
      this.stored(
        modes.held(id),
        theirs.map(([, player]) => player),
      );
    for (const player of wanted) this.#probed.add(player);
  }

  #saveNames(player: string): void {
    const { hasRow, ...names } = this.#names.get(player) ?? NO_NAMES;
    const records = this.#openOf(player);
    const canKeep = ({ mode, state }: PlayerRecord): boolean =>
      !hasRow && state === "changed" && this.stores.modes.isOnlyProbed(mode.id);
    const keeper = records.find(({ data }) => data.names) ?? records.find(canKeep);
    if (keeper) [keeper.data.names, keeper.state] = [names, "changed"];
    else this.stores.profiles.saveNames(player, names);
  }

  #newExtras(mode: Mode, player: string): Extras {
    const { tombstones } = this.stores;
    const extras: Extras = {};
    // With no past, its standings are complete under a replay's rules from the start.
    if (mode.nextRules !== undefined) extras.replayed = mode.nextRules;
    const erasedAt = tombstones.erasedAt(player);
    if (erasedAt === undefined) return extras;
    extras.erasedAt = erasedAt;
    if (tombstones.erasedAt(player, mode.id) === erasedAt) extras.ban = { at: erasedAt, active: true };
    return extras;
  }
}
