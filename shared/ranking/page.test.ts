import { expect, test } from "vitest";
import { change, fc, shortKey, sortedAfter } from "../../test/workerd/support/properties.ts";
import { fromBlob } from "../bytes.ts";
import { Page } from "./page.ts";
import { pack, packAll, unpackChanges } from "./records.ts";

const changes = fc.array(change, { maxLength: 120, size: "max" });

test("agrees with a sorted array, and reports each change's effect", async () => {
  await fc.assert(
    fc.property(changes, shortKey, (list, probe) => {
      const page = new Page();
      const present = new Set();
      const expected = list.map(({ key, value }) => {
        if (value === null) return present.delete(key) ? "-" : ".";
        return present.has(key) ? "=" : (present.add(key), "+");
      });
      expect(list.map(({ key, value }) => page.apply(`pad${pack(key, value)}`, 3))).toEqual(expected);
      const model = sortedAfter(list);
      expect(fromBlob(page.view())).toBe(packAll(model));
      expect(model.map((_, i) => page.key(i))).toEqual(model.map(({ key }) => key));
      expect(page.position(probe)).toBe(model.filter(({ key }) => key < probe).length);
      expect(page.has(probe)).toBe(present.has(probe));
    }),
  );
});

test("a page opened from its stored bytes carries on as the original would", async () => {
  await fc.assert(
    fc.property(changes, changes, (first, second) => {
      const original = new Page();
      for (const { key, value } of first) original.apply(pack(key, value), 0);
      const page = new Page(new Uint8Array(original.view()));
      for (const { key, value } of second) page.apply(pack(key, value), 0);
      const model = sortedAfter([...first, ...second]);
      expect(page.count).toBe(model.length);
      expect(unpackChanges(fromBlob(page.view()))).toEqual(model);
    }),
  );
});

test("holds keys and values whose lengths need both bytes of the header", () => {
  const entries = [255, 256, 511].map((length) => ({ key: "k".repeat(length), value: "v".repeat(length + 1000) }));
  const page = new Page();
  for (const { key, value } of entries.toReversed()) page.apply(pack(key, value), 0);
  expect(unpackChanges(fromBlob(new Page(page.view()).view(1, 3)))).toEqual(entries.slice(1));
});
