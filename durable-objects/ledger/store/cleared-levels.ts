import type { LevelCleared } from "../../../shared/protocol/events.ts";
import type { Database } from "../../storage/database.ts";

/** Each time that a level was emptied. Its earlier scores stay remembered, so that a retry is still a duplicate. */
export class ClearedLevels {
  readonly #db: Database;
  /** Spares every score a query until the first level is emptied. */
  #any: boolean;

  constructor(db: Database) {
    this.#db = db;
    this.#any = db.first("SELECT 1 FROM cleared_levels LIMIT 1") !== undefined;
  }

  /** The windows as they were when the level was first emptied at or after a time, if it has been. */
  since(mode: string, level: string, time: number): LevelCleared["windows"] | undefined {
    const query = "SELECT windows FROM cleared_levels WHERE mode = ? AND level = ? AND at >= ? ORDER BY at LIMIT 1";
    const row = this.#any ? this.#db.first<[string]>(query, mode, level, time) : undefined;
    return row && (JSON.parse(row[0]) as LevelCleared["windows"]);
  }

  lastAt(mode: string, level: string): number | undefined {
    const query = "SELECT max(at) FROM cleared_levels WHERE mode = ? AND level = ?";
    return this.#any ? (this.#db.one<[number | null]>(query, mode, level)[0] ?? undefined) : undefined;
  }

  /** Whether some records may still hold what a level had before it was emptied. */
  isClearing(mode: string): boolean {
    return this.#any && this.#db.first("SELECT 1 FROM cleared_levels WHERE mode = ? AND NOT done", mode) !== undefined;
  }

  /** Undefined if it has not begun. */
  isDone({ mode, level, at }: LevelCleared): boolean | undefined {
    const query = "SELECT done FROM cleared_levels WHERE mode = ? AND level = ? AND at = ?";
    const row = this.#db.first<[number]>(query, mode, level, at);
    return row && row[0] === 1;
  }

  save({ mode, level, at, windows }: LevelCleared, isDone: boolean): void {
    const statement = "INSERT INTO cleared_levels VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET done = ?5";
    this.#db.run(statement, mode, level, at, JSON.stringify(windows), Number(isDone));
    this.#any = true;
  }

  forget(mode: string): void {
    this.#db.run("DELETE FROM cleared_levels WHERE mode = ?", mode);
  }
}
