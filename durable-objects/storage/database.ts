import { assert } from "../../shared/problem.ts";
import { reason } from "../../shared/protocol/platform.ts";

type Value = SqlStorageValue | Uint8Array;

export type Owner = Pick<DurableObjectState, "storage" | "abort">;

/**
 * An object's SQLite storage. Nothing is stored until `create`, so reading from an object that
 * does not exist leaves no trace. Storage that does exist is migrated as it opens.
 */
export class Database {
  readonly #owner: Owner;
  readonly #sql: SqlStorage;
  readonly #migrations: readonly string[];
  #exists: boolean;
  #writes = 0;

  /** The first migration must create the `state` table. */
  constructor(owner: Owner, migrations: readonly string[]) {
    this.#owner = owner;
    this.#sql = owner.storage.sql;
    this.#migrations = migrations;
    this.#exists = this.all("SELECT 1 FROM sqlite_master WHERE name = 'state'").length > 0;
    if (this.#exists) this.#migrate(this.get<number>("schema") ?? 0);
  }

  get exists(): boolean {
    return this.#exists;
  }

  get bytes(): number {
    return this.#exists ? this.#sql.databaseSize : 0;
  }

  /** Not for use inside a transaction, whose rollback would leave `exists` wrong. */
  create(): void {
    if (this.#exists) return;
    this.#migrate(0);
    this.#exists = true;
  }

  async wipe(): Promise<void> {
    this.#exists = false;
    await this.#owner.storage.deleteAll();
  }

  transaction<T>(work: () => T): T {
    return this.#owner.storage.transactionSync(work);
  }

  /**
   * As `transaction`, for work that is not expected to fail. A savepoint copies each page that it
   * changes, which is a quarter of the cost of a write. Without one, writes still commit together,
   * and a reset is what takes them back.
   */
  allOrReset<T>(work: () => T): T {
    const writes = this.#writes;
    try {
      return work();
    } catch (error) {
      if (this.#writes > writes) this.#owner.abort(`a write failed half way: ${reason(error)}`);
      throw error;
    }
  }

  /** Every write goes through here. */
  run(statement: string, ...values: Value[]): void {
    this.#writes++;
    this.#sql.exec(statement, ...values);
  }

  /** Rows as tuples, in the order of the selected columns. */
  all<Row extends SqlStorageValue[]>(statement: string, ...values: Value[]): Row[] {
    return [...this.#sql.exec(statement, ...values).raw<Row>()];
  }

  first<Row extends SqlStorageValue[]>(statement: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(statement, ...values)[0];
  }

  /** For a query that always has a row. */
  one<Row extends SqlStorageValue[]>(statement: string, ...values: Value[]): Row {
    const row = this.first<Row>(statement, ...values);
    assert(row, `a row for ${statement}`);
    return row;
  }

  /** Streams rows. The loop over them must not await. */
  *each<Row extends SqlStorageValue[]>(statement: string, ...values: Value[]): Generator<Row> {
    const cursor = this.#sql.exec(statement, ...values);
    let drained = false;
    try {
      yield* cursor.raw<Row>();
      drained = true;
    } finally {
      // An open cursor would hold its read transaction until it is collected.
      if (!drained) cursor.close();
    }
  }

  get<T>(name: string): T | undefined {
    const row = this.#exists ? this.first<[string]>("SELECT value FROM state WHERE name = ?", name) : undefined;
    return row && (JSON.parse(row[0]) as T);
  }

  set(name: string, value: unknown): void {
    this.run("INSERT INTO state VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2", name, JSON.stringify(value));
  }

  delete(name: string): void {
    this.run("DELETE FROM state WHERE name = ?", name);
  }

  #migrate(applied: number): void {
    const known = this.#migrations.length;
    if (applied > known) throw new Error(`this storage has schema ${applied}, and this version knows ${known}`);
    if (applied === known) return;
    this.transaction(() => {
      for (const migration of this.#migrations.slice(applied)) this.run(migration);
      this.set("schema", known);
    });
  }
}
