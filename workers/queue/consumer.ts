// The Queue is the shuffle: many ledgers' batches are regrouped into one call for each shard and
// one report for each window. Only then are the ledgers told, so a confirmed change is counted too.
import { ensure } from "../../shared/collections.ts";
import { type Call, type Part, Router } from "../../shared/delivery/router.ts";
import { CONSUMER } from "../../shared/limits.ts";
import { type Batch, isTask, type Receipt } from "../../shared/protocol/messages.ts";
import { errorFields, type Platform } from "../../shared/protocol/platform.ts";
import { keysOnly } from "../../shared/ranking/records.ts";
import { type Address, ledgerName, parseBoardId } from "../../shared/rules/board-id.ts";
import { runTask } from "./tasks.ts";

export class Consumer {
  readonly #platform: Platform;
  readonly #router: Router;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#router = new Router(platform);
  }

  /** Applies the batches, and returns those whose ledger could not be told. */
  async deliver(batches: Batch[]): Promise<Set<Batch>> {
    const receipts = new Map<Batch, Receipt>();
    const receiptOf = (batch: Batch): Receipt => {
      const { first, last, since } = batch;
      return ensure(receipts, batch, () => ({ first, last, since, failed: [] }));
    };
    const byAddress = new Map<Address, Part<Batch>[]>();
    // In order, a shard need not look at which keys a later batch has touched.
    for (const source of batches.toSorted((a, b) => a.last - b.last))
      for (const [address, changes, version] of source.changes)
        ensure(byAddress, address, () => []).push({ source, version, changes });
    const call = this.#router.budget();
    await Promise.all(
      [...byAddress].map(async ([address, parts]) => {
        const failed = await (isTask(address)
          ? runTask(this.#platform, address, parts, call)
          : this.#apply(address, parts, call));
        for (const [batch, theirs] of Map.groupBy(failed, (part) => part.source)) {
          receiptOf(batch).failed.push([address, keysOnly(theirs.map((part) => part.changes).join(""))]);
        }
      }),
    );
    const unconfirmed = await Promise.all(
      [...Map.groupBy(batches, ({ epoch, ledger }) => ledgerName(epoch, ledger))].map(async ([name, theirs]) => {
        const confirm = this.#platform.ledger(name).confirm(theirs.map(receiptOf));
        return this.#platform.deadline(confirm, CONSUMER.callMs).then(
          () => [],
          (error: unknown) => {
            this.#platform.log("confirm_failed", { ledger: name, ...errorFields(error) });
            return theirs;
          },
        );
      }),
    );
    return new Set(unconfirmed.flat());
  }

  /** Returns the parts that failed. */
  #apply(address: Address, parts: Part<Batch>[], call: Call): Promise<Part<Batch>[]> {
    const { modeId } = parseBoardId(address);
    const sizing = parts.flatMap(({ source }) => source.sizing[modeId] ?? []).sort((a, b) => b.version - a.version)[0];
    return this.#router.apply(address, parts, call, { sizing, isNeeded: () => true });
  }
}
