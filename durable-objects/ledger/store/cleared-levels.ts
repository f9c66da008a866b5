import type { LevelCleared } from "../../../shared/protocol/events.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import type { Database } from "../../storage/database.ts";

/** Each time that a level was emptied. Its earlier scores stay remembered, so that a retry is still a duplicate. */
export class ClearedLevels {
  readonly #db: Database;
  // These two spare a score its queries. Each errs only towards asking, so a rollback need not undo them.
  /** When a level of any mode was last emptied. */
  #latest: number;
  #mayBeClearing = true;

  constructor(db: Database) {
    this.#db = db;
    this.#latest = db.one<[number | null]>("SELECT max(at) FROM cleared_levels")[0] ?? -Infinity;
  }

  /** The windows as they were when the level was first emptied at or after a time, if it has been. */
  since(mode: string, level: string, time: number): LevelCleared["windows"] | undefined {
    const query = "SELECT windows FROM cleared_levels WHERE mode = ? AND level = ? AND at >= ? ORDER BY at LIMIT 1";
    const row = time <= this.#latest ? this.#db.first<[string]>(query, mode, level, time) : undefined;
    return row && (JSON.parse(row[0]) as LevelCleared["windows"]);
  }

  /** When the level was last emptied, if that was at or after a time. */
  lastSince(mode: string, level: string, time: number): number | undefined {
    const query = "SELECT max(at) FROM cleared_levels WHERE mode = ? AND level = ? AND at >= ?";
    return time <= this.#latest ? (this.#db.one<[number | null]>(query, mode, level, time)[0] ?? undefined) : undefined;
  }

  /** The levels of which some records may still hold what they had before they were emptied. */
  underWay({ id, settings }: Mode): string[] {
    if (!settings.levels || !this.#mayBeClearing) return [];
    const rows = this.#db.all<[string, string]>("SELECT mode, level FROM cleared_levels WHERE NOT done");
    this.#mayBeClearing = rows.length > 0;
    return rows.flatMap(([mode, level]) => (mode === id ? level : []));
  }

  /** Undefined if it has not begun. */
  isDone(mode: string, level: string, at: number): boolean | undefined {
    const query = "SELECT done FROM cleared_levels WHERE mode = ? AND level = ? AND at = ?";
    const row = this.#db.first<[number]>(query, mode, level, at);
    return row && row[0] === 1;
  }

  save({ mode, level, at, windows }: LevelCleared, isDone: boolean): void {
    const statement = "INSERT INTO cleared_levels VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET done = ?5";
    this.#db.run(statement, mode, level, at, JSON.stringify(windows), Number(isDone));
    this.#latest = Math.max(this.#latest, at);
    this.#mayBeClearing ||= !isDone;
  }

  finish(mode: string, level: string, at: number): void {
    this.#db.run("UPDATE cleared_levels SET done = 1 WHERE mode = ? AND level = ? AND at = ?", mode, level, at);
  }

  forget(mode: string): void {
    this.#db.run("DELETE FROM cleared_levels WHERE mode = ?", mode);
  }
}
