import { sum, zip } from "../../shared/collections.ts";
import { SHARD } from "../../shared/limits.ts";
import { type Delivery, DeliveryRecords } from "../../shared/protocol/delivery.ts";
import type { Summary } from "../../shared/protocol/summary.ts";
import { endsOf, lastBoardTies } from "./boards.ts";
import { Entries } from "./entries.ts";
import type { PageCache } from "./page-cache.ts";
import { type Journalled, journalSize, type ShardStore } from "./store.ts";

/** The journal as it was when a checkpoint began. The checkpoint drops that much of it when it ends. */
interface Checkpoint {
  saves: number;
  version: number;
  rows: number;
  bytes: number;
}

/**
 * A woken shard: its entries and delivery records, and the journal that makes both durable.
 * Memory is ahead of storage by the direct deliveries since the last save. Whatever here may write must
 * run inside the store's `allOrReset`.
 */
export class Contents {
  readonly entries: Entries;
  readonly records = new DeliveryRecords();
  readonly #store: ShardStore;
  #unsaved: Journalled[] = [];
  /** By ledger, the highest version among the unsaved deliveries. */
  readonly #unsavedVersions = new Map<number, number>();
  #tieColumns: number | undefined;
  #saves: number;
  #journalRows: number;
  #journalBytes: number;
  /** A checkpoint that is being written in steps. A reset forgets it, and loses nothing. */
  #stepping: Checkpoint | undefined;

  constructor(store: ShardStore, pages: PageCache) {
    this.#store = store;
    this.#tieColumns = store.tieColumns();
    const rows = store.readJournal();
    const deliveries = rows.flatMap((row) => row.deliveries);
    this.entries = new Entries(store, pages, deliveries);
    // Records carried over a checkpoint have no effects, and another checkpoint would not shorten them.
    this.#journalBytes = sum(deliveries, (delivery) => (delivery.effects === "" ? 0 : journalSize(delivery)));
    // Newest first, so that the watermarks turn most away at once.
    for (const delivery of deliveries.reverse()) this.records.record(delivery);
    this.#journalRows = rows.length;
    this.#saves = rows.at(-1)?.id ?? 0;
  }

  summary(): Summary {
    const ends = endsOf(this.entries);
    const { version, count, bytes } = this.entries;
    const summary: Summary = { saves: this.#saves, version, count, bytes, ends };
    if (this.#tieColumns !== undefined) summary.ties = lastBoardTies(this.entries, this.#tieColumns);
    return summary;
  }

  reportTies(columns: number): void {
    if (this.#tieColumns !== columns) this.#store.setTieColumns((this.#tieColumns = columns));
  }

  /** Whether a read has made digests that can be stored now. With unsaved changes, they wait for the next save. */
  get hasNewDigests(): boolean {
    return this.entries.digests.isAhead && this.#unsaved.length === 0;
  }

  /** Afterwards, storage holds each delivery that is not direct, or whatever has overtaken it. */
  apply(deliveries: Delivery[]): void {
    let mustSave = false;
    const passed: Journalled[] = [];
    for (const delivery of deliveries) {
      const { ledger, version, watermark, direct } = delivery;
      const fresh = { ledger, version, watermark, changes: this.records.fresh(delivery), effects: "" };
      // An ancestor's watermark is journalled ahead of the changes that it protects.
      if (this.records.isNewWatermark(delivery)) this.#unsaved.push(fresh);
      this.records.record(fresh);
      if (fresh.changes !== "") {
        passed.push(fresh);
        this.#unsaved.push(fresh);
        this.#unsavedVersions.set(ledger, Math.max(version, this.#unsavedVersions.get(ledger) ?? 0));
      }
      mustSave ||= !direct && version > 0 && version <= (this.#unsavedVersions.get(ledger) ?? 0);
    }
    for (const [fresh, effects] of zip(passed, this.entries.apply(passed.map(({ changes }) => changes)))) {
      fresh.effects = effects;
      this.#journalBytes += journalSize(fresh);
    }
    if (mustSave || this.#journalBytes > SHARD.journalBytes) return this.save();
    const fullness = Math.max(this.#journalBytes / SHARD.journalBytes, this.#journalRows / SHARD.journalRows);
    if (fullness > SHARD.checkpointFrom) this.#stepCheckpoint();
    // No stored page may be ahead of the journal.
    if (this.entries.takeWritten()) this.save();
  }

  /** Writes one journal row, or a checkpoint if the journal is long. */
  save(): void {
    if (this.#unsaved.length === 0) return;
    if (this.#journalRows >= SHARD.journalRows || this.#journalBytes > SHARD.journalBytes) return this.checkpoint();
    this.#append(this.#unsaved);
  }

  /** Writes every page that the journal is ahead of, and empties the journal. */
  checkpoint(): void {
    const begun = this.#beginCheckpoint();
    this.entries.flush(begun.version);
    this.#endCheckpoint(begun);
    this.entries.takeWritten();
  }

  /** A whole checkpoint holds up a full shard's reads. Calls that have nothing to save write it a few pages each. */
  #stepCheckpoint(): void {
    if (!this.#stepping) {
      if (this.#unsaved.length > 0) this.#append(this.#unsaved);
      this.#stepping = this.#beginCheckpoint();
    }
    if (this.entries.flush(this.#stepping.version, SHARD.checkpointPages)) this.#endCheckpoint(this.#stepping);
  }

  /** The delivery records are journalled again at its start, so that they outlast the rows before it. */
  #beginCheckpoint(): Checkpoint {
    const { version } = this.entries;
    const begun = { saves: this.#saves, version, rows: this.#journalRows + 1, bytes: this.#journalBytes };
    this.entries.tidy();
    this.#append(this.records.export().map((record) => ({ ...record, effects: "" })));
    return begun;
  }

  #endCheckpoint({ saves, version, rows, bytes }: Checkpoint): void {
    this.#store.trimJournal(saves, version);
    this.#journalRows -= rows;
    this.#journalBytes -= bytes;
    this.#stepping = undefined;
  }

  /** The caller sees to it that nothing unsaved is left out: it is in these deliveries, or about to be in pages. */
  #append(deliveries: Journalled[]): void {
    this.#saves = this.#store.appendJournal(this.#saves, deliveries);
    this.entries.digests.save();
    this.#journalRows++;
    this.#unsaved = [];
    this.#unsavedVersions.clear();
    this.entries.takeWritten();
  }
}
