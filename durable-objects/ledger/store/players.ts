// Players' records, their standings under segment values, and bans. Every read here looks at the
// rows that are not yet written before the stored ones, so no caller can miss or revive a player.
import { compareUtf8 } from "../../../shared/bytes.ts";
import { LEDGER } from "../../../shared/limits.ts";
import type { Among, Ban, RecordCursor } from "../../../shared/protocol/ledger.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import type { Database } from "../../storage/database.ts";
import { Blocks } from "./blocks.ts";
import type { Codec } from "./codec.ts";
import { type RecordData } from "./codec.ts";
import type { KnownModes } from "./known-modes.ts";
import type { Upgrade } from "./upgrade.ts";
import type { WriteBehind } from "./write-behind.ts";
import { Attachments } from "./attachments.ts";

export interface PlayerRow {
  player: string;
  data: RecordData;
}

type Stored = [player: string, record: ArrayBuffer | string];

const PLAYER_TABLES = [
  "players",
  "standings",
  "blocks",
  "matches",
  "bans",
  "moved",
  "claims",
  "attachments",
  "flags",
  "player_modes",
];

export class PlayerStore {
  readonly #db: Database;
  readonly #codec: Codec;
  readonly #unwritten: WriteBehind;
  readonly #modes: KnownModes;
  readonly #upgrade: Upgrade;

  constructor(db: Database, codec: Codec, unwritten: WriteBehind, modes: KnownModes, upgrade: Upgrade) {
    this.#db = db;
    this.#codec = codec;
    this.#unwritten = unwritten;
    this.#modes = modes;
    this.#upgrade = upgrade;
  }

