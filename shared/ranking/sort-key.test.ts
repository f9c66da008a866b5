import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { fc, shortKey } from "../../test/workerd/support/properties.ts";
import { compareBytes, edgeBetween } from "../bytes.ts";
import { decodeKey, encodeColumn, encodeKey, justAfter, tieOf } from "./sort-key.ts";

const MAX = Number.MAX_SAFE_INTEGER;
const EDGES = [0, 1, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, MAX - 1, MAX].flatMap((n) => [n, 0 - n]);
const column = fc.oneof(fc.constantFrom(...EDGES), fc.nat(1), fc.maxSafeInteger());
const order = fc.constantFrom("asc", "desc");
const time = fc.oneof(fc.nat(1), fc.integer({ min: Date.parse("0000-01-01"), max: Date.parse("5000-01-01") }));
const player = fc.string({ unit: fc.constantFrom("a", "B", "é", "\uff5e", "😀"), minLength: 1, maxLength: 3 });

const board = fc.array(order, { minLength: 1, maxLength: 5 }).chain((orders) =>
  fc.record({
    orders: fc.constant(orders),
    entries: fc.array(fc.record({ columns: fc.tuple(...orders.map(() => column)), achievedAt: time, player }), {
      maxLength: 40,
      size: "max",
    }),
  }),
);

const rulesOf = ([first, ...rest]) => ({ order: first, tiebreakers: rest.map((one) => ({ name: "t", order: one })) });
const keyOf = (rules, entry) => encodeKey(rules, entry.columns, entry.achievedAt, entry.player);

test("byte order is score, tiebreakers, earlier time, then the id in UTF-8, and keys decode exactly", async () => {
  await fc.assert(
    fc.property(board, ({ orders, entries }) => {
      const rules = rulesOf(orders);
      const expected = entries.toSorted((a, b) => {
        const i = a.columns.findIndex((value, n) => value !== b.columns[n]);
        if (i >= 0) return a.columns[i] < b.columns[i] === (orders[i] === "asc") ? -1 : 1;
        return a.achievedAt - b.achievedAt || Buffer.compare(Buffer.from(a.player), Buffer.from(b.player));
      });
      const keys = entries.map((entry) => keyOf(rules, entry)).sort(compareBytes);
      expect(keys.map((key) => decodeKey(rules, key))).toEqual(expected);
      expect(keys.join("")).not.toMatch(/[\u0100-\uffff]/);
    }),
  );
});

test("a score's prefix and what is just after it enclose exactly the entries with that score", async () => {
  await fc.assert(
    fc.property(board, column, ({ orders, entries }, score) => {
      const rules = rulesOf(orders);
      const prefix = encodeColumn(score, orders[0]);
      const inside = entries.filter((entry) => prefix < keyOf(rules, entry) && keyOf(rules, entry) < justAfter(prefix));
      expect(inside).toEqual(entries.filter((entry) => entry.columns[0] === score));
    }),
  );
});

test("a tie is the score and tiebreakers, whatever the time and player", () => {
  const rules = rulesOf(["desc", "asc"]);
  const tie = (...parts) => tieOf(rules, encodeKey(rules, ...parts));
  expect(tie([5, 2], 1, "ana")).toBe(tie([5, 2], 9, "bo"));
  expect(tie([5, 2], 1, "ana")).not.toBe(tie([5, 3], 1, "ana"));
});

test("an edge lies after the key before it, and at or before the key after", async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(shortKey, { minLength: 2, maxLength: 2 }), (keys) => {
      const [before, after] = keys.toSorted(compareBytes);
      const edge = edgeBetween(before, after);
      expect([before < edge, edge <= after]).toEqual([true, true]);
    }),
  );
});
