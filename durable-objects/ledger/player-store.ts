import { LEDGER } from "../../shared/limits.ts";
import { cleanName, type NameRecord } from "../../shared/rules/names.ts";
import type { Rate } from "../../shared/rules/rate.ts";
import type { Score } from "../../shared/rules/score.ts";
import type { Database } from "../storage/database.ts";
import { CareerCodec } from "./career-codec.ts";
import type { Career } from "./career.ts";
import type { Phrases } from "./phrases.ts";

export interface Names {
  /** Newest first. Most players have one. */
  records: NameRecord[];
  /** Those that the player has made themselves. */
  renames?: Rate;
}

export interface Ban {
  player: string;
  at: number;
  reason: string | null;
}

export interface PlayerRow {
  player: string;
  career: Career;
}

/** One bounded step over a mode's careers. `after` is where the next starts, or null at the end. */
export interface Scan {
  rows: PlayerRow[];
  after: string | null;
}

/** Newest first: the last score of the page before. */
export type ScoreCursor = [endedAt: number, match: string];

type CareerRow = [player: string, record: string, due: number | null];
type ScoreRow = [record: string, endedAt: number];
/** `modes` is a phrase. */
type NameRow = [name: string, since: number, at: number, modes: number | null];

/** About what a standing's board takes in memory, which its record hardly shows. */
const BOARD_BYTES = 100;

/** The SQL for everything that a ledger keeps about players. */
export class PlayerStore {
  readonly #db: Database;
  readonly #phrases: Phrases;
  readonly #codec: CareerCodec;

  constructor(db: Database, phrases: Phrases) {
    this.#db = db;
    this.#phrases = phrases;
    this.#codec = new CareerCodec(phrases);
  }

