import create from "../../migrations/shard/0001-create.sql";
import { type Bytes, fromBlob, toBlob } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import type { Delivery } from "../../shared/delivery.ts";
import { SHARD } from "../../shared/limits.ts";
import { pack, unpackEntries } from "../../shared/records.ts";
import { Database } from "../runtime/database.ts";

/** A shard is filled once, and only ever moves rightwards through these. */
export type Phase = "filling" | "active" | "sealed" | "retired";

export interface PageHeader {
  id: number;
  low: Bytes;
  count: number;
  version: number;
}

export interface Journalled extends Delivery {
  /** An Effect for each change, so that waking can count entries without loading a page. */
  effects: string;
}

export class ShardStore {
  readonly #db: Database;

  constructor(storage: DurableObjectStorage) {
    this.#db = new Database(storage, [create]);
  }

  transaction<T>(work: () => T): T {
    this.#db.create();
    return this.#db.transaction(work);
  }

  wipe(): Promise<void> {
    return this.#db.wipe();
  }

  phase(): Phase | undefined {
    return this.#db.get("phase");
  }

  setPhase(phase: Phase): void {
    this.#db.set("phase", phase);
    if (phase !== "retired") return;
    this.#db.run("DELETE FROM pages");
    this.#db.run("DELETE FROM journal");
  }

  pageHeaders(): PageHeader[] {
    return this.#db
      .all<[number, ArrayBuffer, number, number]>("SELECT id, low, count, version FROM pages ORDER BY low")
      .map(([id, low, count, version]) => ({ id, low: fromBlob(low), count, version }));
  }

  readPage(id: number): Uint8Array | undefined {
    const row = this.#db.first<[ArrayBuffer]>("SELECT entries FROM pages WHERE id = ?", id);
    return row && new Uint8Array(row[0]);
  }

  writePage({ id, low, count, version }: PageHeader, entries: Uint8Array): void {
    this.#db.run(
      `INSERT INTO pages VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET count = ?3, version = ?4, entries = ?5`,
      id,
      toBlob(low),
      count,
      version,
      entries,
    );
  }

  moveEdge(id: number, low: Bytes): void {
    this.#db.run("UPDATE pages SET low = ? WHERE id = ?", toBlob(low), id);
  }

  deletePage(id: number): void {
    this.#db.run("DELETE FROM pages WHERE id = ?", id);
  }

  /** The shard's version at which the journal starts. */
  checkpointVersion(): number {
    return this.#db.get("checkpoint") ?? 0;
  }

  /** One list for each row. */
  readJournal(): Journalled[][] {
    return this.#db.all<[ArrayBuffer]>("SELECT deliveries FROM journal ORDER BY id").map(([row]) =>
      unpackEntries(fromBlob(row)).map(({ key, value }) => {
        const [ledger, version, watermark, effects] = key.split(",") as [string, string, string, string];
        return {
          ledger: Number(ledger),
          version: Number(version),
          watermark: Number(watermark),
          effects,
          changes: value,
        };
      }),
    );
  }

  journalHolds(bytes: Bytes): boolean {
    return this.#db.first("SELECT 1 FROM journal WHERE instr(deliveries, ?) LIMIT 1", toBlob(bytes)) !== undefined;
  }

  appendJournal(deliveries: Journalled[]): void {
    const records = deliveries.map((d) => pack(`${d.ledger},${d.version},${d.watermark},${d.effects}`, d.changes));
    for (const row of runsOf(records, SHARD.journalBytes, (record) => record.length)) {
      this.#db.run("INSERT INTO journal (deliveries) VALUES (?)", toBlob(row.join("")));
    }
  }

  /** Starts the journal again with only the delivery records that are still needed. */
  resetJournal(version: number, records: Delivery[]): void {
    this.#db.run("DELETE FROM journal");
    this.#db.set("checkpoint", version);
    this.appendJournal(records.map((record) => ({ ...record, effects: "" })));
  }
}