  /** Those of the players who have a record in the mode, in no order. */
  records(mode: string, players: string[]): PlayerRow[] {
    const rows: PlayerRow[] = [];
    const stored = players.filter((player) => {
      const record = this.#unwritten.get(mode, player)?.record;
      if (record) rows.push(this.#row(player, record));
      return record === undefined;
    });
    // With a bare parameter, SQLite would compile the join again at every call.
    const query = "SELECT player, record FROM json_each(?) CROSS JOIN players ON mode = +? AND player = value";
    for (const row of stored.length > 0 ? this.#db.all<Stored>(query, JSON.stringify(stored), mode) : [])
      rows.push(this.#row(...row));
    return rows;
  }

  /**
   * The next players of a mode, in the order of their ids' UTF-8. Fewer than `limit` means that there are no more.
   * Given those whom a job has read off the boards, it adds only the ones that boards may lack: the banned and the moved.
   */
  playersAfter(mode: string, after: string, limit: number, among?: Among): string[] {
    const nextIn = (table: string): string[] => {
      const query = `SELECT player FROM ${table} WHERE mode = ? AND player > ? ORDER BY player LIMIT ?`;
      return this.#db.all<[string]>(query, mode, after, limit).flat();
    };
    const first = (...lists: string[][]): string[] => [...new Set(lists.flat())].sort(compareUtf8).slice(0, limit);
    if (among) return first(among, nextIn("bans"), nextIn("moved"));
    const stored = nextIn("players");
    const last = stored[limit - 1];
    const isNext = (player: string): boolean =>
      compareUtf8(player, after) > 0 && (last === undefined || compareUtf8(player, last) < 0);
    const unwritten = this.#unwritten.playersIn(mode).filter(isNext);
    return unwritten.length === 0 ? stored : first(stored, unwritten);
  }

  /** The rows of some of a player's labels, or of all that begin with a prefix. */
  segmentRows(mode: string, player: string, wanted: string[] | string): Map<string, Uint8Array> {
    const select = (condition: string, ...values: string[]): [string, ArrayBuffer][] =>
      this.#db.all(
        `SELECT segment, record FROM standings WHERE mode = ? AND player = ? AND ${condition}`,
        mode,
        player,
        ...values,
      );
    const unwritten = this.#unwritten.get(mode, player)?.segments;
    // What follows a prefix begins with an ASCII character.
    const [stored, labels] =
      typeof wanted === "string"
        ? [
            select("segment >= ? AND segment < ?", wanted, `${wanted}\x7f`),
            unwritten?.keys().filter((label) => label.startsWith(wanted)),
          ]
        : [wanted.flatMap((label) => select("segment = ?", label)), wanted];
    return this.#withUnwritten(mode, player, stored, labels);
  }

  /** The rows of a player's labels from one on, as far as `last`, which is undefined once there are no more. */
  segmentRowsFrom(
    mode: string,
    player: string,
    from: string,
    limit: number,
  ): { rows: Map<string, Uint8Array>; last?: string } {
    const query = `SELECT segment, record FROM standings WHERE mode = ? AND player = ? AND segment >= ? ORDER BY segment LIMIT ?`;
    const stored = this.#db.all<[string, ArrayBuffer]>(query, mode, player, from, limit);
    const last = stored[limit - 1]?.[0];
    const isWithin = (label: string): boolean =>
      compareUtf8(label, from) >= 0 && compareUtf8(label, last ?? label) <= 0;
    const labels = this.#unwritten.get(mode, player)?.segments?.keys().filter(isWithin);
    return { rows: this.#withUnwritten(mode, player, stored, labels), last };
  }

  attachments(mode: string, player: string): Attachments {
    return new Attachments(this.#db, mode, player);
  }

  blocks(mode: Mode, player: string): Blocks {
    const blocks = new Blocks(this.#db, this.#codec, mode, player);
    this.#upgrade.moveScores(mode.id, player, blocks);
    return blocks;
  }

  /** Which of these modes each of the players has a record in. */
  probe(modes: string[], players: string[]): [mode: string, player: string][] {
    if (modes.length === 0 || players.length === 0) return [];
    const query = `SELECT mode, player FROM json_each(?) AS m CROSS JOIN json_each(?) AS p
      CROSS JOIN players ON mode = m.value AND player = p.value`;
    const found = this.#db.all<[string, string]>(query, JSON.stringify(modes), JSON.stringify(players));
    for (const mode of modes)
      for (const player of players) if (this.#unwritten.get(mode, player)?.record) found.push([mode, player]);
    return found;
  }

  /** The player's modes that are not probed, in order: all of them, or `limit` from one id on. */
  listedModes(player: string, from = "", limit = -1): string[] {
    if (!this.#modes.hasListed) return [];
    const query = "SELECT mode FROM player_modes WHERE player = ? AND mode >= ? ORDER BY mode LIMIT ?";
    return this.#db.all<[string]>(query, player, from, limit).flat();
  }

  /** For a record that is stored for the first time. */
  noteNew(mode: string, player: string): void {
    if (!this.#modes.isOnlyProbed(mode)) this.#db.run("INSERT OR IGNORE INTO player_modes VALUES (?, ?)", player, mode);
  }

  noteMoved(mode: string, player: string): void {
    this.#db.run("INSERT OR IGNORE INTO moved VALUES (?, ?)", mode, player);
  }

  forgetMoved(mode: string): void {
    this.#db.run("DELETE FROM moved WHERE mode = ?", mode);
  }

  /** Deletes all the stored rows of a player in a mode. The caller sees to the unwritten ones. */
  delete(mode: string, player: string): void {
    for (const table of [...PLAYER_TABLES, ...this.#upgrade.oldTables])
      this.#db.run(`DELETE FROM ${table} WHERE mode = ? AND player = ?`, mode, player);
  }

  /** The next stored records in key order, with when the sweep should visit each. */
  dueTimes(after: RecordCursor): [mode: string, player: string, due: number | null][] {
    const query = "SELECT mode, player, due FROM players WHERE (mode, player) > (?, ?) ORDER BY mode, player LIMIT ?";
    return this.#db.all(query, ...after, LEDGER.scanRows);
  }

  bans(mode: string, after: string, limit: number, isWanted: (player: string) => boolean): Ban[] {
    const query = "SELECT player, at, reason FROM bans WHERE mode = ? AND player > ? ORDER BY player";
    const rows = this.#db
      .each<[string, number, string | null]>(query, mode, after)
      .filter(([player]) => isWanted(player));
    return [...rows.take(limit)].map(([player, at, reason]) => ({ player, at, reason }));
  }

  banReason(mode: string, player: string): string | null {
    const query = "SELECT reason FROM bans WHERE mode = ? AND player = ?";
    return this.#db.all<[string | null]>(query, mode, player)[0]?.[0] ?? null;
  }

  saveBan(mode: string, { player, at, reason }: Ban): void {
    this.#db.run("INSERT OR REPLACE INTO bans VALUES (?, ?, ?, ?)", mode, player, at, reason);
  }

  deleteBan(mode: string, player: string): void {
    this.#db.run("DELETE FROM bans WHERE mode = ? AND player = ?", mode, player);
  }

  /** Stored rows, with what is not yet written under these labels in their place. */
  #withUnwritten(
    mode: string,
    player: string,
    stored: [string, ArrayBuffer][],
    labels: Iterable<string> = [],
  ): Map<string, Uint8Array> {
    const unwritten = this.#unwritten.get(mode, player)?.segments;
    const rows = new Map<string, Uint8Array>(stored.map(([label, row]) => [label, new Uint8Array(row)]));
    for (const label of labels) {
      const row = unwritten?.get(label);
      if (row) rows.set(label, row);
      else if (row === null) rows.delete(label);
    }
    return rows;
  }

  #row(player: string, stored: Uint8Array | ArrayBuffer | string): PlayerRow {
    return { player, data: this.#codec.decodeRecord(stored) };
  }
}
