import { sum } from "../../shared/collections.ts";
import { type Delivery, DeliveryRecords } from "../../shared/protocol/delivery.ts";
import { SHARD } from "../../shared/limits.ts";
import { Entries } from "./entries.ts";
import { type Journalled, journalSize, type ShardStore } from "./store.ts";
import type { Summary } from "../../shared/protocol/summary.ts";

/** The journal as it was when a checkpoint began, which the checkpoint will drop. */
interface Cut {
  saves: number;
  version: number;
  rows: number;
  bytes: number;
}

/**
 * A woken shard: its entries and delivery records, and the journal that makes both durable.
 * Memory is ahead of storage by the previews since the last save. Whatever here may write must
 * run inside the store's `allOrReset`.
 */
export class Contents {
  readonly entries: Entries;
  readonly records = new DeliveryRecords();
  readonly #store: ShardStore;
  #unsaved: Journalled[] = [];
  /** By ledger, the highest version among them. */
  readonly #unsavedVersions = new Map<number, number>();
  #saves: number;
  #journalRows: number;
  #journalBytes: number;
  /** Of a checkpoint that is being written in steps. A reset forgets it, and loses nothing. */
  #cut: Cut | undefined;

  constructor(store: ShardStore) {
    this.#store = store;
    const rows = store.readJournal();
    const deliveries = rows.flatMap((row) => row.deliveries);
    this.entries = new Entries(store, deliveries);
    // Records carried over a checkpoint have no effects, and another checkpoint would not shorten them.
    this.#journalBytes = sum(deliveries, (delivery) => (delivery.effects === "" ? 0 : journalSize(delivery)));
    // Newest first, so that the watermarks turn most away at once.
    for (const delivery of deliveries.reverse()) this.records.record(delivery);
    this.#journalRows = rows.length;
    this.#saves = rows.at(-1)?.id ?? 0;
  }

  get summary(): Summary {
    return { saves: this.#saves, version: this.entries.version, count: this.entries.count };
  }

  /** Afterwards, storage holds each delivery that is not a preview, or whatever has overtaken it. */
  apply(deliveries: Delivery[]): void {
    let mustSave = false;
    for (const delivery of deliveries) {
      const { ledger, version, watermark, preview } = delivery;
      const fresh = { ledger, version, watermark, changes: this.records.fresh(delivery), effects: "" };
      // An ancestor's watermark is journalled ahead of the changes that it protects.
      if (this.records.isNewWatermark(delivery)) this.#unsaved.push(fresh);
      this.records.record(fresh);
      if (fresh.changes !== "") {
        fresh.effects = this.entries.apply(fresh.changes);
        this.#unsaved.push(fresh);
        this.#unsavedVersions.set(ledger, Math.max(version, this.#unsavedVersions.get(ledger) ?? 0));
        this.#journalBytes += journalSize(fresh);
      }
      mustSave ||= !preview && version > 0 && version <= (this.#unsavedVersions.get(ledger) ?? 0);
    }
    if (mustSave || this.#journalBytes > SHARD.journalBytes) return this.save();
    const fullness = Math.max(this.#journalBytes / SHARD.journalBytes, this.#journalRows / SHARD.journalRows);
    if (fullness > SHARD.checkpointFrom) this.#stepCheckpoint();
    this.keepUp();
  }

  /** For after any use of the entries, which may have written a page. No page may be ahead of the journal. */
  keepUp(): void {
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
    const cut = this.#beginCheckpoint();
    this.entries.flush(cut.version);
    this.#endCheckpoint(cut);
    this.entries.takeWritten();
  }

  /** A whole checkpoint holds up a full shard's reads. Calls that have nothing to save write it a few pages each. */
  #stepCheckpoint(): void {
    if (!this.#cut) {
      if (this.#unsaved.length > 0) this.#append(this.#unsaved);
      this.#cut = this.#beginCheckpoint();
    }
    if (this.entries.flush(this.#cut.version, SHARD.checkpointPages)) this.#endCheckpoint(this.#cut);
  }

  /** The delivery records are journalled again past the cut, so that they outlast the rows before it. */
  #beginCheckpoint(): Cut {
    const { version } = this.entries;
    const cut = { saves: this.#saves, version, rows: this.#journalRows + 1, bytes: this.#journalBytes };
    this.entries.tidy();
    this.#append(this.records.export().map((record) => ({ ...record, effects: "" })));
    return cut;
  }

  #endCheckpoint({ saves, version, rows, bytes }: Cut): void {
    this.#store.trimJournal(saves, version);
    this.#journalRows -= rows;
    this.#journalBytes -= bytes;
    this.#cut = undefined;
  }

  /** The caller sees to it that nothing unsaved is left out: it is in these deliveries, or about to be in pages. */
  #append(deliveries: Journalled[]): void {
    this.#saves = this.#store.appendJournal(this.#saves, deliveries);
    this.#journalRows++;
    this.#unsaved = [];
    this.#unsavedVersions.clear();
    this.entries.takeWritten();
  }
}
