// An object's SQLite storage, with the limits that Cloudflare enforces and the local runtime does not.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { PLATFORM } from "../../shared/limits.ts";

/** Making tables and preparing statements would be most of a run, so emptied databases are used again. */
const spare = new Map();
const MIGRATIONS = new Set(
  globSync(join(import.meta.dirname, "../../migrations/*/*.sql")).map((path) => readFileSync(path, "utf8")),
);
const DDL = /^\s*(--|CREATE|ALTER|DROP)/i;

function sizeOf(value) {
  return typeof value === "string" ? Buffer.byteLength(value) : (value?.byteLength ?? 8);
}

/** The bound values stand in for the row: no statement here builds a large one from anything else. */
function checkLimits(text, values) {
  const over = (what, size, limit) => {
    if (size > limit) throw new RangeError(`${size} ${what}, and the platform allows ${limit}: ${text.slice(0, 80)}`);
  };
  const rowBytes = values.reduce((bytes, value) => bytes + sizeOf(value), 0);
  over("bytes in a statement", text.length, PLATFORM.statementBytes);
  over("bound parameters", values.length, PLATFORM.boundParameters);
  over("bytes in a row", rowBytes, PLATFORM.rowBytes);
}

/** node:sqlite binds a view of no memory as NULL. */
const EMPTY_BLOB = new Uint8Array(1).subarray(1);

function toBound(value) {
  if (value?.byteLength === 0) return EMPTY_BLOB;
  return value instanceof ArrayBuffer ? new Uint8Array(value) : value;
}

class Connection {
  db = new DatabaseSync(":memory:");
  /** The numbered migrations that have run, for this object or for one before it. */
  migrations = new Set();
  /** Whether deleting every row would leave it just as those migrations leave a new database. */
  reusable = true;
  #statements = new Map();

  constructor() {
    this.db.exec("PRAGMA temp_store = MEMORY");
  }

  #prepare(text) {
    // SQLite compiles a statement again each time that a bare parameter is bound as its limit.
    const statement = this.db.prepare(text.replaceAll("LIMIT ?", "LIMIT 0 + ?"), { returnArrays: true });
    this.#statements.set(text, statement);
    return statement;
  }

  query(text, values = []) {
    const statement = this.#statements.get(text) ?? this.#prepare(text);
    const rows = statement.all(...values.map(toBound));
    for (const row of rows)
      for (let i = 0; i < row.length; i++) if (row[i] instanceof Uint8Array) row[i] = row[i].buffer;
    return rows;
  }

  /** Runs a script of any length. A numbered migration runs only once on one database. */
  define(script) {
    if (this.migrations.has(script)) return;
    this.db.exec(script);
    if (MIGRATIONS.has(script)) this.migrations.add(script);
    // Emptying would take away rows that a migration wrote, and would set off triggers.
    const hasRows = () => this.tables().some((table) => this.query(`SELECT 1 FROM "${table}" LIMIT 1`).length > 0);
    this.reusable &&= MIGRATIONS.has(script) && !/\bTRIGGER\b/.test(script) && !hasRows();
  }

  tables() {
    return this.query("SELECT name FROM sqlite_master WHERE type = 'table'").flat();
  }
}

export class Storage {
  #pool;
  /** Absent until the object makes its tables. */
  #connection;
  /** For each open transaction, outermost first, the connection on which it began, if there was one. */
  #open = [];

  /** Objects of one `kind` have the same tables. */
  constructor(kind) {
    if (!spare.has(kind)) spare.set(kind, []);
    this.#pool = spare.get(kind);
  }

  get exists() {
    return this.#connection !== undefined;
  }

  /** A pooled database's size depends on the seeds before, and only a metric reads it. */
  get bytes() {
    return this.exists ? 1 : 0;
  }

  exec(text, values = []) {
    checkLimits(text, values);
    if (DDL.test(text)) {
      this.#connection ??= (MIGRATIONS.has(text) && this.#pool.pop()) || new Connection();
      this.#connection.define(text);
      return [];
    }
    if (this.#connection) return this.#connection.query(text, values);
    if (text.includes("sqlite_master")) return [];
    throw new RangeError(`no such table: ${text}`);
  }

  /** Transactions nest. */
  begin() {
    this.#open.push(this.#connection);
    this.#connection?.query("SAVEPOINT work");
  }

  commit() {
    this.#open.pop()?.query("RELEASE work");
  }

  rollback() {
    if (this.#open.at(-1)) this.#connection.query("ROLLBACK TO work");
    else this.wipe();
    this.commit();
  }

  transaction(work) {
    this.begin();
    try {
      const result = work();
      this.commit();
      return result;
    } catch (error) {
      this.rollback();
      throw error;
    }
  }

  /** Every stored value, as text. */
  dump() {
    const rows = this.#connection?.tables().flatMap((table) => this.exec(`SELECT * FROM "${table}"`)) ?? [];
    return rows
      .flat()
      .map((value) => Buffer.from(value instanceof ArrayBuffer ? value : String(value)).toString())
      .join("\n");
  }

  /** No rollback takes this back. */
  wipe() {
    const connection = this.#connection;
    if (!connection) return;
    this.#connection = undefined;
    this.#open.fill(undefined);
    if (!connection.reusable) return connection.db.close();
    if (connection.db.isTransaction) connection.query("COMMIT");
    for (const table of connection.tables()) connection.query(`DELETE FROM "${table}"`);
    this.#pool.push(connection);
  }
}
