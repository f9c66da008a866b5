import create from "../../migrations/shard/0001-create.sql";
import { type Bytes, fromBlob, toBlob } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import type { Delivery } from "../../shared/protocol/delivery.ts";
import { SHARD } from "../../shared/limits.ts";
import type { Digest } from "../../shared/ranking/digest.ts";
import { Database, type Owner } from "../storage/database.ts";

/** A shard is filled once, and only ever moves rightwards through these. */
export type Phase = "filling" | "active" | "sealed" | "retired";

export interface PageHeader {
  id: number;
  low: Bytes;
  count: number;
  version: number;
  bytes: number;
}

export interface Journalled extends Delivery {
  /** An Effect for each change, so that waking can count entries without loading a page. */
  effects: string;
}

type Header = [ledger: number, version: number, watermark: number, length: number, effects: string];

export interface StoredDigests {
  columns: number;
  pages: [id: number, digest: Digest][];
}

const HEADER_BYTES = 32;

/** About how many bytes of a journal row it takes. */
export function journalSize({ changes, effects }: Journalled): number {
  return HEADER_BYTES + changes.length + effects.length;
}

export class ShardStore {
  readonly #db: Database;

  constructor(owner: Owner) {
    this.#db = new Database(owner, [create]);
  }

  allOrReset<T>(work: () => T): T {
    this.#db.create();
    return this.#db.allOrReset(work);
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
    this.#db.delete("digests");
  }

  /** Set once the shard is to report its ties. */
  tieColumns(): number | undefined {
    return this.#db.get("tieColumns");
  }

  setTieColumns(columns: number): void {
    this.#db.set("tieColumns", columns);
  }

  digests(): StoredDigests | undefined {
    return this.#db.get("digests");
  }

  setDigests(digests: StoredDigests): void {
    this.#db.set("digests", digests);
  }

  /** SQLite knows a blob's length without reading it. */
  pageHeaders(): PageHeader[] {
    const query = "SELECT id, low, count, version, length(entries) FROM pages ORDER BY low";
    return this.#db
      .all<[number, ArrayBuffer, number, number, number]>(query)
      .map(([id, low, count, version, bytes]) => ({ id, low: fromBlob(low), count, version, bytes }));
  }

  readPage(id: number): Uint8Array | undefined {
    const row = this.#db.first<[ArrayBuffer]>("SELECT entries FROM pages WHERE id = ?", id);
    return row && new Uint8Array(row[0]);
  }

  writePage({ id, low, count, version }: Omit<PageHeader, "bytes">, entries: Uint8Array): void {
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

  /** Row ids go on rising over a checkpoint, which always leaves a row. */
  readJournal(): { id: number; deliveries: Journalled[] }[] {
    return this.#db
      .all<[number, string, ArrayBuffer]>("SELECT id, headers, changes FROM journal ORDER BY id")
      .map(([id, headers, blob]) => {
        const changes = fromBlob(blob);
        let at = 0;
        const deliveries = (JSON.parse(headers) as Header[]).map(([ledger, version, watermark, length, effects]) => ({
          ledger,
          version,
          watermark,
          changes: changes.slice(at, (at += length)),
          effects,
        }));
        return { id, deliveries };
      });
  }

  journalHolds(bytes: Bytes): boolean {
    return this.#db.first("SELECT 1 FROM journal WHERE instr(changes, ?) LIMIT 1", toBlob(bytes)) !== undefined;
  }

  /** Numbers its rows on from `saves`, and returns the last number. */
  appendJournal(saves: number, deliveries: Journalled[]): number {
    const rows = deliveries.length === 0 ? [[]] : runsOf(deliveries, SHARD.journalBytes, journalSize);
    for (const [i, row] of rows.entries()) {
      const headers = row.map((one): Header => [
        one.ledger,
        one.version,
        one.watermark,
        one.changes.length,
        one.effects,
      ]);
      const changes = toBlob(row.map((one) => one.changes).join(""));
      this.#db.run("INSERT INTO journal VALUES (?, ?, ?)", saves + i + 1, JSON.stringify(headers), changes);
    }
    return saves + rows.length;
  }

  /** Drops the rows up to `saves`. The pages must hold their changes, which bring the entries to `version`. */
  trimJournal(saves: number, version: number): void {
    this.#db.run("DELETE FROM journal WHERE id <= ?", saves);
    this.#db.set("checkpoint", version);
  }
}
