import { runsOf } from "../../../shared/collections.ts";
import { LEDGER } from "../../../shared/limits.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import type { Database } from "../../storage/database.ts";
import type { KnownModes } from "./known-modes.ts";

/**
 * Players whose seats wait for an earlier round to close, many to a row. A closing changes the mode's version,
 * so a row is due to be tried again once the ledger knows a newer version than the row's.
 */
export class WaitingPlayers {
  readonly #db: Database;
  readonly #modes: KnownModes;
  /** The oldest version among each mode's rows. Read again after any change, which a transaction may take back. */
  #oldest: [mode: string, version: number][] | undefined;

  constructor(db: Database, modes: KnownModes) {
    this.#db = db;
    this.#modes = modes;
  }

  dueModes(): string[] {
    this.#oldest ??= this.#db.all<[string, number]>("SELECT mode, min(version) FROM waiting GROUP BY mode");
    return this.#oldest.flatMap(([id, version]) => (version < (this.#modes.get(id)?.version ?? 0) ? id : []));
  }

  add({ id, version }: Mode, players: string[]): void {
    const statement = "INSERT INTO waiting SELECT ?1, coalesce(max(id), 0) + 1, ?2, ?3 FROM waiting WHERE mode = ?1";
    for (const run of runsOf(players, LEDGER.batchBytes, (player) => player.length))
      this.#write(statement, id, version, JSON.stringify(run));
  }

  /** Removes the mode's oldest row, which must be due, and returns its players. */
  take(mode: string): string[] {
    const query = "SELECT id, players FROM waiting WHERE mode = ? ORDER BY id LIMIT 1";
    const [id, players] = this.#db.one<[number, string]>(query, mode);
    this.#write("DELETE FROM waiting WHERE mode = ? AND id = ?", mode, id);
    return JSON.parse(players) as string[];
  }

  /** Takes a player out of the rows of each mode in which they do not still wait. */
  remove(player: string, waitsIn: (mode: string) => boolean): void {
    const query = "SELECT mode, id, players FROM waiting WHERE instr(players, ?)";
    for (const [mode, id, text] of this.#db.all<[string, number, string]>(query, JSON.stringify(player))) {
      const others = JSON.stringify((JSON.parse(text) as string[]).filter((one) => one !== player));
      if (!waitsIn(mode)) this.#write("UPDATE waiting SET players = ? WHERE mode = ? AND id = ?", others, mode, id);
    }
  }

  forget(mode: string): void {
    this.#write("DELETE FROM waiting WHERE mode = ?", mode);
  }

  #write(statement: string, ...values: SqlStorageValue[]): void {
    this.#oldest = undefined;
    this.#db.run(statement, ...values);
  }
}
