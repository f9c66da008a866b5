import { sum } from "../../shared/collections.ts";
import { type Delivery, DeliveryRecords } from "../../shared/delivery.ts";
import { SHARD } from "../../shared/limits.ts";
import { Entries } from "./entries.ts";
import type { Journalled, ShardStore } from "./store.ts";

/** A woken shard: its entries and delivery records, and the journal that makes both durable. */
export class Contents {
  readonly entries: Entries;
  readonly records = new DeliveryRecords();
  readonly #store: ShardStore;
  #journalRows = 0;
  #journalBytes = 0;

  constructor(store: ShardStore) {
    this.#store = store;
    this.entries = new Entries(store);
    for (const row of store.readJournal()) {
      for (const delivery of row) {
        this.records.record(delivery);
        this.entries.recover(delivery);
      }
      this.#count(row);
    }
  }

  /** Must run in a transaction. Writes one journal row, or a checkpoint if the journal is long. */
  apply(deliveries: Delivery[]): void {
    const row: Journalled[] = [];
    for (const delivery of deliveries) {
      const fresh = { ...delivery, changes: this.records.fresh(delivery) };
      if (this.records.record(fresh)) row.push({ ...fresh, effects: this.entries.apply(fresh.changes) });
    }
    if (row.length === 0) return;
    this.#count(row);
    if (this.#journalRows > SHARD.journalRows || this.#journalBytes > SHARD.journalBytes) this.checkpoint();
    else this.#store.appendJournal(row);
  }

  /** Must run in a transaction. */
  checkpoint(): void {
    this.entries.checkpoint();
    this.#store.resetJournal(this.entries.version, this.records.export());
    this.#journalRows = 0;
    this.#journalBytes = 0;
  }

  /** Records carried over a checkpoint have no effects, and another checkpoint would not shorten them. */
  #count(row: Journalled[]): void {
    this.#journalRows++;
    this.#journalBytes += sum(row, ({ effects, changes }) => (effects === "" ? 0 : changes.length));
  }
}
