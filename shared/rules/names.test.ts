import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { cleanName, nameInMode, namesInUse } from "./names.ts";

const SCOTLAND = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";

test.each([
  ["Latin", "Zoë O'Neil"],
  ["Vietnamese", "Nguyễn Thị"],
  ["Arabic", "محمد"],
  ["Persian, with a non-joiner", "علی\u200Cرضا"],
  ["Malayalam, ending in a joiner", "രാമന്\u200D"],
  ["Sinhala, with a joiner", "ශ්\u200Dරී"],
  ["Japanese, with a variant and a wide space", "葛\u{E0100}城\u3000花子"],
  ["Korean", "김민수"],
  ["a joined emoji", "👩🏽\u200D🚀 Kim"],
  ["a flag with a selector and a joiner", "🏳\uFE0F\u200D🌈"],
  ["a keycap", "1\uFE0F\u20E3"],
  ["a region's flag", `${SCOTLAND} Isla`],
])("a real name stays whole: %s", (_kind, name) => {
  expect(cleanName(name)).toBe(name.normalize("NFC"));
});

test.each([
  ["  Ana ", "Ana"],
  ["\u00A0Ana\u3000", "Ana"],
  ["Zoe\u0308", "Zoë"],
  ["A\u200Bn\u00ADa\uFEFF", "Ana"],
  ["\u202Eabc\u2069\u061C", "abc"],
  ["Ana\r\nLee\0", "Ana Lee"],
  ["\u200DAna\u200D", "Ana"],
  ["Ana\u{E0068}\u{E0069}\u{E007F}", "Ana"],
  ["🏆\uFE0F\uFE0F\uFE01", "🏆\uFE0F"],
  ["Ana \uD83C", "Ana"],
  ["\u0301 Ana", "Ana"],
  [`q${"\u0316".repeat(30)}`, `q${"\u0316".repeat(4)}`],
  [`q${"\u0316\u200D".repeat(30)}x`, `q${"\u0316\u200D".repeat(4)}x`],
  ...["", "\u200B", "\u3164", "\uFFA0\u115F", "\u2800", " \u200D\uFE0F ", "\u0301"].map((blank) => [blank, ""]),
])("%j is stored as %j", (given, stored) => {
  expect(cleanName(given)).toBe(stored);
});

test("a stored name is trimmed, in NFC, and free of piled marks and of what cannot be seen", async () => {
  const parts = Array.from(
    "aé \u0301\u0316\u094D\u200B\u200C\u200D\uFE0F\u3164\u202E👩🚀\u{1F3F4}\u{E0067}\u{E007F}\n",
  );
  const names = fc.string({ unit: fc.constantFrom(...parts), maxLength: 14 });
  await fc.assert(
    fc.property(names, (given) => {
      const name = cleanName(given);
      expect([name.normalize("NFC"), name.trim()]).toEqual([name, name]);
      expect(name).toMatch(/^$|[aé👩🚀\u{1F3F4}á]/u);
      expect(name).not.toMatch(/\p{M}{5}|[\u200B\u3164\u202E\n]/u);
    }),
    { numRuns: 3000 },
  );
});

test("each mode shows the latest name that covers it, in whatever order the names came", async () => {
  const scope = fc.constantFrom(undefined, ["a"], ["b"], ["a", "b"], ["b", "c"]);
  await fc.assert(
    fc.property(fc.array(fc.tuple(scope, fc.nat(5))), (given) => {
      const records = given.map(([modes, since], at) => ({ name: `name ${at}`, modes, since, at }));
      const kept = records.reduceRight((so, record) => namesInUse([...so, record]), []);
      for (const mode of ["a", "b", "c", "d"]) {
        const covering = records.filter(({ modes }) => !modes || modes.includes(mode));
        const latest = covering.sort((x, y) => x.since - y.since).at(-1);
        expect(nameInMode(kept, mode)).toBe(latest?.name ?? null);
      }
    }),
  );
});
