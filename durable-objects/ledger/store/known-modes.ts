import { LRUCache } from "lru-cache";
import { CACHE, LEDGER } from "../../../shared/limits.ts";
import { assert, Problem } from "../../../shared/problem.ts";
import { MODE_GONE } from "../../../shared/protocol/ledger.ts";
import { type Address, addressOf, type BoardId, parseBoardId } from "../../../shared/rules/board-id.ts";
import type { Mode, ModeRef } from "../../../shared/rules/mode.ts";
import { isLive } from "../../../shared/rules/window-state.ts";
import type { Database } from "../../storage/database.ts";
import { isGone } from "../../../shared/rules/deletion.ts";

/** The values of `modes.probed`. The migration says what they mean. */
const [LISTED, PROBED, BOTH] = [0, 1, 2];

/** A route keeps the generation of a cancelled rebuild, negated, so that a late call cannot bring it back. */
function inUse(route: number[]): number[] {
  return route.filter((generation) => generation >= 0);
}

function newest(route: number[]): number {
  return Math.max(...route.map(Math.abs));
}

function modeGone(): Problem {
  return new Problem(404, MODE_GONE, "the mode has been deleted");
}

/** A ledger's copy of each mode that it has served, and where each board's changes go. */
export class KnownModes {
  readonly #db: Database;
  readonly #modes = new LRUCache<string, Mode>({ maxSize: CACHE.bytes / 4 });
  /** Only boards that have been rebuilt have a route. */
  readonly #routes: Map<BoardId, number[]>;
  /** A row for each of a player's modes would double what a new player costs, so the first few modes are tried in turn. */
  readonly #probed: Map<string, number>;
  #hasListed: boolean;
  #hasTeams: boolean | undefined;

  constructor(db: Database) {
    this.#db = db;
    const routes = db.all<[string, string]>("SELECT board, generations FROM routes");
    this.#routes = new Map(routes.map(([board, generations]) => [board, JSON.parse(generations) as number[]]));
    this.#probed = new Map(db.all<[string, number]>("SELECT id, probed FROM modes WHERE probed > 0"));
    this.#hasListed = db.first("SELECT 1 FROM modes WHERE probed != ? LIMIT 1", PROBED) !== undefined;
  }

  /** If not, `player_modes` is empty. */
  get hasListed(): boolean {
    return this.#hasListed;
  }

  get hasTeams(): boolean {
    const query = `SELECT id FROM modes INDEXED BY team_modes WHERE instr(record, '"teams":{') LIMIT 1`;
    return (this.#hasTeams ??= this.#db.first(query) !== undefined);
  }

  get probed(): string[] {
    return [...this.#probed.keys()];
  }

  /** A mode from format 1 that is probed only until its players have been listed. */
  get toList(): string | undefined {
    return this.#probed.entries().find(([, how]) => how === BOTH)?.[0];
  }

  isOnlyProbed(id: string): boolean {
    return this.#probed.get(id) === PROBED;
  }

  noteListed(id: string): void {
    this.#db.run("UPDATE modes SET probed = ? WHERE id = ?", LISTED, id);
    this.#probed.delete(id);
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

  /** A mode in which the ledger holds a row. */
  held(id: string): Mode {
    const mode = this.get(id);
    assert(mode, "a mode is forgotten only after its rows");
    return mode;
  }

  /** The mode at the named version or a newer one, for a caller. */
  atLeast(ref: ModeRef): Mode {
    const mode = this.kept(ref);
    if (mode.deleted) throw modeGone();
    return mode;
  }

  /** As `atLeast`, for the work that goes on while a mode is hidden. */
  kept({ id, version }: ModeRef): Mode {
    const mode = this.get(id);
    if (!mode || isGone(mode) || mode.version < version) throw modeGone();
    return mode;
  }

  /** In order: all of them, or `limit` from one on. */
  ids(from = "", limit = -1): string[] {
    return this.#db.all<[string]>("SELECT id FROM modes WHERE id >= ? ORDER BY id LIMIT ?", from, limit).flat();
  }

  learn(mode: Mode): void {
    const known = this.get(mode.id);
    if (mode.version <= (known?.version ?? 0)) return;
    const how = !known && this.#probed.size < LEDGER.probedModes ? PROBED : LISTED;
    const statement = "INSERT INTO modes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?2";
    this.#db.run(statement, mode.id, JSON.stringify(mode), how);
    this.#modes.delete(mode.id);
    if (mode.rulesets.some(({ teams }) => teams)) this.#hasTeams = true;
    if (how === PROBED) this.#probed.set(mode.id, how);
    else if (!known) this.#hasListed = true;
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
    this.#probed.delete(id);
  }

  addresses(board: BoardId): Address[] {
    return inUse(this.#routes.get(board) ?? [0]).map((generation) => addressOf(board, generation));
  }

  /** A route only ever gains a newer generation or stops using one, so a late call changes nothing. */
  route(board: BoardId, generations: number[]): void {
    const current = this.#routes.get(board) ?? [0];
    if ((newest(generations) - newest(current) || inUse(current).length - inUse(generations).length) <= 0) return;
    this.#db.run("INSERT OR REPLACE INTO routes VALUES (?, ?)", board, JSON.stringify(generations));
    this.#routes.set(board, generations);
  }
}
