import { expect, test } from "vitest";
import { history } from "../../test/workerd/support/histories.ts";
import { fc, sortedAfter } from "../../test/workerd/support/properties.ts";
import { DeliveryRecords } from "./delivery.ts";
import { pack, unpackChanges } from "../ranking/records.ts";

/** Before the arrival at `copyAt`, the records are carried over as a split or a checkpoint does. */
function boardAfter(arrivals, copyAt = -1) {
  let records = new DeliveryRecords();
  const applied = arrivals.flatMap((delivery, i) => {
    if (i === copyAt) {
      const exported = records.export().toReversed();
      records = new DeliveryRecords();
      for (const record of exported) records.record(record);
    }
    const changes = records.fresh(delivery);
    records.record({ ...delivery, changes });
    return unpackChanges(changes);
  });
  return sortedAfter(applied);
}

const batch = (version, watermark, ...changes) => ({ ledger: 0, version, watermark, changes: changes.join("") });

test("lost, repeated, regrouped and reordered batches end at the ledgers' state", async () => {
  await fc.assert(
    fc.property(history, fc.nat(40), ({ arrivals, expected }, copyAt) => {
      expect(boardAfter(arrivals, copyAt)).toEqual(expected);
    }),
    { numRuns: 1000 },
  );
});

test("those histories do break a shard that applies whatever arrives", async () => {
  const naive = fc.property(history, ({ arrivals, expected }) => {
    expect(sortedAfter(arrivals.flatMap(({ changes }) => unpackChanges(changes)))).toEqual(expected);
  });
  await expect(fc.assert(naive)).rejects.toThrow("Property failed");
});

test("the last change to a key within a batch is the one that stands", () => {
  const both = batch(2, 0, pack("a", "1"), pack("a", null), pack("b", null), pack("b", "2"));
  expect(boardAfter([both, both])).toEqual([{ key: "b", value: "2" }]);
});

test("a late put cannot revive a key that a newer batch deleted, though its other keys apply", () => {
  const late = batch(1, 0, pack("a", "old"), pack("b", "kept"));
  expect(boardAfter([batch(2, 0, pack("a", null)), late])).toEqual([{ key: "b", value: "kept" }]);
});

test("the watermark refuses a late batch once the record of its key is dropped", () => {
  const first = batch(1, 0, pack("a", "old"));
  const arrivals = [first, batch(2, 1, pack("a", null)), batch(3, 2, pack("b", "new")), first];
  expect(boardAfter(arrivals)).toEqual([{ key: "b", value: "new" }]);
});

test("records do not grow with the number of confirmed batches", () => {
  const records = new DeliveryRecords();
  for (let n = 1; n <= 100; n++) records.record(batch(n, n - 1, pack(`key-${n}`, "")));
  expect(records.export().map(({ version }) => version)).toEqual([100]);
});
