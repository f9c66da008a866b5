// One player in one mode, open for the length of a transaction. The standings under their first few
// labels are in the record's own row. Any others have rows of their own, and are read only when
// `open` names them, so that a score costs the same however many boards its player is on.
import { Buffer } from "node:buffer";
import { sum } from "../../shared/collections.ts";
import { LEDGER } from "../../shared/limits.ts";
import { type BoardKey, parseBoardKey, segmentIn } from "../../shared/rules/board-id.ts";
import { activeRules, findRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import { nameInMode, type NameRecord } from "../../shared/rules/names.ts";
import { boardsOf, counts, type Score } from "../../shared/rules/score.ts";
import { combine, type Standing, standingOf } from "../../shared/rules/standing.ts";
import { isLive, takesChanges, windowState } from "../../shared/rules/window-state.ts";
import { Remembered } from "./remembered.ts";
import type { Extras, RecordData, Standings } from "./store/codec.ts";
import type { Stores } from "./store/stores.ts";
import type { Image } from "./store/write-behind.ts";
import type { Attachments } from "./store/attachments.ts";
import { type Homes, isSameHome, withHome } from "../../shared/rules/homes.ts";
import { parseScoreId, teamOfPlayer } from "../../shared/rules/ids.ts";
import { levelLabel, parseLabel } from "../../shared/rules/label.ts";

/** What the keys of all of one window's boards begin with. */
export function windowOf(board: BoardKey): BoardKey {
  return board.slice(0, board.length - segmentIn(board).length);
}

export function weightOf(standings: Iterable<Standing>): number {
  return sum(standings, ({ metadata }) => LEDGER.standingBytes + (metadata ? Buffer.byteLength(metadata) : 0));
}

export function newRecordData(extras: Extras): RecordData {
  const none = { standings: new Map(), baselines: new Map() };
  return { name: null, names: undefined, ...none, scores: [], rate: [0, 0], namedAt: undefined, extras, due: Infinity };
}

/** The room that a record's standings take, kept up to date through a transaction. */
export interface Usage {
  /** The windows of its open boards, as `windowOf` gives them. */
  windows: Set<BoardKey>;
  /** Its segment values, and the weight of their standings. */
  segments: number;
  weight: number;
  /** Otherwise those two are from the stored totals, which count a closed board until its row is next opened. */
  isExact: boolean;
}

export class PlayerRecord {
  readonly mode: Mode;
  readonly player: string;
  /** Its standings and baselines are those of the segment values that are open. */
  readonly data: RecordData;
  readonly remembered: Remembered;
  /** Its open standings as they were stored. The difference at the end of the transaction is what the boards are sent. */
  readonly loaded = new Map<BoardKey, Standing>();
  readonly wasBanned: boolean;
  readonly shownName: string | null;
  readonly isStored: boolean;
  /** Set by whoever changes it. "noted" is a change that no board shows, which spares working out what to tell them. */
  state: "unchanged" | "noted" | "changed" | "erased" = "unchanged";
  /** Absent until a score needs room. */
  usage: Usage | undefined;
  /** One of its homes has changed in this transaction. */
  hasMoved = false;
  /** This transaction has emptied a level for the player. */
  isCleared = false;
  /** The round in which this transaction has seated the player. */
  seatedIn: string | undefined;
  readonly #stores: Stores;
  /** The open segment values, each with its row and its weight as stored if it has a row of its own. */
  readonly #segments = new Map<string, { row: Uint8Array; weight: number } | undefined>([["", undefined]]);
  #isWhole: boolean;

  constructor(stores: Stores, mode: Mode, player: string, data: RecordData, isStored: boolean) {
    this.#stores = stores;
    this.mode = mode;
    this.player = player;
    this.data = data;
    this.isStored = isStored;
    this.remembered = new Remembered(mode, data, () => stores.players.blocks(mode, player));
    this.shownName = data.name;
    this.wasBanned = this.isBanned;
    this.#isWhole = !data.extras.segmentRows;
    this.#noteLoaded(data);
    for (const board of [...data.standings.keys(), ...data.baselines.keys()])
      this.#segments.set(segmentIn(board), undefined);
  }

  get isBanned(): boolean {
    return this.data.extras.ban?.active === true;
  }

  /** Whether the ban is one that outlived an erasure, which kept only a hash of it. */
  get hasInheritedBan(): boolean {
    return this.isBanned && this.data.extras.ban?.at === this.data.extras.erasedAt;
  }

  /** Reads the standings and baselines of these boards. Call it before using or changing them. */
  open(boards: BoardKey[]): this {
    const wanted = this.#isWhole
      ? []
      : [...new Set(boards.map(segmentIn))].filter((segment) => !this.#segments.has(segment));
    if (wanted.length > 0) this.#adopt(this.#stores.players.segmentRows(this.mode.id, this.player, wanted));
    for (const segment of wanted) if (!this.#segments.has(segment)) this.#segments.set(segment, undefined);
    return this;
  }

  openAll(): this {
    if (!this.#isWhole) this.#adopt(this.#stores.players.segmentRows(this.mode.id, this.player, ""));
    this.#isWhole = true;
    return this;
  }

  /** Opens about `count` labels from one on. Returns the last up to which all are open, or undefined if none is left. */
  openFrom(label: string, count: number): string | undefined {
    if (this.#isWhole) return undefined;
    const { rows, last } = this.#stores.players.segmentRowsFrom(this.mode.id, this.player, label, count);
    this.#adopt(rows);
    return last;
  }

  /** Opens every board of one level, which in a mode with none is every board. */
  openLevel(level: string | undefined): this {
    if (level === undefined || this.#isWhole) return this.openAll();
    this.#adopt(this.#stores.players.segmentRows(this.mode.id, this.player, levelLabel(level)));
    return this;
  }

  get isTeam(): boolean {
    return teamOfPlayer(this.player) !== undefined;
  }

  get attachments(): Attachments {
    return this.#stores.players.attachments(this.mode.id, this.player);
  }

  /** A closing waits for the seats and the team totals that the window's last scores call for, so those still count. */
  takesChanges(board: BoardKey): boolean {
    if (takesChanges(this.mode, board)) return true;
    if (!isLive(this.mode, board)) return false;
    const { window, segment } = parseBoardKey(board);
    return (
      this.state === "erased" || this.isTeam || (window === this.seatedIn && parseLabel(segment).group !== undefined)
    );
  }

  /** The rules under which its standings are kept up to date. */
  liveRules(): Rules[] {
    const { mode } = this;
    const next = this.data.extras.replayed === mode.nextRules ? findRules(mode, mode.nextRules) : undefined;
    return next ? [activeRules(mode), next] : [activeRules(mode)];
  }

  /** A closing window keeps what it had at its fence, so entries that are sent again agree with those that are not. */
  isBannedIn(window: string): boolean {
    return this.data.extras.closingBans?.find(([key]) => key === window)?.[1] ?? this.isBanned;
  }

  nameIn(window: string): string | null {
    const frozen = this.data.extras.closingNames?.find(([key]) => key === window);
    return frozen ? frozen[1] : this.data.name;
  }

  /** Takes the name that its mode shows, of the player's names. Windows that are closing keep the one that they have. */
  showName(records: NameRecord[]): void {
    const { mode, data } = this;
    const name = nameInMode(records, mode.name);
    const hasScopedName = records[0]?.modes ? true : undefined;
    if (name === data.name && hasScopedName === data.extras.hasScopedName) return;
    if (mode.closing.length > 0 && !mode.restoring && this.isStored)
      data.extras.closingNames = mode.closing.map((window) => [window, this.nameIn(window)]);
    data.name = name;
    data.extras.hasScopedName = hasScopedName;
    if (this.isStored) this.state = "changed";
  }

  /** Folds a score into `standings`, on those of its boards that `wanted` picks and that have not been emptied since it came. */
  fold(standings: Map<BoardKey, Standing>, score: Score, rules: Rules, wanted: (board: BoardKey) => boolean): void {
    const { mode } = this;
    const { level } = parseScoreId(score.match);
    const boards = boardsOf(score, rules, mode).filter(wanted);
    const cleared = level === undefined || boards.length === 0 ? undefined : this.#emptyings(level, score.receivedAt);
    let own: Standing | undefined;
    for (const board of boards) {
      if (cleared?.some((then) => windowState(then, parseBoardKey(board).window) === "open")) continue;
      standings.set(board, combine(rules, standings.get(board), (own ??= standingOf(score, rules))));
    }
  }

  /** A move takes the player's standings on every level along. */
  setHomes(homes: Homes | undefined): void {
    if (!isSameHome(homes, this.data.extras.homes)) this.openAll().hasMoved = true;
    this.data.extras.homes = homes;
  }

  recountHomes(): void {
    if (!this.mode.rulesets.some(({ follows }) => follows)) return;
    let homes = this.data.extras.forgottenHomes;
    for (const score of this.remembered.all()) if (counts(score)) homes = withHome(homes, score, this.mode);
    this.setHomes(homes);
  }

  /**
   * The standings that the baselines and the remembered scores give on the boards that `wanted` picks, which must be open.
   * `scores` must include all that count on those.
   */
  recount(
    rules: Rules,
    wanted: (board: BoardKey) => boolean,
    scores: Iterable<Score> = this.remembered.all(),
  ): Map<BoardKey, Standing> {
    const prefix = `${rules.id}/`;
    const standings = new Map([...this.data.baselines].filter(([board]) => board.startsWith(prefix) && wanted(board)));
    for (const score of scores) if (counts(score)) this.fold(standings, score, rules, wanted);
    return standings;
  }

  /** Whether its boards must all be told something, and not only those that a score has opened. */
  get changesEveryBoard(): boolean {
    return this.state === "erased" || this.isBanned !== this.wasBanned || this.data.name !== this.shownName;
  }

  /** Its rows as they now are, without what belongs to boards, rules and closings that are over. */
  image(): Image {
    const { mode, player, data } = this;
    if (this.state === "erased") return [mode.id, player, null, null, []];
    this.#prune();
    this.remembered.spillIfFull();
    const { inline, rows } = this.#divide();
    const isWorthSweeping = data.due < Infinity && this.remembered.count >= LEDGER.sweepScores;
    const record = this.#stores.codec.encodeRecord({ ...data, ...inline });
    return [mode.id, player, record, isWorthSweeping ? data.due + LEDGER.sweepGraceMs : null, rows];
  }

  /** The mode as it was when the level was first emptied after a time, and after each later reopening of a window. */
  #emptyings(level: string, after: number): Mode[] {
    const { mode } = this;
    const times = [after, ...(mode.reopened ?? []).flatMap(({ at }) => (at > after ? at : []))];
    return times
      .flatMap((time) => this.#stores.cleared.since(mode.id, level, time) ?? [])
      .map((windows) => ({ ...mode, ...windows }));
  }

  #noteLoaded({ standings }: Standings): void {
    for (const [board, standing] of standings) {
      this.loaded.set(board, standing);
      this.usage?.windows.add(windowOf(board));
    }
  }

  #adopt(rows: Map<string, Uint8Array>): void {
    for (const [segment, row] of rows) {
      if (this.#segments.has(segment)) continue;
      const found = this.#stores.codec.decodeStandings(row);
      this.#segments.set(segment, { row, weight: weightOf(found.standings.values()) });
      this.#noteLoaded(found);
      for (const kind of ["standings", "baselines"] as const)
        for (const [board, standing] of found[kind]) this.data[kind].set(board, standing);
    }
  }

  #prune(): void {
    const { mode, data } = this;
    for (const board of data.standings.keys()) if (!isLive(mode, board)) data.standings.delete(board);
    for (const board of data.baselines.keys())
      if (this.isTeam ? !isLive(mode, board) : !findRules(mode, parseBoardKey(board).rules))
        data.baselines.delete(board);
    const { attempts } = data.extras;
    for (const window in attempts) if (windowState(mode, window) === "closed") delete attempts[window];
    if (data.extras.replayed !== mode.nextRules) delete data.extras.replayed;
    if (mode.closing.length > 0) return;
    delete data.extras.closingNames;
    delete data.extras.closingBans;
  }

  /** What stays in the record's row, and the segment rows that have changed. A value with a row of its own keeps it. */
  #divide(): { inline: Standings; rows: Image[4] } {
    const { standings, baselines, extras } = this.data;
    const bySegment = Map.groupBy([...standings.keys(), ...baselines.keys()], segmentIn);
    const rows: Image[4] = [];
    let [count, weight] = extras.segmentRows ?? [0, 0];
    for (const [segment, stored] of this.#segments) {
      if (!stored) continue;
      [count, weight] = [count - 1, weight - stored.weight];
      if (!bySegment.has(segment)) rows.push([segment, null]);
    }
    const inline = bySegment.get("") ?? [];
    bySegment.delete("");
    let [places, room]: [number, number] = [LEDGER.inlineSegments, LEDGER.inlineSegmentBytes];
    for (const [segment, boards] of bySegment) {
      const [theirs, stored] = [this.#on(boards), this.#segments.get(segment)];
      const theirWeight = weightOf(theirs.standings.values());
      const needed = theirWeight + weightOf(theirs.baselines.values());
      if (!stored && places > 0 && needed <= room) {
        [places, room] = [places - 1, room - needed];
        inline.push(...boards);
        continue;
      }
      const row = this.#stores.codec.encodeStandings(theirs);
      [count, weight] = [count + 1, weight + theirWeight];
      if (!stored || Buffer.compare(row, stored.row) !== 0) rows.push([segment, row]);
    }
    extras.segmentRows = count > 0 ? [count, weight] : undefined;
    return { inline: this.#on(inline), rows };
  }

  #on(boards: BoardKey[]): Standings {
    const picked: Standings = { standings: new Map(), baselines: new Map() };
    for (const kind of ["standings", "baselines"] as const) {
      for (const board of boards) {
        const standing = this.data[kind].get(board);
        if (standing) picked[kind].set(board, standing);
      }
    }
    return picked;
  }
}
