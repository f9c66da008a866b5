import type { Address } from "../../shared/rules/board-id.ts";
import { type Bytes, fromBlob, toBlob } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import { LEDGER } from "../../shared/limits.ts";
import type { Batch } from "../../shared/protocol/messages.ts";
import { countRecords, HEADER_BYTES, pack, unpackEntries } from "../../shared/ranking/records.ts";
import type { Database } from "../storage/database.ts";
import type { Draft } from "./books.ts";

export interface Commit {
  id: number;
  /** When its oldest change was accepted. For changes sent again, that is long before the commit. */
  since: number;
  changes: number;
  bytes: number;
  /** The boards are known to show its changes, if it has any. */
  shown: boolean;
}

/** How far the outbox has been confirmed, and how far archived. */
interface Cursors {
  watermark: number;
  archived: number;
}

/** Cuts the changes into rows that each fit a message. A row is records of address and changes. */
function changeRows(changes: Draft["changes"]): { packed: Bytes; count: number }[] {
  const rows: { packed: Bytes; count: number }[] = [];
  for (const [address, records] of changes) {
    for (const run of runsOf(records, LEDGER.batchBytes - HEADER_BYTES - address.length, (record) => record.length)) {
      const joined = run.join("");
      const packed = pack(address, joined);
      if (rows.length === 0 || rows.at(-1)!.packed.length + packed.length > LEDGER.batchBytes)
        rows.push({ packed: "", count: 0 });
      rows.at(-1)!.packed += packed;
      rows.at(-1)!.count += countRecords(joined);
    }
  }
  return rows;
}

/** The outbox's rows, which feed both the Queue and the archive. */
export class CommitStore {
  readonly #db: Database;
  #cursors: Cursors;

  constructor(db: Database) {
    this.#db = db;
    this.#cursors = db.get("cursors") ?? { watermark: 0, archived: 0 };
  }

  get cursors(): Cursors {
    return this.#cursors;
  }

  /** Stores the cursors, and deletes the rows that both have passed. */
  advance(cursors: Partial<Cursors>): void {
    const next = { ...this.#cursors, ...cursors };
    if (next.watermark === this.#cursors.watermark && next.archived === this.#cursors.archived) return;
    this.#cursors = next;
    this.#db.set("cursors", next);
    this.#db.run("DELETE FROM commits WHERE id <= ?", Math.min(next.watermark, next.archived));
  }

  lastId(): number {
    const stored = this.#db.first<[number | null]>("SELECT max(id) FROM commits")![0];
    return stored ?? this.#cursors.watermark;
  }

  /** Writes a draft as commits numbered from `firstId`, usually just one. */
  append({ changes, events }: Draft, firstId: number, since: number): { commits: Commit[]; eventBytes: number } {
    const changed = changeRows(changes);
    const lines = events.map((event) => JSON.stringify(event));
    const logged = runsOf(lines, LEDGER.commitEventBytes, (line) => line.length);
    const commits: Commit[] = [];
    let eventBytes = 0;
    for (let i = 0; i < Math.max(changed.length, logged.length); i++) {
      const { packed, count } = changed[i] ?? { packed: "", count: 0 };
      const text = logged[i]?.join(",") ?? "";
      this.#db.run(
        "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?)",
        firstId + i,
        since,
        count,
        logged[i]?.length ?? 0,
        toBlob(packed),
        text,
      );
      commits.push({ id: firstId + i, since, changes: count, bytes: packed.length, shown: count === 0 });
      eventBytes += text.length;
    }
    return { commits, eventBytes };
  }

  after(id: number): Commit[] {
    return this.#db
      .all<[number, number, number, number]>(
        "SELECT id, since, change_count, length(changes) FROM commits WHERE id > ? ORDER BY id",
        id,
      )
      .map(([commit, since, changes, bytes]) => ({ id: commit, since, changes, bytes, shown: changes === 0 }));
  }

  /** The changes from commit `first` on, in runs that end at each of `versions`, and in order within each address. */
  changes(first: number, versions: number[]): Batch["changes"] {
    const runs = versions.map(() => new Map<Address, Bytes>());
    const query = "SELECT id, changes FROM commits WHERE id BETWEEN ? AND ? ORDER BY id";
    for (const [id, row] of this.#db.each<[number, ArrayBuffer]>(query, first, versions.at(-1)!)) {
      const run = runs[versions.findIndex((version) => id <= version)]!;
      for (const { key, value } of unpackEntries(fromBlob(row))) run.set(key, (run.get(key) ?? "") + value);
    }
    return runs.flatMap((run, i) => [...run].map((changes): Batch["changes"][number] => [...changes, versions[i]!]));
  }

  /** Whether a commit after `id` has changes for an address that starts with `prefix`. */
  hasChanges(id: number, prefix: string): boolean {
    const query = "SELECT 1 FROM commits WHERE id > ? AND instr(changes, ?) LIMIT 1";
    return this.#db.first(query, id, toBlob(prefix)) !== undefined;
  }

  /** Events not yet in R2. */
  unarchived(): number {
    return this.#db.first<[number]>("SELECT total(event_count) FROM commits WHERE id > ?", this.#cursors.archived)![0];
  }

  /** The next commits to archive, each with its events as JSON joined by commas. */
  nextSegment(): [id: number, events: string][] {
    const rows: [number, string][] = [];
    let bytes = 0;
    for (const row of this.#db.each<[number, string]>(
      "SELECT id, events FROM commits WHERE id > ? ORDER BY id",
      this.#cursors.archived,
    )) {
      rows.push(row);
      bytes += row[1].length + HEADER_BYTES;
      if (bytes >= LEDGER.segmentBytes) break;
    }
    return rows;
  }
}
