import { sum } from "../../shared/collections.ts";
import { type Delivery, DeliveryRecords } from "../../shared/delivery.ts";
import { SHARD } from "../../shared/limits.ts";
import { Entries } from "./entries.ts";
import { type Journalled, journalSize, type ShardStore } from "./store.ts";
import type { Summary } from "./summary.ts";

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
  /** The version of the entries that storage gives. */
  #savedVersion: number;
  #saves: number;
  #journalRows: number;
  #journalBytes: number;

  constructor(store: ShardStore) {
    this.#store = store;
    const rows = store.readJournal();
    const deliveries = rows.flat();
    this.entries = new Entries(store, deliveries);
    // Records carried over a checkpoint have no effects, and another checkpoint would not shorten them.
    this.#journalBytes = sum(deliveries, (delivery) => (delivery.effects === "" ? 0 : journalSize(delivery)));
    // Newest first, so that the watermarks turn most away at once.
    for (const delivery of deliveries.reverse()) this.records.record(delivery);
    this.#journalRows = rows.length;
    this.#savedVersion = this.entries.version;
    this.#saves = store.saves();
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
      this.records.record(fresh);
      if (fresh.changes !== "") {
        fresh.effects = this.entries.apply(fresh.changes);
        this.#unsaved.push(fresh);
        this.#unsavedVersions.set(ledger, Math.max(version, this.#unsavedVersions.get(ledger) ?? 0));
        this.#journalBytes += journalSize(fresh);
      }
      mustSave ||= !preview && version <= (this.#unsavedVersions.get(ledger) ?? 0);
    }
    if (mustSave || this.#journalBytes > SHARD.journalBytes) this.save();
    else this.keepUp();
  }

  /** For after any use of the entries, which may have written a page. No page may be ahead of the journal. */
  keepUp(): void {
    if (this.entries.newestStored > this.#savedVersion) this.save();
  }

  /** Writes one journal row, or a checkpoint if the journal is long. */
  save(): void {
    if (this.#unsaved.length === 0) return;
    if (this.#journalRows >= SHARD.journalRows || this.#journalBytes > SHARD.journalBytes) return this.checkpoint();
    this.#journalRows++;
    this.#saved(this.#store.appendJournal(this.#saves, this.#unsaved));
  }

  checkpoint(): void {
    this.entries.checkpoint();
    this.#journalRows = 0;
    this.#journalBytes = 0;
    this.#saved(this.#store.resetJournal(this.#saves, this.entries.version, this.records.export()));
  }

  #saved(saves: number): void {
    this.#saves = saves;
    this.#savedVersion = this.entries.version;
    this.#unsaved = [];
    this.#unsavedVersions.clear();
  }
}
