import { LRUCache } from "lru-cache";
import { type Address, addressOf, type BoardId, parseBoardId } from "../../shared/rules/board-id.ts";
import { CACHE } from "../../shared/limits.ts";
import type { Mode, ModeRef } from "../../shared/rules/mode.ts";
import { Problem } from "../../shared/problem.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import type { Database } from "../storage/database.ts";

export const MODE_GONE = "mode_gone";

/** A ledger's copy of each mode that it has served, and where each board's changes go. */
export class KnownModes {
  readonly #db: Database;
  readonly #modes = new LRUCache<string, Mode>({ maxSize: CACHE.bytes / 4 });
  /** Only boards that have been rebuilt have a route. */
  readonly #routes: Map<BoardId, number[]>;
  #count: number;

  constructor(db: Database) {
    this.#db = db;
    const routes = db.all<[string, string]>("SELECT board, generations FROM routes");
    this.#routes = new Map(routes.map(([board, generations]) => [board, JSON.parse(generations) as number[]]));
    this.#count = this.#countRows();
  }

  get count(): number {
    return this.#count;
  }

  get(id: string): Mode | undefined {
    const cached = this.#modes.get(id);
    if (cached) return cached;
    const record = this.#db.first<[string]>("SELECT record FROM modes WHERE id = ?", id)?.[0];
    if (record === undefined) return undefined;
    const mode = JSON.parse(record) as Mode;
    this.#modes.set(id, mode, { size: record.length });
    return mode;
  }

  /** The mode at the named version or a newer one. */
  atLeast({ id, version }: ModeRef): Mode {
    const mode = this.get(id);
    if (!mode || mode.deleted || mode.version < version) throw new Problem(404, MODE_GONE, "the mode has been deleted");
    return mode;
  }

  ids(): string[] {
    return this.#db.all<[string]>("SELECT id FROM modes ORDER BY id").flat();
  }

  learn(mode: Mode): void {
    if (mode.version <= (this.get(mode.id)?.version ?? 0)) return;
    this.#db.run("INSERT OR REPLACE INTO modes VALUES (?, ?)", mode.id, JSON.stringify(mode));
    this.#modes.delete(mode.id);
    this.#count = this.#countRows();
    for (const board of this.#routes.keys()) {
      const { modeId, key } = parseBoardId(board);
      if (modeId !== mode.id || isLive(mode, key)) continue;
      this.#db.run("DELETE FROM routes WHERE board = ?", board);
      this.#routes.delete(board);
    }
  }

  forget(id: string): void {
    this.#db.run("DELETE FROM modes WHERE id = ?", id);
    this.#modes.delete(id);
    this.#count = this.#countRows();
  }

  addresses(board: BoardId): Address[] {
    return (this.#routes.get(board) ?? [0]).map((generation) => addressOf(board, generation));
  }

  /** A route only ever gains a newer generation or loses an older one, so a late call changes nothing. */
  route(board: BoardId, generations: number[]): void {
    const current = this.#routes.get(board) ?? [0];
    if ((generations.at(-1)! - current.at(-1)! || current.length - generations.length) <= 0) return;
    this.#db.run("INSERT OR REPLACE INTO routes VALUES (?, ?)", board, JSON.stringify(generations));
    this.#routes.set(board, generations);
  }

  #countRows(): number {
    return this.#db.first<[number]>("SELECT count(*) FROM modes")![0];
  }
}
