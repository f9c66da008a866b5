// The tables that a split copies, row by row, and the triggers that note what changes meanwhile.
import { assert } from "../../../shared/problem.ts";
import type { Database } from "../../storage/database.ts";

type Values = SqlStorageValue[];

/** Each with its key, which is also its first columns. A row with a player goes to their ledger, and any other to both. */
export const TABLES: [name: string, key: string[]][] = [
  ["word_lists", ["id"]],
  ["modes", ["id"]],
  ["routes", ["board"]],
  ["tombstones", ["hash"]],
  ["signatures", ["expires", "mac"]],
  ["parked", ["address", "id"]],
  ["cleared_levels", ["mode", "level", "at"]],
  ["waiting", ["mode", "id"]],
  ["players", ["mode", "player"]],
  ["standings", ["mode", "player", "segment"]],
  ["blocks", ["mode", "player", "ended_at", "match"]],
  ["matches", ["mode", "player", "match"]],
  ["bans", ["mode", "player"]],
  ["moved", ["mode", "player"]],
  ["claims", ["mode", "player", "window", "level"]],
  ["attachments", ["mode", "player", "match", "token"]],
  ["flags", ["mode", "player", "match"]],
  ["player_modes", ["player", "mode"]],
  ["names", ["player"]],
  ["name_index", ["name", "player"]],
  ["friends", ["player"]],
  ["links", ["player"]],
  ["identities", ["player", "identity"]],
];

const KEYS = new Map(TABLES);
const EVENTS = [
  ["insert", "new"],
  ["update", "new"],
  ["delete", "old"],
];

function keyOfTable(table: string): string[] {
  const key = KEYS.get(table);
  assert(key, `${table} is a table that a split copies`);
  return key;
}

function marks(count: number): string {
  return `(${Array(count).fill("?").join(", ")})`;
}

function where(table: string, operator: "=" | ">"): string {
  const key = keyOfTable(table);
  return `FROM ${table} WHERE (${key.join(", ")}) ${operator} ${marks(key.length)}`;
}

/** The player that a row or its key belongs to, if any. */
export function playerIn(table: string, values: Values): string | undefined {
  return values[keyOfTable(table).indexOf("player")] as string | undefined;
}

export function keyIn(table: string, row: Values): Values {
  return row.slice(0, keyOfTable(table).length);
}

/** In key order. Nothing may be stored while this is being read. */
export function rowsAfter(db: Database, table: string, after: Values | undefined): Generator<Values> {
  const from = after ? where(table, ">") : `FROM ${table}`;
  return db.each(`SELECT * ${from} ORDER BY ${keyOfTable(table).join(", ")}`, ...(after ?? []));
}

export function readRow(db: Database, table: string, key: Values): Values | undefined {
  return db.first(`SELECT * ${where(table, "=")}`, ...key);
}

export function writeRow(db: Database, table: string, row: Values): void {
  db.run(`INSERT OR REPLACE INTO ${table} VALUES ${marks(row.length)}`, ...row);
}

export function deleteRow(db: Database, table: string, key: Values): void {
  db.run(`DELETE ${where(table, "=")}`, ...key);
}

/** From here on the key of every row that changes goes into `changed`, in the same commit, whichever code changed it. */
export function watchTables(db: Database): void {
  for (const [table, key] of TABLES) {
    for (const [event, row] of EVENTS) {
      const note = `INSERT INTO changed (name, key) VALUES ('${table}', json_array(${key.map((column) => `${row}.${column}`).join(", ")}))`;
      db.run(`CREATE TRIGGER watch_${table}_${event} AFTER ${event} ON ${table} BEGIN ${note}; END`);
    }
  }
}

export function unwatchTables(db: Database): void {
  for (const [table] of TABLES) for (const [event] of EVENTS) db.run(`DROP TRIGGER watch_${table}_${event}`);
}