  /** Those of the players who have a career in the mode. */
  careers(mode: string, players: string[]): PlayerRow[] {
    const rows =
      players.length === 1
        ? this.#db.all<CareerRow>(
            "SELECT player, record, due FROM careers WHERE mode = ? AND player = ?",
            mode,
            players[0]!,
          )
        : this.#db.all<CareerRow>(
            // With a bare parameter, SQLite would compile the join again at every call.
            "SELECT player, record, due FROM json_each(?) CROSS JOIN careers ON mode = +? AND player = value",
            JSON.stringify([...new Set(players)]),
            mode,
          );
    return rows.map((row) => this.#playerRow(row));
  }

  modesOf(player: string): string[] {
    const query = "SELECT mode FROM careers WHERE mode IN (SELECT id FROM modes) AND player = ?";
    return this.#db.all<[string]>(query, player).flat();
  }

  /** A statement for each row: one that writes several first copies every page that it changes to a file. */
  saveCareer(mode: string, player: string, career: Career): void {
    const due = career.due === Infinity ? null : career.due;
    this.#db.run("INSERT OR REPLACE INTO careers VALUES (?, ?, ?, ?)", mode, player, due, this.#codec.encode(career));
  }

  deleteCareer(mode: string, player: string): void {
    for (const table of ["careers", "scores", "bans"]) {
      this.#db.run(`DELETE FROM ${table} WHERE mode = ? AND player = ?`, mode, player);
    }
  }

  scan(mode: string, after: string): Scan {
    const rows: PlayerRow[] = [];
    let bytes = 0;
    const query = `SELECT player, record, due FROM careers WHERE mode = ? AND player > ? ORDER BY player LIMIT ${LEDGER.scanRows}`;
    for (const row of this.#db.each<CareerRow>(query, mode, after)) {
      rows.push(this.#playerRow(row));
      const { standings, baselines } = rows.at(-1)!.career;
      bytes += row[1].length + BOARD_BYTES * (standings.size + baselines.size);
      if (bytes > LEDGER.scanBytes) return { rows, after: row[0] };
    }
    return { rows, after: rows.length === LEDGER.scanRows ? rows.at(-1)!.player : null };
  }

  /** The next careers in key order, with no record read. */
  dueTimes(after: [mode: string, player: string]): [mode: string, player: string, due: number | null][] {
    const query = "SELECT mode, player, due FROM careers WHERE (mode, player) > (?, ?) ORDER BY mode, player LIMIT ?";
    return this.#db.all(query, ...after, LEDGER.scanRows);
  }

  /** Deletes some of a mode's rows, and returns whether any were left to delete. */
  purge(mode: string): boolean {
    for (const [table, key] of [
      ["scores", "player, match"],
      ["careers", "player"],
      ["bans", "player"],
    ]) {
      if (!this.#db.first(`SELECT 1 FROM ${table} WHERE mode = ? LIMIT 1`, mode)) continue;
      const some = `SELECT mode, ${key} FROM ${table} WHERE mode = ? LIMIT ?`;
      this.#db.run(`DELETE FROM ${table} WHERE (mode, ${key}) IN (${some})`, mode, LEDGER.scanRows);
      return true;
    }
    return false;
  }

  score(mode: string, player: string, match: string): Score | undefined {
    const row = this.#db.first<ScoreRow>(
      "SELECT record, ended_at FROM scores WHERE mode = ? AND player = ? AND match = ?",
      mode,
      player,
      match,
    );
    return row && this.#codec.decodeScore(...row);
  }

  *scores(mode: string, player: string): Generator<Score> {
    const query = "SELECT record, ended_at FROM scores WHERE mode = ? AND player = ?";
    for (const row of this.#db.each<ScoreRow>(query, mode, player)) yield this.#codec.decodeScore(...row);
  }

  scorePage(mode: string, player: string, before: ScoreCursor, limit: number): Score[] {
    const query = `SELECT record, ended_at FROM scores WHERE mode = ? AND player = ? AND (ended_at, match) < (?, ?)
      ORDER BY ended_at DESC, match DESC LIMIT ?`;
    return this.#db.all<ScoreRow>(query, mode, player, ...before, limit).map((row) => this.#codec.decodeScore(...row));
  }

  saveScore(mode: string, player: string, score: Score): void {
    this.#db.run(
      "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?)",
      mode,
      player,
      score.match,
      score.endedAt,
      this.#codec.encodeScore(score),
    );
  }

  deleteScore(mode: string, player: string, match: string): void {
    this.#db.run("DELETE FROM scores WHERE mode = ? AND player = ? AND match = ?", mode, player, match);
  }

  /** The names of those of the players who have any. */
  names(players: string[]): Map<string, Names> {
    const query = `SELECT player, earlier, renames, name, since, at, modes
      FROM json_each(?) CROSS JOIN names ON player = value`;
    const rows = this.#db.all<[string, string | null, string | null, ...NameRow]>(query, JSON.stringify(players));
    return new Map(
      rows.map(([player, earlier, renames, ...newest]) => {
        const records = [newest, ...(JSON.parse(earlier ?? "[]") as NameRow[])].map(([name, since, at, modes]) => ({
          // 0.1.0 stored a name as it came.
          name: cleanName(name),
          since,
          at,
          modes: modes === null ? undefined : this.#phrases.wordsOf(modes),
        }));
        return [player, { records, renames: renames === null ? undefined : (JSON.parse(renames) as Rate) }];
      }),
    );
  }

  saveNames(player: string, { records, renames }: Names): void {
    const [newest, ...earlier] = records.map(({ name, since, at, modes }): NameRow => [
      name,
      since,
      at,
      modes ? this.#phrases.idOf(modes) : null,
    ]);
    this.#db.run(
      "INSERT OR REPLACE INTO names VALUES (?, ?, ?, ?, ?, ?, ?)",
      player,
      ...newest!,
      earlier.length > 0 ? JSON.stringify(earlier) : null,
      renames ? JSON.stringify(renames) : null,
    );
  }

  friends(player: string): { at: number; ids: string[] } | undefined {
    const row = this.#db.first<[number, string]>("SELECT at, ids FROM friends WHERE player = ?", player);
    return row && { at: row[0], ids: JSON.parse(row[1]) as string[] };
  }

  saveFriends(player: string, at: number, ids: string[]): void {
    this.#db.run("INSERT OR REPLACE INTO friends VALUES (?, ?, ?)", player, at, JSON.stringify(ids));
  }

  /** Among the next friend lists, the owners of those that may hold `friend`. */
  scanFriends(friend: string, after: string): { owners: string[]; after: string | null } {
    const query = "SELECT player, instr(ids, ?) FROM friends WHERE player > ? ORDER BY player LIMIT ?";
    const rows = this.#db.all<[string, number]>(query, JSON.stringify(friend), after, LEDGER.scanRows);
    const owners = rows.filter(([, found]) => found > 0).map(([owner]) => owner);
    return { owners, after: rows.length === LEDGER.scanRows ? rows.at(-1)![0] : null };
  }

  deleteProfile(player: string): void {
    this.#db.run("DELETE FROM names WHERE player = ?", player);
    this.#db.run("DELETE FROM friends WHERE player = ?", player);
  }

  bans(mode: string, after: string, limit: number): Ban[] {
    const query = "SELECT player, at, reason FROM bans WHERE mode = ? AND player > ? ORDER BY player LIMIT ?";
    return this.#db
      .all<[string, number, string | null]>(query, mode, after, limit)
      .map(([player, at, reason]) => ({ player, at, reason }));
  }

  saveBan(mode: string, { player, at, reason }: Ban): void {
    this.#db.run("INSERT OR REPLACE INTO bans VALUES (?, ?, ?, ?)", mode, player, at, reason);
  }

  deleteBan(mode: string, player: string): void {
    this.#db.run("DELETE FROM bans WHERE mode = ? AND player = ?", mode, player);
  }

  #playerRow([player, record, due]: CareerRow): PlayerRow {
    return { player, career: this.#codec.decode(record, due) };
  }
}
